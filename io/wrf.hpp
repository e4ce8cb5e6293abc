// WRF output in netCDF-4.
#pragma once

#include "io/gridded.hpp"

namespace grapes::io {

/// The size of the file's own grid. The shapes of its arrays are trusted, since a crop keeps stale attributes.
Extent wrf_extent(const Hdf5Reader& file);

/// The first time in the file.
Gridded read_wrf(const Hdf5Reader& file);

}  // namespace grapes::io
