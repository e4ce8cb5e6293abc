#include "io/readers/netcdf_file.hpp"

#include <fmt/format.h>
#include <netcdf.h>

#include <algorithm>
#include <filesystem>
#include <numeric>

#include "grapes/error.hpp"
#include "io/catalogue.hpp"
#include "io/readers/classic_header.hpp"
#include "io/widen.hpp"

namespace grapes::io {
namespace {

int get(int file, int variable, const std::size_t* start, const std::size_t* count, float* values) {
  return nc_get_vara_float(file, variable, start, count, values);
}
int get(int file, int variable, const std::size_t* start, const std::size_t* count, double* values) {
  return nc_get_vara_double(file, variable, start, count, values);
}

}  // namespace

NetcdfFile::NetcdfFile(std::string path) : path_(std::move(path)) {
  require_whole_if_classic(path_);
  // The library would take a name that looks like a URL for one.
  require(nc_open(std::filesystem::canonical(path_).c_str(), NC_NOWRITE, &file_.id), "is truncated or damaged");
}

NetcdfFile::Open::~Open() { nc_close(id); }

void NetcdfFile::fail(const std::string& cause) const { throw InputError(fmt::format("{}: {}", path_, cause)); }

void NetcdfFile::require(int status, const std::string& what) const {
  if (status != NC_NOERR) fail(fmt::format("{} ({})", what, nc_strerror(status)));
}

std::vector<std::string> NetcdfFile::variables() const {
  std::vector<std::string> names;
  char name[NC_MAX_NAME + 1];
  while (nc_inq_varname(file_.id, static_cast<int>(names.size()), name) == NC_NOERR) names.emplace_back(name);
  return names;
}

bool NetcdfFile::has(const std::string& name) const {
  int id = 0;
  return nc_inq_varid(file_.id, name.c_str(), &id) == NC_NOERR;
}

int NetcdfFile::id_of(const std::string& name) const {
  int id = NC_GLOBAL;
  if (!name.empty() && nc_inq_varid(file_.id, name.c_str(), &id) != NC_NOERR) fail("has no variable " + name);
  return id;
}

std::vector<NetcdfFile::Dimension> NetcdfFile::dimensions(const std::string& name) const {
  int rank = 0;
  require(nc_inq_varndims(file_.id, id_of(name), &rank), name + " is damaged");
  std::vector<int> ids(rank);
  require(nc_inq_vardimid(file_.id, id_of(name), ids.data()), name + " is damaged");
  std::vector<Dimension> result;
  for (const int id : ids) {
    char dimension[NC_MAX_NAME + 1];
    std::size_t size = 0;
    require(nc_inq_dim(file_.id, id, dimension, &size), name + " is damaged");
    result.push_back({dimension, static_cast<std::int64_t>(std::min<std::size_t>(size, INT64_MAX))});
  }
  return result;
}

std::optional<std::string> NetcdfFile::text(const std::string& name, const char* attribute) const {
  nc_type type = NC_NAT;
  std::size_t length = 0;
  if (nc_inq_att(file_.id, id_of(name), attribute, &type, &length) != NC_NOERR) return std::nullopt;
  std::string value(length, '\0');
  char* stored = nullptr;
  if (type == NC_STRING && length == 1 && nc_get_att_string(file_.id, id_of(name), attribute, &stored) == NC_NOERR) {
    value = stored != nullptr ? stored : "";
    nc_free_string(1, &stored);
  } else if (type != NC_CHAR || nc_get_att_text(file_.id, id_of(name), attribute, value.data()) != NC_NOERR) {
    return std::nullopt;
  }
  return value.substr(0, value.find('\0'));
}

std::vector<double> NetcdfFile::numbers(const std::string& name, const char* attribute) const {
  std::size_t length = 0;
  if (nc_inq_attlen(file_.id, id_of(name), attribute, &length) != NC_NOERR) return {};
  std::vector<double> values(length);
  require(nc_get_att_double(file_.id, id_of(name), attribute, values.data()),
          fmt::format("{}:{} is not a number", name, attribute));
  return values;
}

std::optional<double> NetcdfFile::number(const std::string& name, const char* attribute) const {
  const std::vector<double> values = numbers(name, attribute);
  return values.empty() ? std::nullopt : std::optional(values.front());
}

Values NetcdfFile::read(const std::string& name, const std::vector<std::size_t>& start,
                        const std::vector<std::size_t>& count) const {
  Values values(std::reduce(count.begin(), count.end(), std::size_t{1}, std::multiplies()));
  nc_type type = NC_NAT;
  nc_inq_vartype(file_.id, id_of(name), &type);
  read_widened(values, type == NC_FLOAT, [&](auto* stored) {
    require(get(file_.id, id_of(name), start.data(), count.data(), stored),
            name + " is damaged, or does not hold numbers");
  });

  std::vector<double> fills = numbers(name, "missing_value");
  fills.push_back(number(name, "_FillValue").value_or(NC_FILL_DOUBLE));
  const double scale = number(name, "scale_factor").value_or(1), offset = number(name, "add_offset").value_or(0);
  for_each_host_run(values.size(), [&](std::size_t first, std::size_t last) {
    const std::span run(&values[first], last - first);
    for (const double fill : fills) {
      if (std::isnan(fill))
        std::replace_if(
            run.begin(), run.end(), [](double x) { return std::isnan(x); }, missing);
      const double rounded = std::abs(fill) < 3e38 ? static_cast<float>(fill) : fill;  // as a float variable holds it
      for (double& value : run) value = value == fill || value == rounded ? missing : value;
    }
    if (scale == 1 && offset == 0) return;
    for (double& value : run) value = value == missing ? missing : scale * value + offset;
  });
  return values;
}

}  // namespace grapes::io
