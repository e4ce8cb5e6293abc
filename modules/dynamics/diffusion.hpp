// Explicit second-order diffusion, along and across the levels. Nothing diffuses through a side, the ground or the lid.
#pragma once

#include "dynamics/dynamics.hpp"

namespace grapes::dynamics {

template <class Real>
class Diffusion {
 public:
  /// Throws InputError if a step of it would be unstable.
  Diffusion(const Setup& setup, const helmholtz::Metrics<Real>& metrics);

  /// Adds a step's diffusion of x to g. The winds through the boundary are left alone.
  void add(const helmholtz::Variables<Real>& x, const helmholtz::Variables<Real>& g) const;

  /// The same for one field at cell centres, times `factor`.
  void add(const Field<Real>& from, Real factor, const Field<Real>& to) const { add(centres, false, from, factor, to); }

  /// The share of the difference to each neighbour that a point takes in a step, on flat ground.
  struct Shares {
    Line<Real> lower, upper;
  };

 private:
  void add(Stagger stagger, bool wind, const Field<Real>& from, Real factor, const Field<Real>& to) const;

  const helmholtz::Metrics<Real>& metrics_;
  bool active_;
  Real horizontal_;
  Shares x_[2], y_[2], z_[2];  // by stagger; x_ and y_ are 1 or 0
};

}  // namespace grapes::dynamics
