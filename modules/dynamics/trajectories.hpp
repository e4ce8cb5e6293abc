// Where the air at each point was one step ago, and the launch of a kernel that interpolates there.
//
// Trajectories are followed from cell centres only, and the faces take the mean of the two beside them. That is second
// order, as the trajectories are, at a quarter of the cost.
#pragma once

#include <optional>

#include "core/sums.hpp"
#include "dynamics/interpolation.hpp"

namespace grapes::dynamics {

/// A pack of points at the end of their trajectories.
template <class Real>
struct Arrival {
  using V = Pack<Real>;
  int i, j, k, count;

  [[nodiscard]] GRAPES_INLINE V load(const ConstField<Real>& field) const { return V::load(field.address(i, j, k)); }
  GRAPES_INLINE void store(V value, const Field<Real>& field) const { value.store(field.address(i, j, k), count); }
  /// field = `open` (field + value)
  GRAPES_INLINE void add(V value, const Field<Real>& field, V open = 1) const {
    store(open * (V::load(field.address(i, j, k)) + value), field);
  }
};

/// Blocks that share a multiprocessor while they interpolate.
template <class Real>
inline constexpr int gather_blocks = sizeof(Real) == 4 ? 6 : 4;

template <class Real>
class Trajectories {
 public:
  using Fields = Vector<Field<Real>>;

  /// `old` and `shift` hold no state from step to step.
  Trajectories(const Fields& old, const Fields& shift, const Edges& edges);

  /// Where to put the wind at cell centres, in cells a step, before a pass calls `follow`.
  [[nodiscard]] const Fields& courant(int pass) const { return pass == 0 ? old_ : shift_; }

  /// Finds the departure points. Throws NumericalError if they may lie beyond the halo that other ranks fill.
  void follow(int pass) const;

  /// Runs `kernel(arrival, cubic stencil)` over the points of one kind.
  template <class Kernel>
  void for_each(const Label& label, Stagger stagger, const Kernel& kernel) const {
    const Lattice<Real> lattice(shift_.x.layout(), edges_, stagger);
    for_each_cell<gather_blocks<Real>, native_width<Real>>(
        label, lattice.points, Interpolate<Kernel>{lattice, stagger, {shift_.x, shift_.y, shift_.z}, kernel});
  }

  template <class Kernel>
  struct Interpolate {
    Lattice<Real> lattice;
    Stagger stagger;
    Vector<ConstField<Real>> shift;
    Kernel kernel;

    GRAPES_INLINE void operator()(int i, int j, int k) const {
      using V = Pack<Real>;
      const int top = lattice.points.nz - 1 - stagger.z, below = k > 0 ? k - stagger.z : 0, above = k < top ? k : top;
      const auto mean = [&](const ConstField<Real>& f) {
        return 0.5 * (V::load(f.address(i - stagger.x, j - stagger.y, below)) + V::load(f.address(i, j, above)));
      };
      const bool slides = stagger.z == 1 && below == above;  // along the ground or the lid
      kernel(Arrival<Real>{i, j, k, lattice.points.nx - i},
             Stencil<Real, 4>(lattice, i, j, k, {mean(shift.x), mean(shift.y), slides ? V(0) : mean(shift.z)}));
    }
  };

 private:
  Fields old_, shift_;
  Edges edges_;
  std::optional<Sums> strays_;
};

}  // namespace grapes::dynamics
