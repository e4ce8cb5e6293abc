// GRAPES's own output: postvar on pressure levels and modelvar on the model's, each a GrADS binary with a descriptor.
#include <fmt/format.h>

#include <cstring>
#include <filesystem>
#include <fstream>
#include <memory>
#include <span>

#include "grapes/error.hpp"
#include "io/readers/grads_descriptor.hpp"
#include "io/readers/readers.hpp"

namespace grapes::io {
namespace {

using Q = Quantity;

/// One time of the binary. A record is one level of one variable.
class Binary {
 public:
  Binary(GradsDescriptor descriptor, const std::string& shown, int time)
      : d(std::move(descriptor)),
        shown_(shown + ": its binary " + d.binary),
        bytes_(4 * std::ssize(d.x) * std::ssize(d.y)) {
    try {
      require_readable(d.binary);
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}: its binary {}", shown, error.what()));
    }
    stride_ = d.record_header + bytes_ + (d.sequential ? 8 : 0);
    const auto size = static_cast<double>(std::filesystem::file_size(d.binary));
    const double each =
        static_cast<double>(d.records) * static_cast<double>(stride_) + static_cast<double>(d.time_header);
    const double needed = static_cast<double>(d.file_header) + (time + 1) * each;
    std::ifstream file(d.binary, std::ios::binary);
    require_framing(file, d.file_header + d.time_header, "the first variable");
    if (size < needed)
      fail(fmt::format("is truncated: it has {:.0f} bytes, but time {} ends at {:.0f}", size, time, needed));
    start_ = static_cast<std::int64_t>(needed - each) + d.time_header;
  }

  /// `levels` records from `first` on, in the order of the descriptor's axes.
  [[nodiscard]] Array read(const GradsDescriptor::Variable& variable, int first, int levels, const Window& w) const {
    Array values = Array::unset({w.nx, w.ny, levels});
    const double undefined = d.undefined.value_or(NAN), near = 1e-5 * std::abs(undefined);
    for_each_host_row(levels, [&](int k) {
      std::ifstream file(d.binary, std::ios::binary);
      std::vector<std::uint32_t> row(w.nx);
      const int level = d.z_reversed ? std::max(variable.levels, 1) - 1 - (first + k) : first + k;
      const std::int64_t record = start_ + (variable.first_record + level) * stride_;
      if (d.sequential) require_framing(file, record, variable.name);
      for (int j = 0; j < w.ny; ++j) {
        const std::int64_t stored_row = d.y_reversed ? std::ssize(d.y) - 1 - (w.j + j) : w.j + j;
        file.seekg(record + d.record_header + (d.sequential ? 4 : 0) + 4 * (stored_row * std::ssize(d.x) + w.i));
        if (!file.read(reinterpret_cast<char*>(row.data()), 4 * std::streamsize{w.nx})) fail("cannot be read");
        for (int i = 0; i < w.nx; ++i) {
          const double value = std::bit_cast<float>(in_order(row[i], d.order));
          values(i, j, k) = std::abs(value - undefined) <= near ? missing : value;
        }
      }
    });
    return values;
  }

  const GradsDescriptor d;

 private:
  static std::uint32_t in_order(std::uint32_t word, std::endian order) {
    return order == std::endian::native ? word : __builtin_bswap32(word);
  }

  /// Fortran writes a record's length before it, and that shows whether the descriptor's options are right.
  void require_framing(std::ifstream& file, std::int64_t record, const std::string& name) const {
    std::uint32_t word = 0;
    file.seekg(record + d.record_header).read(reinterpret_cast<char*>(&word), 4);
    const bool big = in_order(word, std::endian::big) == bytes_, little = in_order(word, std::endian::little) == bytes_;
    const bool right = d.sequential ? in_order(word, d.order) == bytes_ : !big && !little;
    if (right) return;
    if (big || little)
      fail(fmt::format("needs `options sequential {}` in the descriptor", big ? "big_endian" : "little_endian"));
    fail(fmt::format(
        "has no record of {} bytes where {} should be; it is not sequential, or does not fit the descriptor", bytes_,
        name));
  }

  [[noreturn]] void fail(const std::string& cause) const { throw InputError(fmt::format("{}: {}", shown_, cause)); }

  std::string shown_;
  std::int64_t bytes_, stride_ = 0, start_ = 0;
};

/// A descriptor states none. These are GRAPES's.
const char* units_of(Quantity quantity) {
  constexpr const char* by_measure[] = {"K", "Pa", "m", "1", "m/s", "m/s"};
  return quantity == Q::relative_humidity ? "%" : by_measure[static_cast<int>(measure_of(quantity))];
}

/// No ground has under 2000 Pa, nor any level over 2000 hPa.
bool in_hectopascals(std::span<const double> pressures) {
  return *std::max_element(pressures.begin(), pressures.end()) < 2000;
}

/// In modelvar the winds are on n layers, θ, w, the water and the height on their n + 1 interfaces, and π on the layers
/// and one more beyond each end.
void move_to_layers(const std::shared_ptr<const Binary>& binary, const GradsDescriptor::Variable& stored, int layers,
                    Variable& variable) {
  const int extra = stored.levels - layers;
  variable.first_level = extra / 2;
  variable.read = [=](const Window& w) {
    Array values = binary->read(stored, extra / 2, layers + extra % 2, w);
    if (extra != 1) return values;
    return tabulate({w.nx, w.ny, layers},
                    [&](int i, int j, int k) { return (values(i, j, k) + values(i, j, k + 1)) / 2; });
  };
}

}  // namespace

Catalogue open_grads(const std::string& path, int time) {
  GradsDescriptor descriptor{Text(path)};
  Catalogue catalogue{.path = path,
                      .binary = descriptor.binary,
                      .times = static_cast<int>(descriptor.times),
                      .longitudes = descriptor.x,
                      .latitudes = descriptor.y};
  catalogue.set_size(std::ssize(descriptor.x), std::ssize(descriptor.y), std::ssize(descriptor.z));
  require_time(path, time, descriptor.times);
  const auto binary = std::make_shared<const Binary>(std::move(descriptor), path, time);

  std::map<Quantity, GradsDescriptor::Variable> found;
  for (const GradsDescriptor::Variable& stored : binary->d.variables) {
    if (const auto quantity = quantity_named(stored.name, stored.levels > 1)) found.emplace(*quantity, stored);
  }
  const bool modelvar = found.contains(Q::exner);
  const int layers = !modelvar ? 0 : (found.contains(Q::u) ? found.at(Q::u).levels : found.at(Q::exner).levels - 2);

  for (const auto& [quantity, stored] : found) {
    Variable& variable = catalogue.variables[quantity] = {stored.name, units_of(quantity)};
    variable.read = [binary, stored = stored](const Window& w) {
      return binary->read(stored, 0, std::max(stored.levels, 1), w);
    };
    if (quantity == Q::surface_pressure &&
        in_hectopascals(variable.read({0, catalogue.ny / 2, catalogue.nx, 1}).values))
      variable.units = "hPa";
    if (stored.levels <= 1) continue;
    if (modelvar ? stored.levels < layers || stored.levels > layers + 2 || layers < 2 : stored.levels > catalogue.nz)
      catalogue.fail(fmt::format("{} has {} levels, which do not fit the {} of the others", stored.name, stored.levels,
                                 modelvar ? layers : catalogue.nz));
    if (modelvar) {
      move_to_layers(binary, stored, layers, variable);
      catalogue.nz = std::max(catalogue.nz, layers);
    } else {
      for (int k = 0; k < stored.levels; ++k)
        variable.pressures.push_back(binary->d.z[k] * (in_hectopascals(binary->d.z) ? 100 : 1));
    }
  }
  if (modelvar && !catalogue.has(Q::terrain) && found.contains(Q::height) && found.at(Q::height).levels == layers + 1) {
    const GradsDescriptor::Variable& heights = found.at(Q::height);
    catalogue.variables[Q::terrain] = {heights.name, "m",
                                       [=](const Window& w) { return binary->read(heights, 0, 1, w); }};
  }
  return catalogue;
}

}  // namespace grapes::io
