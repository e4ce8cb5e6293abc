// The geometry of a C grid on a plane or a sphere, with terrain-following (Gal-Chen) levels.
#pragma once

#include <memory>
#include <vector>

#include "core/partition.hpp"

namespace grapes {

/// Face or interface n lies between cells n - 1 and n. Lengths are in metres. It may be one rank's part of a
/// larger grid, and then has that one's `periodic`.
struct Grid {
  Extent extent;
  Periodic periodic;
  double dy = 0;
  std::vector<double> dx;        ///< [ny] width of the cells of a row
  std::vector<double> dx_face;   ///< [ny + 1] length of a y-face; exactly 0 at a pole
  std::vector<double> coriolis;  ///< [ny], 1/s
  std::vector<double> zeta;      ///< [nz + 1] height of each interface over flat ground, from 0 to the lid

  struct Sharing;
  std::shared_ptr<const Sharing> sharing{};  ///< null for a whole grid

  /// Equal cells on an f-plane.
  static Grid cartesian(int nx, int ny, std::vector<double> zeta, double dx, double dy, double coriolis,
                        Periodic periodic = {});
  /// A closed latitude-longitude box whose southern edge is at `south`. Angles are in degrees.
  static Grid regional(int nx, int ny, std::vector<double> zeta, double south, double dlon, double dlat);
  /// The whole sphere, with centres half a cell from the poles.
  static Grid global(int nx, int ny, std::vector<double> zeta);

  /// This rank's part of a whole grid. For a single process that is the grid itself.
  [[nodiscard]] Grid part(Split split = {}) const;
  [[nodiscard]] bool is_part() const { return sharing != nullptr; }
  [[nodiscard]] const Grid& whole() const;
  /// Only for a part.
  [[nodiscard]] const Partition& partition() const;
  /// Its columns in the whole grid.
  [[nodiscard]] Block block() const;
  /// The row of the whole grid that row j stands for. Beyond the domain, rows wrap or repeat the last.
  [[nodiscard]] int whole_row(int j) const;
  /// Columns, counted from its own first one, as a whole grid. That is periodic only where it has all the columns.
  [[nodiscard]] Grid cut(Block columns) const;

  /// Height above sea level of interface k over ground at height `terrain`.
  [[nodiscard]] double interface_height(int k, double terrain) const {
    return zeta[k] + (1 - zeta[k] / zeta.back()) * terrain;
  }
  [[nodiscard]] double centre_height(int k, double terrain) const {
    return (interface_height(k, terrain) + interface_height(k + 1, terrain)) / 2;
  }

  [[nodiscard]] double thickness(int k, double terrain) const {
    return interface_height(k + 1, terrain) - interface_height(k, terrain);
  }

  [[nodiscard]] bool reaches_a_pole() const { return whole().dx_face.front() == 0 || whole().dx_face.back() == 0; }

  /// Throws InputError unless the sizes agree, every length is positive and the levels rise.
  void check() const;
};

struct Grid::Sharing {
  Grid whole;
  Partition partition;
};

/// Equally spaced interfaces.
std::vector<double> even_levels(int nz, double lid);

/// Interfaces that thicken linearly with height: 50 layers under a lid at 20 km run from 39 m to 760 m.
std::vector<double> stretched_levels(int nz, double lid);

}  // namespace grapes
