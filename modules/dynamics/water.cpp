#include "dynamics/water.hpp"

#include <algorithm>

#include "helmholtz/metrics.hpp"

namespace grapes::dynamics {
namespace {

/// Sums, for each class, its mixing ratio times the kilograms of dry air that `Place` finds for each point.
template <class Real, class Place>
struct Weigh {
  Place place;
  Water<const Real> water;
  Sums sums;

  KOKKOS_FUNCTION void operator()(const Strip& strip) const {
    double totals[water_classes][Strip::max_width];
    const auto for_each_class = [](const auto& body) {
      GRAPES_UNROLL(6)
      for (int c = 0; c < water_classes; ++c) body(c);
    };
    strip.each([&](int n) { for_each_class([&](int c) { totals[c][n - strip.first] = 0; }); });
    GRAPES_UNROLL(2)
    for (int k = 0; k < place.m.cells.nz; ++k) {
      strip.each([&](int n) {
        const auto air = place(n, strip.j, k);
        for_each_class([&](int c) { totals[c][n - strip.first] += air.mass * water[c](air.i, air.j, k); });
      });
    }
    for_each_class([&](int c) { sums(strip, c) = strip.sum([&](int n) { return totals[c][n - strip.first]; }); });
  }
};

template <class Real>
struct Parcel {
  int i, j;
  Real mass;
};

template <class Real>
struct InCells {
  helmholtz::Metrics<Real> m;
  ConstField<Real> density;

  GRAPES_INLINE Parcel<Real> operator()(int i, int j, int k) const {
    return {i, j, m.dx(j) * m.dy * m.dzeta(k) * m.stretch(i, j) * density(i, j, k)};
  }
};

/// The air that enters in a step has the water of the cell at the side. So has that which leaves.
template <class Real>
struct ThroughSides {
  helmholtz::Metrics<Real> m;
  ConstField<Real> density, u, v;
  Real dt;

  GRAPES_INLINE Parcel<Real> operator()(int n, int end, int k) const {
    const int nx = m.cells.nx, ny = m.cells.ny;
    const bool in_y = n < nx;
    const int i = in_y ? n : end * (nx - 1), j = in_y ? end * (ny - 1) : n - nx;
    const Real flux = in_y ? (1 - m.edges.y.open(end)) * m.dx_face(end * ny) * v(i, end * ny, k)
                           : (1 - m.edges.x.open(end)) * m.dy * u(end * nx, j, k);
    return {i, j, (1 - 2 * end) * dt * flux * m.dzeta(k) * m.stretch(i, j) * density(i, j, k)};
  }
};

template <class Real>
struct CarryWater {
  Water<const Real> from;
  Water<Real> to;

  GRAPES_INLINE void operator()(const Arrival<Real>& arrival, const Stencil<Real, 4>& departure) const {
    Pack<Real> values[water_classes];
    GRAPES_UNROLL(6)
    for (int c = 0; c < water_classes; ++c) values[c] = departure.monotone(from[c]);
    GRAPES_UNROLL(6)
    for (int c = 0; c < water_classes; ++c) arrival.store(values[c], to[c]);
  }
};

template <class Real>
struct Scale {
  ConstField<Real> from;
  Real factor;
  Field<Real> to;

  [[nodiscard]] GRAPES_INLINE Real load(int i, int j, int k) const { return from(i, j, k); }
  GRAPES_INLINE void store(int i, int j, int k, Real value) const { to(i, j, k) = factor * value; }
};

}  // namespace

template <class Real>
WaterTransport<Real>::WaterTransport(const helmholtz::Metrics<Real>& metrics, double dt)
    : metrics_(metrics),
      dt_(dt),
      sides_{metrics.cells.nx + metrics.cells.ny, 2, metrics.cells.nz},
      in_cells_("dynamics::water_in_cells", metrics.cells, water_classes, metrics.edges.shared()),
      on_sides_("dynamics::water_on_sides", sides_, water_classes, metrics.edges.shared()) {}

template <class Real>
auto WaterTransport<Real>::weigh(const Water<Real>& water, const ConstField<Real>& density) const -> Masses {
  for_each_strip({"dynamics::weigh_water", 7 * sizeof(Real)}, metrics_.cells,
                 Weigh<Real, InCells<Real>>{{metrics_, density}, read_only(water), in_cells_});
  return in_cells_.totals(water_classes);
}

template <class Real>
auto WaterTransport<Real>::inflow(const State<Real>& state, const ConstField<Real>& density) const -> Masses {
  if (metrics_.edges.x.before == Beyond::endless && metrics_.edges.y.before == Beyond::endless) return {};
  for_each_strip("dynamics::weigh_inflow", sides_,
                 Weigh<Real, ThroughSides<Real>>{
                     {metrics_, density, state.x.u, state.x.v, dt_}, read_only(state.water), on_sides_});
  return on_sides_.totals(water_classes);
}

template <class Real>
void WaterTransport<Real>::carry(const Trajectories<Real>& trajectories, const Water<Real>& water,
                                 const Water<Real>& carried) const {
  trajectories.for_each({"dynamics::carry_water", 15 * sizeof(Real)}, centres,
                        CarryWater<Real>{read_only(water), carried});
}

template <class Real>
auto WaterTransport<Real>::fix(const Water<Real>& carried, const Masses& found, const Masses& due,
                               const Diffusion<Real>& diffusion, const Water<Real>& water) const -> Masses {
  // What a class has lost beyond this, it has lost for good: a wisp that is left must not become a cloud.
  constexpr double largest_factor = 1.1;
  Masses fixed{};
  for (int c = 0; c < water_classes; ++c) {
    const auto factor = static_cast<Real>(found[c] > 0 ? std::clamp(due[c] / found[c], 0.0, largest_factor) : 1);
    stream_cells<10>({"dynamics::fix_water", 2 * sizeof(Real)}, metrics_.cells,
                     Scale<Real>{carried[c], factor, water[c]});
    diffusion.add(carried[c], factor, water[c]);
    fixed[c] = factor * found[c];
  }
  return fixed;
}

template class WaterTransport<float>;
template class WaterTransport<double>;

}  // namespace grapes::dynamics
