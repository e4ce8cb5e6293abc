// The three modules coupled on one state, which stays on the device from the first step to the last.
#pragma once

#include <memory>
#include <optional>

#include "core/precision.hpp"
#include "io/atmosphere.hpp"
#include "verification/problems.hpp"

namespace grapes::miniapp {

/// The seconds that the parts of one step took.
struct StepRecord {
  std::optional<double> radiation;  ///< only in the steps that call it
  double microphysics = 0, helmholtz = 0;
  double total = 0;  ///< with the coupling between them
  int iterations = 0;
};

class Model {
 public:
  virtual ~Model() = default;

  /// Radiation if it is due, microphysics, then the semi-implicit step forced by their heating. Allocates nothing, and
  /// copies no field to the host. Throws NumericalError if the solver fails or the state stops being finite.
  virtual StepRecord step() = 0;

  /// Radiation is called every 10 minutes, or this many steps.
  [[nodiscard]] virtual int radiation_interval() const = 0;

  /// ‖b - Aπ‖/‖b‖ of the last step.
  [[nodiscard]] virtual double true_residual() const = 0;

  [[nodiscard]] virtual io::Weather weather() const = 0;

  /// What each physics module would be given if it were called now.
  virtual verification::MicrophysicsProblem microphysics_problem() = 0;
  virtual verification::RadiationProblem radiation_problem() = 0;

  /// The Helmholtz call of the last step, and its result. `domain` is the one that the model was made from.
  [[nodiscard]] virtual verification::HelmholtzProblem last_helmholtz_problem(const io::Domain& domain) const = 0;
  [[nodiscard]] virtual verification::Arrays last_increment() const = 0;
};

inline constexpr double off_centring = 0.55;

/// All three modules take the variant of `solver`.
std::unique_ptr<Model> make_model(const io::Atmosphere& start, const helmholtz::Options& solver, Precision precision);

}  // namespace grapes::miniapp
