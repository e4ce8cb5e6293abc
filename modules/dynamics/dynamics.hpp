// GRAPES's two-time-level semi-implicit semi-Lagrangian step for moist, compressible air (Chen et al. 2008), around the
// Helmholtz module. docs/dynamics.md has the equations. Units are SI, and all 3-D fields have one Layout.
#pragma once

#include <array>
#include <memory>
#include <vector>

#include "dynamics/state.hpp"

namespace grapes::dynamics {

struct Setup {
  Grid grid;
  ConstField<double> terrain, theta, exner;  ///< as for the Helmholtz module
  double dt = 0;
  Options options;
  Array boundary;  ///< what the rim is relaxed to: see options.hpp
};

struct StepReport {
  std::array<int, passes> iterations{};
  std::array<double, passes> solver_seconds{};
  double inflow = 0;  ///< kg of water that the sides added, by wind and by relaxation
  double fixed = 0;   ///< kg that interpolation made and the fixer took away
  double water = 0;   ///< kg in the air at the end
};

template <class Real>
class Dynamics {
 public:
  /// Allocates all that a step needs. Throws InputError for a step that is too long for the diffusion.
  Dynamics(const Setup& setup, const helmholtz::Options& solver, const Arena<Real>& arena = {});
  ~Dynamics();

  /// Advances `state`. `density` comes in as that of the dry air before the physics changed the state, and leaves as
  /// that of the new state. `compression` is the rise of π that the physics causes at that density: it goes through
  /// the implicit solve, so that it starts no sound waves. Throws InputError on a grid that reaches a pole.
  StepReport step(const State<Real>& state, const Field<Real>& density, const ConstField<Real>& compression);

  /// Only the first pass's solve of a step from `state`, which stays as it is.
  void solve_once(const State<Real>& state, const ConstField<Real>& compression);

  /// Sets `density` for an initial state, and returns the kilograms of water in it.
  double weigh(const State<Real>& state, const Field<Real>& density) const;

  [[nodiscard]] Air<Real> air(const State<Real>& state) const;

  /// The solver, and its last call.
  [[nodiscard]] const helmholtz::Helmholtz<Real>& solver() const;
  [[nodiscard]] const helmholtz::Variables<Real>& right_hand_side() const;
  [[nodiscard]] const helmholtz::Variables<Real>& increment() const;

  /// What the state's fields must have. On several ranks its halo is wider than 1.
  [[nodiscard]] const Layout& layout() const;

  /// Fields that the caller may fill with finite values between steps.
  [[nodiscard]] std::vector<Field<Real>> scratch() const;

 private:
  struct Workspace;
  std::unique_ptr<Workspace> workspace_;
};

}  // namespace grapes::dynamics
