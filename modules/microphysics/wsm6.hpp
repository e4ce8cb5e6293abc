// WSM6 cloud microphysics (Hong and Lim 2006, with the later revisions that WRF and MPAS run).
//
// Columns are independent, and have 4 to 256 cells with k = 0 at the ground. Units are SI. All 3-D fields of a call
// have one Layout.
#pragma once

#include <memory>

#include "core/field.hpp"
#include "microphysics/options.hpp"

namespace grapes::microphysics {

/// What the scheme updates: temperature [K] and the mixing ratios [kg/kg] of vapour, cloud water, cloud ice, rain,
/// snow and graupel.
template <class Real>
struct State {
  Field<Real> t, qv, qc, qi, qr, qs, qg;
};

/// What it only reads: density [kg/m3], pressure [Pa] and the thickness of each cell [m].
template <class Real>
struct Air {
  ConstField<Real> rho, p, dz;
};

/// What reached the ground during one call [kg/m2]: everything, snow with cloud ice, and graupel; and the frozen share.
/// Only the fields that are allocated are written.
template <class Real>
struct Precipitation {
  Field<Real> total, snow, graupel, frozen_fraction;
};

/// Effective radii [m] and radar reflectivity [dBZ]. Only the fields that are allocated are computed.
template <class Real>
struct Diagnostics {
  Field<Real> re_cloud, re_ice, re_snow, dbz;
};

template <class Real>
class Wsm6 {
 public:
  /// Allocates all that a call needs.
  explicit Wsm6(Extent cells, Options options = {}, const Arena<Real>& arena = {});
  ~Wsm6();

  /// Advances `state` by `dt` seconds, in sub-steps of about two minutes at most.
  void step(const State<Real>& state, const Air<Real>& air, double dt, const Precipitation<Real>& fallen);

  void diagnose(const State<Real>& state, const Air<Real>& air, const Diagnostics<Real>& diagnostics) const;

 private:
  struct Workspace;
  Extent cells_;
  Options options_;
  std::unique_ptr<Workspace> workspace_;
};

}  // namespace grapes::microphysics
