#include "dynamics/trajectories.hpp"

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

}  // namespace

template <class Real>
void Trajectories<Real>::follow(int pass) const {
  const auto exchange = [&](const Fields& f) {
    for (const Field<Real>* field : {&f.x, &f.y, &f.z}) exchange_halo(*field, periodic_);
  };
  if (pass == 0) exchange(old_);
  const Lattice<Real> lattice(old_.x.layout(), periodic_, centres);
  for_each_cell<8, native_width<Real>>({"dynamics::depart", (pass == 0 ? 6 : 9) * sizeof(Real)}, lattice.points,
                                       Depart<Real>{lattice, {old_.x, old_.y, old_.z}, courant(pass), shift_});
  exchange(shift_);
}

template class Trajectories<float>;
template class Trajectories<double>;

}  // namespace grapes::dynamics
