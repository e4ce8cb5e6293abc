#include "core/grid.hpp"

#include <fmt/format.h>

#include <cmath>
#include <utility>

#include "core/constants.hpp"
#include "core/world.hpp"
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

Grid Grid::part(Split split) const {
  Partition shares = Partition::of(extent, periodic, world::ranks(), split);
  if (shares.ranks() == 1) return *this;
  Grid own = cut(shares.own());
  own.periodic = periodic;
  own.sharing = std::make_shared<Sharing>(Sharing{*this, std::move(shares)});
  return own;
}

const Grid& Grid::whole() const { return sharing ? sharing->whole : *this; }
const Partition& Grid::partition() const { return sharing->partition; }
Block Grid::block() const { return sharing ? partition().own() : Block{0, 0, extent.nx, extent.ny}; }

int Grid::whole_row(int j) const {
  const int row = block().j + j, rows = whole().extent.ny;
  return periodic.y ? (row % rows + rows) % rows : std::clamp(row, 0, rows - 1);
}

Grid Grid::cut(Block columns) const {
  const Grid& all = whole();
  const auto is_all = [&](int first, int count, int own, int size) {
    return first == 0 && count == size && own == size;
  };
  Grid part{.extent = {columns.nx, columns.ny, extent.nz},
            .periodic = {periodic.x && is_all(columns.i, columns.nx, extent.nx, all.extent.nx),
                         periodic.y && is_all(columns.j, columns.ny, extent.ny, all.extent.ny)},
            .dy = dy,
            .zeta = zeta};
  for (int j = 0; j < columns.ny; ++j) {
    const int row = whole_row(columns.j + j);
    part.dx.push_back(all.dx[row]), part.coriolis.push_back(all.coriolis[row]),
        part.dx_face.push_back(all.dx_face[row]);
  }
  part.dx_face.push_back(all.dx_face[whole_row(columns.j + columns.ny - 1) + 1]);
  return part;
}

void Grid::check() const {
  if (is_part()) return whole().check();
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
