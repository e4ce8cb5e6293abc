#include "miniapp/solver_cases.hpp"

#include <algorithm>
#include <cmath>

#include "core/constants.hpp"
#include "miniapp/noise.hpp"

namespace grapes::miniapp {
namespace {

using Shape = SolverCase::Shape;

Grid grid_of(const SolverCase& c, Extent n) {
  if (c.shape == Shape::global) return Grid::global(n.nx, n.ny, stretched_levels(n.nz, 20000));
  if (c.shape == Shape::regional) {
    const double dlat = std::min(c.spacing, 100.0 / n.ny);
    return Grid::regional(n.nx, n.ny, stretched_levels(n.nz, 20000), 30 - dlat * n.ny / 2, c.spacing, dlat);
  }
  return Grid::cartesian(n.nx, n.ny, even_levels(n.nz, 6000), c.spacing, c.spacing, 1e-4, {c.slope == 0, c.slope == 0});
}

double steepest_slope(const Grid& grid, const Array& h) {
  double steepest = 0;
  for (int j = 0; j < grid.extent.ny; ++j) {
    for (int i = 0; i < grid.extent.nx; ++i) {
      steepest = std::max({steepest, std::abs(h(i, j) - h(std::max(i - 1, 0), j)) / grid.dx[j],
                           std::abs(h(i, j) - h(i, std::max(j - 1, 0))) / grid.dy});
    }
  }
  return steepest;
}

/// Broad ranges that are cut by ridges some ten cells apart. On the sphere they pass 5 km.
Array terrain_of(const SolverCase& c, const Grid& grid) {
  const Extent n = grid.extent;
  if (c.shape == Shape::global) {
    return tabulate(n.surface(), [&](int i, int j, int) {
      const double lon = 2 * constants::pi * i / n.nx, lat = constants::pi * ((j + 0.5) / n.ny - 0.5);
      const double range = std::pow(0.5 + 0.5 * std::cos(lat) * std::sin(3 * lon) * std::sin(5 * lat + 1), 3);
      return range * (5000 + 700 * std::cos(lat) * noise(i, j, 0));
    });
  }
  const Array shape = tabulate(n.surface(), [](int i, int j, int) {
    const double range = std::pow(0.5 + 0.5 * std::sin(0.037 * i + 0.9) * std::cos(0.029 * j - 0.4), 2);
    return range * (2.4 + std::sin(0.67 * i + 0.23 * j) * std::cos(0.53 * j + std::sin(0.13 * i)));
  });
  const double height = std::min(c.slope / std::max(steepest_slope(grid, shape), 1e-30), 0.09 * grid.zeta.back());
  return tabulate(n.surface(), [&](int i, int j, int) { return height * shape(i, j); });
}

/// Increments of about `size`: waves of many cells and noise, in equal parts, so that every level of a multigrid has
/// work.
Array increments(const Grid& grid, Extent points, double size, int stream) {
  const Extent n = grid.whole().extent;
  const Block own = grid.block();
  return tabulate(points, [&](int own_i, int own_j, int k) {
    const int face_i = own.i + own_i, face_j = own.j + own_j;
    const int i = grid.periodic.x ? face_i % n.nx : face_i, j = grid.periodic.y ? face_j % n.ny : face_j;
    const double wave = std::sin(6 * constants::pi * i / n.nx + stream) * std::cos(4 * constants::pi * j / n.ny) *
                        std::cos(3.0 * k / n.nz);
    const bool pole = points.ny > own.ny && grid.dx_face[own_j] == 0;
    return pole ? 0 : size / 2 * (wave + noise(i, j * (n.nz + 1) + k, stream));
  });
}

}  // namespace

verification::HelmholtzProblem SolverCase::problem(Extent whole, std::optional<double> own_dt, Split split) const {
  using namespace constants;
  verification::HelmholtzProblem p{.grid = grid_of(*this, whole).part(split)};
  const Extent cells = p.cells();
  p.dt = own_dt.value_or(shape == Shape::global ? dt * 180 / whole.ny : dt);
  p.terrain = crop(terrain_of(*this, p.grid.whole()), p.grid.block());
  constexpr double n_squared = 1.5e-4, ground_theta = 295;
  p.theta_ref = tabulate(cells, [&](int i, int j, int k) {
    return ground_theta * std::exp(n_squared * p.grid.centre_height(k, p.terrain(i, j)) / gravity);
  });
  p.exner_ref = tabulate(cells, [&](int i, int j, int k) {
    return 1 - gravity * gravity * (1 / ground_theta - 1 / p.theta_ref(i, j, k)) / (cp_dry * n_squared);
  });
  p.in["u"] = increments(p.grid, cells.x_faces(), 1, 1);
  p.in["v"] = increments(p.grid, cells.y_faces(), 1, 2);
  p.in["w"] = increments(p.grid, cells.interfaces(), 0.1, 3);
  p.in["theta"] = increments(p.grid, cells.interfaces(), 0.1, 4);
  p.in["pi"] = increments(p.grid, cells, 1e-5, 5);
  return p;
}

const SolverCase* find_solver_case(std::string_view name) {
  const auto found =
      std::find_if(solver_cases.begin(), solver_cases.end(), [&](const auto& c) { return c.name == name; });
  return found == solver_cases.end() ? nullptr : &*found;
}

}  // namespace grapes::miniapp
