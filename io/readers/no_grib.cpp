// Stands in for the GRIB reader in a build without the library.
#include "grapes/error.hpp"
#include "io/readers/readers.hpp"

namespace grapes::io {

Catalogue open_grib(const std::string& path, int /*time*/) {
  throw InputError(path + ": is GRIB, but this grapes was built without ecCodes");
}

}  // namespace grapes::io
