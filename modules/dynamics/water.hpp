// The transport of water, and the accounts that keep it from creating any.
#pragma once

#include "core/sums.hpp"
#include "dynamics/diffusion.hpp"
#include "dynamics/trajectories.hpp"

namespace grapes::dynamics {

template <class Real>
class WaterTransport {
 public:
  /// Kilograms of each class.
  using Masses = Sums::Totals;

  WaterTransport(const helmholtz::Metrics<Real>& metrics, double dt);

  [[nodiscard]] Masses weigh(const Water<Real>& water, const ConstField<Real>& density) const;

  /// What the wind brings through the sides in a step, less what it takes out.
  [[nodiscard]] Masses inflow(const State<Real>& state, const ConstField<Real>& density) const;

  /// Sets `carried` to `water` at the departure points. Its halos must be filled.
  void carry(const Trajectories<Real>& trajectories, const Water<Real>& water, const Water<Real>& carried) const;

  /// The fixer. Sets `water` to `carried`, which weighs `found`, with each class scaled towards `due`. Returns what it
  /// weighs then.
  Masses fix(const Water<Real>& carried, const Masses& found, const Masses& due, const Diffusion<Real>& diffusion,
             const Water<Real>& water) const;

 private:
  const helmholtz::Metrics<Real>& metrics_;
  Real dt_;
  Extent sides_;  // the cells along the west and south sides, and those along the east and north
  Sums in_cells_, on_sides_;
};

}  // namespace grapes::dynamics
