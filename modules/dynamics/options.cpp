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

int halo_width(const Grid& grid, double dt, const Options& options) {
  if (!grid.is_part()) return 1;
  if (options.halo > 0) return options.halo;
  constexpr double fastest = 150, most_cells = 30;
  const std::vector<double>& dx = grid.whole().dx;
  const double spacing = std::min(grid.partition().x.parts() > 1 ? *std::min_element(dx.begin(), dx.end()) : HUGE_VAL,
                                  grid.partition().y.parts() > 1 ? grid.dy : HUGE_VAL);
  return 2 + static_cast<int>(std::min(std::ceil(fastest * dt / spacing), most_cells));
}

std::vector<RimColumn> rim_columns(const Grid& grid, const Options& options) {
  const int nx = grid.whole().extent.nx, ny = grid.whole().extent.ny;
  const Block own = grid.block();
  const int east = own.i + own.nx, north = own.j + own.ny;
  const std::vector<double> x = rim_weights(nx, grid.periodic.x, options.rim_width),
                            y = rim_weights(ny, grid.periodic.y, options.rim_width);
  // Of the three points of column (i, j), in a domain that ends at the faces (last_i, last_j).
  const auto weights = [&](int i, int j, int last_i, int last_j) {
    const auto at = [&](int m, int n) { return m <= 2 * last_i && n <= 2 * last_j ? std::max(x[m], y[n]) : 0; };
    return RimColumn{i - own.i, j - own.j, at(2 * i, 2 * j + 1), at(2 * i + 1, 2 * j), at(2 * i + 1, 2 * j + 1)};
  };
  std::vector<RimColumn> columns;
  int number = 0;
  for (int j = 0; j <= north; ++j) {
    for (int i = 0; i <= nx; ++i) {
      if (const RimColumn c = weights(i, j, nx, ny); c.u + c.v + c.centre == 0) continue;
      if (i >= own.i && i <= east && j >= own.j) {
        RimColumn& column = columns.emplace_back(weights(i, j, east, north));
        column.number = number, column.owned = (i < east || i == nx) && (j < north || j == ny);
      }
      ++number;
    }
  }
  return columns;
}

}  // namespace grapes::dynamics
