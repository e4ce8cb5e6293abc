#include "dynamics/trajectories.hpp"

#include <fmt/format.h>

#include "core/halo.hpp"

namespace grapes::dynamics {
namespace {

/// The trapezoidal rule, with the old wind where the air was and the newest one where it arrives, solved by iteration.
template <class Real>
struct Depart {
  Lattice<Real> lattice;
  Vector<ConstField<Real>> old;
  Vector<Field<Real>> newest, shift;  // may be the same

  GRAPES_INLINE void operator()(int i, int j, int k) const {
    using V = Pack<Real>;
    const auto load = [&](const Field<Real>& field) { return V::load(field.address(i, j, k)); };
    const Vector<V> here{load(newest.x), load(newest.y), load(newest.z)};
    Vector<V> back{-here.x, -here.y, -here.z};
    GRAPES_UNROLL(1)
    for (int iteration = 0; iteration < 2; ++iteration) {
      const Stencil<Real, 2> there(lattice, i, j, k, back);
      back = {-0.5 * (here.x + there(old.x)), -0.5 * (here.y + there(old.y)), -0.5 * (here.z + there(old.z))};
    }
    const Arrival<Real> arrival{i, j, k, lattice.points.nx - i};
    arrival.store(back.x, shift.x), arrival.store(back.y, shift.y), arrival.store(back.z, shift.z);
  }
};

/// No trajectory is longer than the fastest wind makes it, and cubic weights take two points more.
template <class Real>
void require_reach(const Vector<Field<Real>>& courant, const Edges& edges, const Sums& sums) {
  const Layout& layout = courant.x.layout();
  const auto limit = [&](const Beyond& b) {
    return b.remote(0) + b.remote(1) > 0 ? Real(layout.halo - 2) : Real(1e30);
  };
  const Real most_x = limit(edges.x), most_y = limit(edges.y);
  const ConstField<Real> x = courant.x, y = courant.y;
  const double strays = sum_over(
      {"dynamics::reach", 2 * sizeof(Real)}, layout.cells, sums, KOKKOS_LAMBDA(int i, int j, int k) {
        return static_cast<double>(int{math::fabs(x(i, j, k)) >= most_x} | int{math::fabs(y(i, j, k)) >= most_y});
      });
  if (strays > 0) {
    throw NumericalError(
        fmt::format("in {} cells the wind crosses {} or more cells in a step, which is too far for the "
                    "ranks' halo of {}: widen the halo, or shorten the step",
                    strays, layout.halo - 2, layout.halo));
  }
}

}  // namespace

template <class Real>
Trajectories<Real>::Trajectories(const Fields& old, const Fields& shift, const Edges& edges)
    : old_(old), shift_(shift), edges_(edges) {
  if (edges.shared()) strays_.emplace("dynamics::strays", old.x.layout().cells, 1, true);
}

template <class Real>
void Trajectories<Real>::follow(int pass) const {
  HaloExchange winds(pass == 0 ? std::vector{old_.x, old_.y, old_.z} : std::vector<Field<Real>>(), edges_,
                     old_.x.layout().halo);
  if (strays_) require_reach(courant(pass), edges_, *strays_);
  winds.finish();
  const Lattice<Real> lattice(old_.x.layout(), edges_, centres);
  for_each_cell<8, native_width<Real>>({"dynamics::depart", (pass == 0 ? 6 : 9) * sizeof(Real)}, lattice.points,
                                       Depart<Real>{lattice, {old_.x, old_.y, old_.z}, courant(pass), shift_});
  exchange_halos<Real>({shift_.x, shift_.y, shift_.z}, edges_);
}

template class Trajectories<float>;
template class Trajectories<double>;

}  // namespace grapes::dynamics
