// The implicit part of GRAPES's semi-implicit step (Chen et al. 2008): x - τLx = R for the five fields of a C grid,
// reduced to a 19-point Helmholtz equation for the Exner pressure. docs/helmholtz.md has the equations. Units are SI.
#pragma once

#include <array>
#include <memory>
#include <string>
#include <vector>

#include "core/field.hpp"
#include "core/grid.hpp"
#include "helmholtz/options.hpp"
#include "helmholtz/stencil.hpp"

namespace grapes::helmholtz {

/// What the operator is linearised about. The fields are in double whatever the working precision, and are not kept.
struct Setup {
  Grid grid;
  ConstField<double> terrain;       ///< a surface field, below the lid
  ConstField<double> theta, exner;  ///< at cell centres: one hydrostatic profile, sampled at their true heights
  double dt = 0;
  double alpha = 0.55;         ///< off-centring: τ = αΔt
  std::vector<double> sponge;  ///< the damping rate of w on each interface [1/s]; may be empty
};

/// Winds on the faces and interfaces normal to them, θ′ on interfaces and π′ at centres.
template <class Real>
struct Variables {
  Field<Real> u, v, w, theta, pi;

  static Variables allocate(const std::string& label, const Layout& layout) {
    return {{label + "u", layout},
            {label + "v", layout},
            {label + "w", layout},
            {label + "theta", layout},
            {label + "pi", layout}};
  }
};

/// x += `increment`
template <class Real>
void add(const Variables<Real>& increment, const Variables<Real>& x);

template <class Real>
struct Metrics;
template <class Real>
struct LinearModel;

template <class Real>
class Helmholtz {
 public:
  /// Assembles the operator and the preconditioner, and allocates all that a call needs.
  explicit Helmholtz(const Setup& setup, Options options = {}, const Arena<Real>& arena = {});
  ~Helmholtz();

  /// Solves x - τLx = R, where both are increments over a step. On a closed side, R is the wanted change of the normal
  /// wind; in a periodic direction its last face must repeat its first. Throws NumericalError rather than return an x
  /// that misses the tolerance. Only u, v and π of x need halos, and only those change if it throws.
  Convergence solve(const Variables<Real>& r, const Variables<Real>& x);

  /// Sets `result` to `factor` times Lx. Refreshes the halos of x.
  void tendency(const Variables<Real>& x, double factor, const Variables<Real>& result);

  /// Sets w at the ground so that the wind follows the terrain, as it must in an initial state.
  void follow_terrain(const Variables<Real>& x) const;

  /// ‖b - Aπ‖/‖b‖, computed afresh for the last solve, whose result is `x`.
  [[nodiscard]] double true_residual(const Variables<Real>& x) const;

  /// b of the last solve.
  [[nodiscard]] const Field<Real>& right_hand_side() const;

  /// The coefficient of stencil point s in each row of A. The solvers do not store these.
  [[nodiscard]] Array coefficients(int s) const;

  // For kernels that build on this module's own: see metrics.hpp and linear_model.hpp.
  [[nodiscard]] const Metrics<Real>& metrics() const;
  /// Valid until the next call. Refreshes the halos of x. Level 0 of `ground_theta` sets ∂π/∂z at the ground.
  [[nodiscard]] LinearModel<Real> linear_model(const Variables<Real>& x, const ConstField<Real>& ground_theta);

 private:
  struct Workspace;
  std::unique_ptr<Workspace> workspace_;
};

}  // namespace grapes::helmholtz
