#include "core/grid.hpp"

#include <fmt/format.h>

#include <cmath>
#include <utility>

#include "core/constants.hpp"
#include "grapes/error.hpp"

namespace grapes {
namespace {

template <class Rule>
void check_line(const char* name, const std::vector<double>& line, int size, const char* rule, Rule obeys) {
  if (std::ssize(line) != size) {
    throw InputError(fmt::format("the grid's {} has {} values but needs {}", name, line.size(), size));
  }
  for (int n = 0; n < size; ++n) {
    if (!std::isfinite(line[n]) || !obeys(n)) {
      throw InputError(fmt::format("the grid's {}[{}] is {} but must {}", name, n, line[n], rule));
    }
  }
}

}  // namespace

Grid Grid::cartesian(int nx, int ny, std::vector<double> zeta, double dx, double dy, double coriolis,
                     Periodic periodic) {
  const Extent cells{nx, ny, static_cast<int>(zeta.size()) - 1};
  return {.extent = cells,
          .periodic = periodic,
          .dy = dy,
          .dx = std::vector<double>(ny, dx),
          .dx_face = std::vector<double>(ny + 1, dx),
          .coriolis = std::vector<double>(ny, coriolis),
          .zeta = std::move(zeta)};
}

Grid Grid::regional(int nx, int ny, std::vector<double> zeta, double south, double dlon, double dlat) {
  using namespace constants;
  const double metres_per_degree = earth_radius * radians_per_degree;
  const auto latitude = [&](double j) { return (south + j * dlat) * radians_per_degree; };
  Grid grid = cartesian(nx, ny, std::move(zeta), dlon * metres_per_degree, dlat * metres_per_degree, 0);
  for (int j = 0; j <= ny; ++j) grid.dx_face[j] *= std::cos(latitude(j));
  for (int j = 0; j < ny; ++j) {
    grid.dx[j] *= std::cos(latitude(j + 0.5));
    grid.coriolis[j] = 2 * earth_rotation * std::sin(latitude(j + 0.5));
  }
  return grid;
}

Grid Grid::global(int nx, int ny, std::vector<double> zeta) {
  Grid grid = regional(nx, ny, std::move(zeta), -90, 360.0 / nx, 180.0 / ny);
  grid.periodic.x = true;
  grid.dx_face.front() = grid.dx_face.back() = 0;
  return grid;
}

void Grid::check() const {
  const int ny = extent.ny;
  if (extent.nx < 1 || ny < 1 || extent.nz < 2) {
    throw InputError(fmt::format("a grid of {}x{}x{} is smaller than 1x1x2", extent.nx, ny, extent.nz));
  }
  check_line("dy", {dy}, 1, "be positive", [&](int) { return dy > 0; });
  check_line("dx", dx, ny, "be positive", [&](int j) { return dx[j] > 0; });
  check_line("dx_face", dx_face, ny + 1, "be positive, or 0 at a pole",
             [&](int j) { return dx_face[j] > 0 || (dx_face[j] == 0 && !periodic.y && j % ny == 0); });
  check_line("coriolis", coriolis, ny, "be finite", [](int) { return true; });
  check_line("zeta", zeta, extent.nz + 1, "rise from 0",
             [&](int k) { return k == 0 ? zeta[k] == 0 : zeta[k] > zeta[k - 1]; });
}

std::vector<double> even_levels(int nz, double lid) {
  std::vector<double> zeta(nz + 1);
  for (int k = 0; k <= nz; ++k) zeta[k] = lid * k / nz;
  return zeta;
}

std::vector<double> stretched_levels(int nz, double lid) {
  constexpr double uniform_share = 0.08;
  std::vector<double> zeta(nz + 1);
  for (int k = 0; k <= nz; ++k) {
    const double s = static_cast<double>(k) / nz;
    zeta[k] = lid * s * (uniform_share + (1 - uniform_share) * s);
  }
  return zeta;
}

}  // namespace grapes
