// AER's tables, which are compiled into the library, arranged as a driver wants them.
#pragma once

#include <vector>

#include "radiation/bands.hpp"

namespace grapes::radiation {

/// The gas tables of `band` as [row][g-point], with the rows in the order that Region gives.
std::vector<double> gas_rows(int band);

/// The rows of `band` for `width` g-points from `first`, with zeros past the band's end, appended to `table`.
template <class Real>
void append_gas_rows(int band, int first, int width, std::vector<Real>& table) {
  const std::vector<double> rows = gas_rows(band);
  const int points = g_points_in(band);
  for (int row = 0; row < rows_in(band); ++row) {
    for (int g = first; g < first + width; ++g)
      table.push_back(g < points ? static_cast<Real>(rows[row * points + g]) : 0);
  }
}

/// The tables that have one value per band, stacked: Planck's function [W/m2] at 160 to 340 K, and the mass absorption
/// [m2/g] of droplets and of crystals by size.
struct BandRows {
  static constexpr int planck = 0, planck_nodes = 181;
  static constexpr int liquid = planck + planck_nodes, liquid_nodes = 58;
  static constexpr int ice = liquid + liquid_nodes, ice_nodes = 46;
  static constexpr int count = ice + ice_nodes;
};

/// [row of BandRows][band]
std::vector<double> band_rows();

/// The atmosphere about which the gas tables were computed.
template <class Real>
class ReferenceAtmosphere {
 public:
  ReferenceAtmosphere();

  [[nodiscard]] GRAPES_INLINE Real log_pressure(int level) const { return at(0, level); }
  [[nodiscard]] GRAPES_INLINE Real temperature(int level) const { return at(1, level); }
  [[nodiscard]] GRAPES_INLINE Real mixing_ratio(Quantity gas, int level) const { return at(first_gas + gas, level); }
  /// Gas A over gas B.
  [[nodiscard]] GRAPES_INLINE Real ratio(int mixture, int level) const { return at(first_ratio + mixture, level); }

 private:
  static constexpr int first_gas = 2, first_ratio = first_gas + o2 + 1;
  [[nodiscard]] GRAPES_INLINE Real at(int profile, int level) const {
    return values_(profile * reference_levels + level);
  }

  Buffer<const Real> values_;
};

}  // namespace grapes::radiation
