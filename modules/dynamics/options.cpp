#include "dynamics/options.hpp"

#include <algorithm>
#include <cmath>

#include "core/constants.hpp"

namespace grapes::dynamics {
namespace {

/// sin² that rises from 0 to 1 as `share` does.
double ramp(double share) { return std::pow(std::sin(constants::pi / 2 * std::max(share, 0.0)), 2); }

/// The weights along one direction of n cells, at each face and centre in turn.
std::vector<double> rim_weights(int n, bool periodic, double widest) {
  const double width = periodic ? 0 : std::min(widest, n / 4.0);
  std::vector<double> weights(2 * n + 2);
  for (int m = 0; m <= 2 * n && width > 0; ++m) weights[m] = ramp(1 - std::min(m, 2 * n - m) / (2 * width));
  return weights;
}

}  // namespace

std::vector<double> sponge_rates(const Grid& grid, const Options& options) {
  constexpr double at_lid = 0.1;
  std::vector<double> rates(grid.zeta.size());
  for (std::size_t k = 0; k < rates.size() && options.sponge_base < 1; ++k)
    rates[k] = at_lid * ramp((grid.zeta[k] / grid.zeta.back() - options.sponge_base) / (1 - options.sponge_base));
  return rates;
}

std::vector<RimColumn> rim_columns(const Grid& grid, const Options& options) {
  const int nx = grid.extent.nx, ny = grid.extent.ny;
  const std::vector<double> x = rim_weights(nx, grid.periodic.x, options.rim_width),
                            y = rim_weights(ny, grid.periodic.y, options.rim_width);
  const auto weight = [&](int m, int n) { return m <= 2 * nx && n <= 2 * ny ? std::max(x[m], y[n]) : 0; };
  std::vector<RimColumn> columns;
  for (int j = 0; j <= ny; ++j) {
    for (int i = 0; i <= nx; ++i) {
      const RimColumn column{i, j, weight(2 * i, 2 * j + 1), weight(2 * i + 1, 2 * j), weight(2 * i + 1, 2 * j + 1)};
      if (column.u + column.v + column.centre > 0) columns.push_back(column);
    }
  }
  return columns;
}

}  // namespace grapes::dynamics
