// The geometry of a C grid on a plane or a sphere, with terrain-following (Gal-Chen) levels.
#pragma once

#include <vector>

#include "core/array.hpp"

namespace grapes {

/// Which directions wrap round. The others are closed: the wind through their end faces is prescribed.
struct Periodic {
  bool x = false, y = false;
};

/// Face or interface n lies between cells n - 1 and n. Lengths are in metres.
struct Grid {
  Extent extent;
  Periodic periodic;
  double dy = 0;
  std::vector<double> dx;        ///< [ny] width of the cells of a row
  std::vector<double> dx_face;   ///< [ny + 1] length of a y-face; exactly 0 at a pole
  std::vector<double> coriolis;  ///< [ny], 1/s
  std::vector<double> zeta;      ///< [nz + 1] height of each interface over flat ground, from 0 to the lid

  /// Equal cells on an f-plane.
  static Grid cartesian(int nx, int ny, std::vector<double> zeta, double dx, double dy, double coriolis,
                        Periodic periodic = {});
  /// A closed latitude-longitude box whose southern edge is at `south`. Angles are in degrees.
  static Grid regional(int nx, int ny, std::vector<double> zeta, double south, double dlon, double dlat);
  /// The whole sphere, with centres half a cell from the poles.
  static Grid global(int nx, int ny, std::vector<double> zeta);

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

  [[nodiscard]] bool reaches_a_pole() const { return dx_face.front() == 0 || dx_face.back() == 0; }

  /// Throws InputError unless the sizes agree, every length is positive and the levels rise.
  void check() const;
};

/// Equally spaced interfaces.
std::vector<double> even_levels(int nz, double lid);

/// Interfaces that thicken linearly with height: 50 layers under a lid at 20 km run from 39 m to 760 m.
std::vector<double> stretched_levels(int nz, double lid);

}  // namespace grapes
