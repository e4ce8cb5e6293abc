// Open sides (Davies 1976): in a rim, every variable is drawn towards the boundary data after each step.
#pragma once

#include "dynamics/dynamics.hpp"

namespace grapes::dynamics {

template <class Real>
class Relaxation {
 public:
  explicit Relaxation(const Setup& setup);

  [[nodiscard]] bool active() const { return target_.present(); }
  void apply(const State<Real>& state) const;

  struct Column {
    int i, j;
    Real u, v, centre;
  };

 private:
  Buffer<Column> columns_;
  ConstField<Real> target_;
};

}  // namespace grapes::dynamics
