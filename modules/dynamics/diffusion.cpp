#include "dynamics/diffusion.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/halo.hpp"
#include "core/world.hpp"
#include "grapes/error.hpp"
#include "helmholtz/metrics.hpp"

namespace grapes::dynamics {
namespace {

/// The weight of the point above or below in ∂²/∂ζ², at centre or interface k.
double vertical_weight(const Grid& grid, int stagger, int k, int step) {
  const int nz = grid.extent.nz, last = nz - 1 + stagger;
  if (std::min(k, k + step) < 0 || std::max(k, k + step) > last) return 0;
  const auto level = [&](int n) { return stagger == 1 ? grid.zeta[std::clamp(n, 0, nz)] : grid.centre_height(n, 0); };
  const double thickness = stagger == 1 ? (level(k + 1) - level(k - 1)) / 2 : grid.thickness(k, 0);
  return 1 / (std::abs(level(k + step) - level(k)) * thickness);
}

void require_stable(const Setup& setup) {
  const Grid& grid = setup.grid.whole();
  const Options& options = setup.options;
  const Array terrain = download(setup.terrain);
  const double highest = *std::max_element(terrain.values.begin(), terrain.values.end());
  const double stretch = 1 - (setup.grid.is_part() ? world::max(highest) : highest) / grid.zeta.back();
  double vertical = 0;
  for (int k = 0; k <= grid.extent.nz; ++k) {
    for (const int stagger : {0, 1})
      vertical = std::max(vertical, vertical_weight(grid, stagger, k, -1) + vertical_weight(grid, stagger, k, 1));
  }
  const auto weight = [](int cells, double spacing) { return cells > 1 ? 2 / square(spacing) : 0; };
  const double horizontal =
      weight(grid.extent.nx, *std::min_element(grid.dx.begin(), grid.dx.end())) + weight(grid.extent.ny, grid.dy);
  const double rate =
      options.horizontal_diffusion * horizontal + options.vertical_diffusion * vertical / square(stretch);
  if (rate * setup.dt > 1) {
    throw InputError(
        fmt::format("the diffusion on this grid needs a step of at most {:.3g} s, not {:g} s", 1 / rate, setup.dt));
  }
}

template <class Real>
struct Diffuse {
  helmholtz::Metrics<Real> m;
  typename Diffusion<Real>::Shares x, y, z;
  Stagger normal;  // the direction of a wind
  Real horizontal, factor;
  ConstField<Real> from;
  Field<Real> to;

  GRAPES_INLINE void operator()(int i, int j, int k) const {
    const Real here = from(i, j, k);
    const auto second = [&](const auto& shares, int n, Real lower, Real upper) {
      return shares.lower(n) * (lower - here) + shares.upper(n) * (upper - here);
    };
    const Real along = square(m.inverse_dx(j)) * second(x, i, from(i - 1, j, k), from(i + 1, j, k)) +
                       square(m.inverse_dy) * second(y, j, from(i, j - 1, k), from(i, j + 1, k));
    const Real across = square(m.inverse_stretch(i, j)) * second(z, k, from(i, j, k - 1), from(i, j, k + 1));
    const Real closed = normal.x * (1 - m.open_u(i)) + normal.y * (1 - m.open_v(j)) + normal.z * (1 - m.inside(k));
    to(i, j, k) += (1 - closed) * factor * (horizontal * along + across);
  }
};

}  // namespace

template <class Real>
Diffusion<Real>::Diffusion(const Setup& setup, const helmholtz::Metrics<Real>& metrics)
    : metrics_(metrics),
      active_(setup.options.horizontal_diffusion > 0 || setup.options.vertical_diffusion > 0),
      horizontal_(setup.dt * setup.options.horizontal_diffusion) {
  if (!active_) return;
  require_stable(setup);
  const Grid& grid = setup.grid;
  const auto shares = [](int cells, const auto& share) {
    return Shares{{"dynamics::diffusion", cells, [&](int n) { return share(n, -1); }},
                  {"dynamics::diffusion", cells, [&](int n) { return share(n, 1); }}};
  };
  for (const int stagger : {0, 1}) {
    const auto neighbours = [&](int cells, const Beyond& beyond) {
      return shares(cells, [&](int n, int step) {
        return n + step >= -beyond.before && n + step < cells + stagger + beyond.after;
      });
    };
    x_[stagger] = neighbours(grid.extent.nx, metrics.edges.x);
    y_[stagger] = neighbours(grid.extent.ny, metrics.edges.y);
    z_[stagger] = shares(grid.extent.nz, [&](int k, int step) {
      return setup.dt * setup.options.vertical_diffusion * vertical_weight(grid, stagger, k, step);
    });
  }
}

template <class Real>
void Diffusion<Real>::add(Stagger s, bool wind, const Field<Real>& from, Real factor, const Field<Real>& to) const {
  if (!active_) return;
  exchange_halo(from, metrics_.edges);
  for_each_cell({"dynamics::diffuse", 3 * sizeof(Real)}, s.points(metrics_.cells),
                Diffuse<Real>{metrics_, x_[s.x], y_[s.y], z_[s.z], wind ? s : centres, horizontal_, factor, from, to});
}

template <class Real>
void Diffusion<Real>::add(const helmholtz::Variables<Real>& x, const helmholtz::Variables<Real>& g) const {
  add(x_faces, true, x.u, 1, g.u);
  add(y_faces, true, x.v, 1, g.v);
  add(interfaces, true, x.w, 1, g.w);
  add(interfaces, false, x.theta, 1, g.theta);
}

template class Diffusion<float>;
template class Diffusion<double>;

}  // namespace grapes::dynamics
