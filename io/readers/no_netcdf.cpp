// Stands in for the netCDF readers in a build without the library.
#include "grapes/error.hpp"
#include "io/readers/readers.hpp"

namespace grapes::io {
namespace {

[[noreturn]] void refuse(const std::string& path) {
  throw InputError(path + ": is netCDF, but this grapes was built without netCDF-C");
}

}  // namespace

Kind recognise_netcdf(const std::string& path) { refuse(path); }
Catalogue open_wrf(const std::string& path, int /*time*/) { refuse(path); }
Catalogue open_met_em(const std::string& path, int /*time*/) { refuse(path); }
Catalogue open_cf(const std::string& path, int /*time*/) { refuse(path); }
Extent ecrad_extent(const std::string& path) { refuse(path); }
PhysicsColumns read_ecrad(const std::string& path, int /*columns*/) { refuse(path); }

}  // namespace grapes::io
