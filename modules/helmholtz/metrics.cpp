#include "helmholtz/metrics.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/fault.hpp"
#include "core/halo.hpp"
#include "core/launch.hpp"
#include "grapes/error.hpp"

namespace grapes::helmholtz {
namespace {

void check_values(const Setup& setup) {
  const FaultFlag faults("helmholtz::faults");
  const ConstField<double> terrain = setup.terrain, theta = setup.theta, exner = setup.exner;
  const double lid = setup.grid.zeta.back();
  for_each_cell(
      "helmholtz::check", setup.grid.extent, KOKKOS_LAMBDA(int i, int j, int k) {
        constexpr double huge = 1e30;
        if (k == 0 && !(terrain(i, j) < lid && terrain(i, j) > -huge)) faults.raise({i, j, k, 0});
        if (!(theta(i, j, k) > 0 && theta(i, j, k) < huge)) faults.raise({i, j, k, 1});
        if (!(exner(i, j, k) > 0 && exner(i, j, k) < huge)) faults.raise({i, j, k, 2});
      });
  if (const auto fault = faults.take()) {
    constexpr const char* rules[] = {"the terrain must be finite and below the lid",
                                     "the reference potential temperature must be finite and positive",
                                     "the reference Exner pressure must be finite and positive"};
    throw InputError(fmt::format("helmholtz: {}, but is not at cell ({}, {}, {})", rules[fault->cause],
                                 setup.grid.block().i + fault->i, setup.grid.block().j + fault->j, fault->k));
  }
}

void check(const Setup& setup) {
  const Extent cells = setup.grid.extent;
  setup.grid.check();
  require_extent("terrain", setup.terrain.layout(), cells.surface());
  require_extent("theta", setup.theta.layout(), cells);
  require_extent("exner", setup.exner.layout(), cells);
  if (!(setup.dt > 0 && std::isfinite(setup.dt) && setup.alpha > 0 && setup.alpha <= 1)) {
    throw InputError(
        fmt::format("helmholtz: dt = {} must be positive and alpha = {} in (0, 1]", setup.dt, setup.alpha));
  }
  const bool rates = std::all_of(setup.sponge.begin(), setup.sponge.end(),
                                 [](double rate) { return rate >= 0 && std::isfinite(rate); });
  if (!rates || (!setup.sponge.empty() && std::ssize(setup.sponge) != cells.nz + 1)) {
    throw InputError("helmholtz: the sponge needs a finite rate of 0 or more on each interface");
  }
  check_values(setup);
}

template <class Real>
void set_lines(const Setup& setup, Metrics<Real>& m) {
  const Grid& grid = setup.grid;
  const int ny = grid.extent.ny, nz = grid.extent.nz;
  const double tau = setup.alpha * setup.dt;
  const Grid& whole = grid.whole();
  const auto f = [&](int j) { return whole.coriolis[grid.whole_row(j)]; };
  m.dx = {"helmholtz::dx", ny, [&](int j) { return whole.dx[grid.whole_row(j)]; }};
  m.inverse_dx = {"helmholtz::inverse_dx", ny, [&](int j) { return 1 / whole.dx[grid.whole_row(j)]; }};
  m.coriolis = {"helmholtz::coriolis", ny + 1, f};
  m.n_u = {"helmholtz::n_u", ny, [&](int j) { return 1 / std::hypot(1, tau * f(j)); }};
  m.n_v = {"helmholtz::n_v", ny, [&](int j) { return 1 / std::hypot(1, tau * (f(j - 1) + f(j)) / 2); }};
  m.dx_face = {"helmholtz::dx_face", ny + 1, [&](int j) { return grid.dx_face[std::clamp(j, 0, ny)]; }};

  const std::vector<double>& zeta = grid.zeta;
  const auto inverse_dzeta_w = [&](int k) { return k > 0 && k < nz ? 2 / (zeta[k + 1] - zeta[k - 1]) : 0; };
  m.dzeta = {"helmholtz::dzeta", nz, [&](int k) { return k >= 0 && k < nz ? zeta[k + 1] - zeta[k] : 0; }};
  m.inverse_dzeta_w = {"helmholtz::inverse_dzeta_w", nz, inverse_dzeta_w};
  m.tilt = {"helmholtz::tilt", nz, [&](int k) { return k < 0 ? 0 : (1 - zeta[k] / zeta[nz]) * inverse_dzeta_w(k); }};
  m.sponge = {"helmholtz::sponge", nz, [&](int k) { return k < 0 || setup.sponge.empty() ? 0 : setup.sponge[k]; }};
  m.inverse_dzeta_ground = static_cast<Real>(2 / zeta[1]);
}

template <class Real>
void set_terrain(const Setup& setup, Metrics<Real>& m) {
  const Extent cells = m.cells;
  const Layout surface = Layout::surface(cells);
  const Field<double> h("helmholtz::terrain", surface);
  const ConstField<double> terrain = setup.terrain;
  for_each_cell(
      "helmholtz::copy_terrain", cells.surface(), KOKKOS_LAMBDA(int i, int j, int) { h(i, j) = terrain(i, j); });
  extend_halo(h, m.edges);

  const auto fields = Field<Real>::template several<4>("helmholtz::ground", surface);
  const Field<Real> stretch = fields[0], inverse = fields[1], rise_u = fields[2], rise_v = fields[3];
  const double lid = setup.grid.zeta.back();
  for_each_cell(
      "helmholtz::terrain", {cells.nx + 2, cells.ny + 2, 1}, KOKKOS_LAMBDA(int column, int row, int) {
        const int i = column - 1, j = row - 1;
        stretch(i, j) = static_cast<Real>(1 - h(i, j) / lid);
        inverse(i, j) = static_cast<Real>(lid / (lid - h(i, j)));
        rise_u(i + 1, j) = static_cast<Real>(h(i + 1, j) - h(i, j));
        rise_v(i, j + 1) = static_cast<Real>(h(i, j + 1) - h(i, j));
      });
  fence();
  m.stretch = stretch, m.inverse_stretch = inverse, m.rise_u = rise_u, m.rise_v = rise_v;
}

template <class Real>
void set_reference(const Setup& setup, Metrics<Real>& m) {
  using namespace constants;
  const auto fields = Field<Real>::template several<3>("helmholtz::reference", Layout::volume(m.cells));
  const Field<Real> rho_theta = fields[0], theta = fields[1], stability = fields[2];
  const ConstField<double> given_theta = setup.theta, exner = setup.exner;
  const Metrics<Real> grid = m;
  for_each_cell(
      "helmholtz::reference", m.cells.interfaces(), KOKKOS_LAMBDA(int i, int j, int interface) {
        static_assert(cv_dry / r_dry == 2.5);
        const int nz = grid.cells.nz, k = interface < nz ? interface : nz - 1, inner = k > 0 ? k : 1;
        const double pi = exner(i, j, k);
        rho_theta(i, j, interface) = static_cast<Real>(reference_pressure / r_dry * pi * pi * math::sqrt(pi));
        theta(i, j, interface) = static_cast<Real>(given_theta(i, j, k));
        // The difference is taken before rounding: it can be a thousandth of θ̄.
        const Real rise = static_cast<Real>(given_theta(i, j, inner) - given_theta(i, j, inner - 1));
        stability(i, j, interface) = (rise > 0 ? rise : 0) * grid.inverse_dzeta_w(inner) * grid.inverse_stretch(i, j);
      });
  extend_halo(rho_theta, m.edges);
  extend_halo(theta, m.edges);
  m.rho_theta = rho_theta, m.theta = theta, m.stability = stability;
}

}  // namespace

template <class Real>
Metrics<Real>::Metrics(const Setup& setup)
    : cells(setup.grid.extent),
      edges(setup.grid),
      tau(setup.alpha * setup.dt),
      dy(setup.grid.dy),
      inverse_dy(1 / setup.grid.dy) {
  check(setup);
  set_lines(setup, *this);
  set_terrain(setup, *this);
  set_reference(setup, *this);
}

template struct Metrics<float>;
template struct Metrics<double>;

}  // namespace grapes::helmholtz
