// Analyses on pressure levels in GRIB 1 and 2, through ecCodes.
#include <eccodes.h>
#include <fmt/format.h>

#include <cstdio>
#include <memory>
#include <set>
#include <utility>

#include "grapes/error.hpp"
#include "io/damage_guard.hpp"
#include "io/readers/readers.hpp"

namespace grapes::io {
namespace {

constexpr double fill = 1e30;  // ecCodes' own, 9999, is a possible height

/// The fields of a file in turn. A message may hold several.
class Fields {
 public:
  explicit Fields(std::string path, long offset = 0)
      : path_(std::move(path)), file_(std::fopen(path_.c_str(), "rb")), end_(offset) {
    if (file_ == nullptr || std::fseek(file_, offset, SEEK_SET) != 0) fail("cannot be opened");
    codes_context_set_logging_proc(codes_context_get_default(), [](const codes_context*, int, const char*) {});
    codes_set_codes_assertion_failed_proc([](const char*) { std::abort(); });  // as it would, but silently
    codes_grib_multi_support_on(nullptr);
  }
  Fields(const Fields&) = delete;
  Fields& operator=(const Fields&) = delete;
  ~Fields() {
    field_.reset();
    codes_grib_multi_support_reset_file(codes_context_get_default(), file_);
    std::fclose(file_);
  }

  bool next() {
    const Deadline deadline;
    int status = 0;
    field_.reset(codes_handle_new_from_file(nullptr, file_, PRODUCT_GRIB, &status));
    if (status != 0)
      fail(fmt::format("is truncated or damaged after byte {} ({})", end_, codes_get_error_message(status)));
    if (!field_) return false;
    const long position = std::ftell(file_);
    ++number_;
    if (position != end_) start_ = std::exchange(end_, position), number_ = 0;
    return true;
  }

  /// With several fields to a message, ecCodes takes half a message at the end for none.
  void require_clean_end() const {
    std::string rest(1024, '\0');
    std::fseek(file_, end_, SEEK_SET);
    rest.resize(std::fread(rest.data(), 1, rest.size(), file_));
    if (rest.find("GRIB") != std::string::npos || rest.starts_with('G'))
      fail(fmt::format("is truncated or damaged after byte {}", end_));
  }

  /// Where to find the present field again.
  struct Address {
    long offset;
    int number;
  };
  [[nodiscard]] Address address() const { return {start_, number_}; }

  [[nodiscard]] std::string text(const char* key) const {
    char value[256] = {};
    std::size_t length = sizeof value - 1;
    return codes_get_string(field_.get(), key, value, &length) == 0 ? value : "";
  }

  [[nodiscard]] double number(const char* key) const {
    double value = 0;
    return codes_get_double(field_.get(), key, &value) == 0 ? value : 0;
  }

  /// Sets all of `values`, to `fill` where the bitmap has none.
  void decode(const char* key, Values& values, const std::string& name) const {
    std::size_t stored = 0;
    codes_set_double(field_.get(), "missingValue", fill);
    if (codes_get_size(field_.get(), key, &stored) != 0 || stored != values.size() ||
        number("numberOfValues") > static_cast<double>(stored))
      fail(name + " is damaged: its values do not fit its grid");
    if (const int status = codes_get_double_array(field_.get(), key, values.data(), &stored); status != 0)
      fail(fmt::format("{} is damaged ({})", name, codes_get_error_message(status)));
  }

  [[noreturn]] void fail(const std::string& cause) const { throw InputError(fmt::format("{}: {}", path_, cause)); }

 private:
  std::string path_;
  std::FILE* file_;
  std::unique_ptr<codes_handle, int (*)(codes_handle*)> field_{nullptr, codes_handle_delete};
  long start_ = 0, end_;
  int number_ = 0;
};

struct Entry {
  Quantity quantity;
  std::string name, units, grid;
  double time, pressure;  // 0 on the ground
  Fields::Address address;
};

std::optional<Entry> describe(const Fields& field) {
  const Deadline deadline;
  const std::string kind = field.text("typeOfLevel");
  const bool on_levels = kind == "isobaricInhPa" || kind == "isobaricInPa";
  if (!on_levels && kind != "surface" && kind != "heightAboveGround") return std::nullopt;
  const std::string name = field.text("shortName");
  const std::optional<Quantity> quantity =
      kind == "surface" && name == "t" ? Quantity::skin_temperature : quantity_named(name, on_levels);
  if (!quantity || field.text("stepType") != "instant" || (kind == "heightAboveGround" && name != "2t"))
    return std::nullopt;
  std::string grid = field.text("gridType");
  for (const char* key : {"Ni", "Nj", "latitudeOfFirstGridPointInDegrees", "latitudeOfLastGridPointInDegrees",
                          "longitudeOfFirstGridPointInDegrees", "longitudeOfLastGridPointInDegrees"})
    grid += fmt::format(" {:.2f}", key[1] == 'o' ? std::fmod(field.number(key) + 360, 360) : field.number(key));
  return Entry{*quantity,
               name,
               field.text("units"),
               grid,
               1e4 * field.number("validityDate") + field.number("validityTime"),
               on_levels ? field.number("level") * (kind == "isobaricInPa" ? 1 : 100) : 0,
               field.address()};
}

void seek(Fields& fields, const Entry& entry) {
  for (int n = 0; n <= entry.address.number; ++n) {
    if (!fields.next()) fields.fail("changed while it was read");
  }
}

void read_axes(const Entry& entry, Catalogue& catalogue) {
  Fields field(catalogue.path, entry.address.offset);
  seek(field, entry);
  if (const std::string kind = field.text("gridType"); kind != "regular_ll" && kind != "regular_gg")
    field.fail(fmt::format("{} is on a {} grid, but only regular latitude-longitude and Gaussian ones are read",
                           entry.name, kind));
  if (field.number("jPointsAreConsecutive") != 0 || field.number("alternativeRowScanning") != 0)
    field.fail(entry.name + " is not stored row by row");
  catalogue.set_size(std::llround(field.number("Ni")), std::llround(field.number("Nj")), 1);

  const auto line = [](int count, double first, double span) {
    std::vector<double> values(count);
    for (int n = 0; n < count; ++n) values[n] = first + span * n / std::max(count - 1, 1);
    return values;
  };
  const double west = field.number("longitudeOfFirstGridPointInDegrees"),
               sign = field.number("iScansNegatively") != 0 ? -1 : 1;
  const double width = sign * (field.number("longitudeOfLastGridPointInDegrees") - west);
  const double first = field.number("latitudeOfFirstGridPointInDegrees"),
               last = field.number("latitudeOfLastGridPointInDegrees");
  catalogue.longitudes = line(catalogue.nx, west, sign * (width > 0 ? width : width + 360));
  catalogue.latitudes = line(catalogue.ny, first, last - first);
  if (field.text("gridType") == "regular_gg") {
    Array all({catalogue.nx, catalogue.ny, 1});
    field.decode("latitudes", all.values, entry.name);
    for (int j = 0; j < catalogue.ny; ++j) catalogue.latitudes[j] = all(0, j);
  }
}

Variable variable_of(const Catalogue& catalogue, const std::vector<Entry>& levels) {
  Variable variable{levels[0].name, levels[0].units};
  for (const Entry& entry : levels) {
    if (entry.pressure > 0) variable.pressures.push_back(entry.pressure);
  }
  variable.read = [path = catalogue.path, nx = catalogue.nx, ny = catalogue.ny, levels](const Window& w) {
    Array window({w.nx, w.ny, static_cast<int>(levels.size())});
    Array whole({nx, ny, 1});
    for (int k = 0; k < window.extent.nz; ++k) {
      Fields field(path, levels[k].address.offset);
      seek(field, levels[k]);
      field.decode("values", whole.values, levels[k].name);
      for_each_host_row(w.ny, [&](int j) {
        const double* row = &whole(w.i, w.j + j);
        std::transform(row, row + w.nx, &window(0, j, k), [](double value) { return value == fill ? missing : value; });
      });
    }
    return window;
  };
  return variable;
}

}  // namespace

Catalogue open_grib(const std::string& path, int time) {
  std::vector<Entry> entries;
  std::set<double> times;
  Fields fields(path);
  while (fields.next()) {
    if (std::optional<Entry> entry = describe(fields)) entries.push_back(*entry);
    if (!entries.empty() && entries.back().quantity == Quantity::temperature) times.insert(entries.back().time);
  }
  fields.require_clean_end();
  if (times.empty()) fields.fail("has no temperature (such as t) on pressure levels");
  require_time(path, time, std::ssize(times));
  Catalogue catalogue{.path = path, .times = static_cast<int>(times.size())};

  std::map<Quantity, std::vector<Entry>> found;
  bool repeats = false;
  for (const Entry& entry : entries) {
    if (entry.time != *std::next(times.begin(), time) && entry.quantity != Quantity::terrain) continue;
    std::vector<Entry>& levels = found[entry.quantity];
    if (!levels.empty() && levels[0].name != entry.name) continue;
    const bool again =
        std::any_of(levels.begin(), levels.end(), [&](const Entry& e) { return e.pressure == entry.pressure; });
    if (!again) levels.push_back(entry);
    repeats = repeats || (again && entry.pressure > 0);
    if (std::ssize(levels) > most_levels)
      fields.fail(fmt::format("{} has more than {} levels", entry.name, most_levels));
  }
  if (repeats) catalogue.notes.emplace_back("the first of each field that is there twice, as in an ensemble");

  const Entry& sample = found[Quantity::temperature][0];
  read_axes(sample, catalogue);
  for (const auto& [quantity, levels] : found) {
    for (const Entry& entry : levels) {
      if (entry.grid != sample.grid) fields.fail(fmt::format("{} is on another grid than {}", entry.name, sample.name));
    }
    catalogue.set_size(catalogue.nx, catalogue.ny, std::ssize(levels));
    catalogue.variables[quantity] = variable_of(catalogue, levels);
  }
  return catalogue;
}

}  // namespace grapes::io
