// Where each column of a model's grid lies in a file.
#pragma once

#include "core/grid.hpp"
#include "io/catalogue.hpp"

namespace grapes::io {

/// The centres of the outermost cells, in degrees. `east` lies up to 360 beyond `west`.
struct Region {
  double west, east, south, north;

  /// Takes longitudes in either convention, also across 0 and 180. Throws InputError if they make no region.
  static Region of(double west, double east, double south, double north);
};

struct Placement {
  Grid grid;
  std::vector<double> longitudes, latitudes;  ///< of its columns and rows; empty on a plane
  Window window;                              ///< all that has to be read
  Array x, y;                                 ///< the place of each column in the window, in the file's cells
  Array turn;                                 ///< radians from east to the file's x; empty if 0
};

/// As many columns as the file has in the region, or in all.
Extent own_columns(const Catalogue& file, const std::optional<Region>& region);

/// Without a region, a file on a plane is cropped, or tiled by reflection, and any other is taken whole. Throws
/// InputError for a region that is not all inside the data.
Placement place(const Catalogue& file, const std::optional<Region>& region, Extent cells);

/// Shrinks the window to what some columns of the grid need. The places of the others then mean nothing.
Reading narrow(Placement& placement, Block columns);

}  // namespace grapes::io
