// The dynamics and the physics coupled on one state, which stays on the device from the first step to the last.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "core/precision.hpp"
#include "io/atmosphere.hpp"
#include "verification/problems.hpp"

namespace grapes::miniapp {

/// The seconds that the parts of one step took.
struct StepRecord {
  std::optional<double> radiation, microphysics;  ///< only in the steps that call them
  std::array<double, dynamics::passes> helmholtz{};
  double dynamics = 0;  ///< without its solves
  double total = 0;     ///< with the coupling between them all
  std::array<int, dynamics::passes> iterations{};
};

/// Kilograms of water, since the model was made.
struct WaterBudget {
  double start = 0, now = 0;
  double inflow = 0;  ///< through the sides
  double fixed = 0;   ///< made by interpolation, and taken away again
};

/// What a summary tells of the state.
struct Outlook {
  double seconds = 0;
  std::array<double, 2> u, v, w, theta;  ///< the least and the greatest
  Array rainfall, outgoing_longwave, ground_longwave;
};

class Model {
 public:
  virtual ~Model() = default;

  /// Radiation if it is due, microphysics, and then the dynamics. Allocates nothing, and copies no field to the host.
  /// Throws NumericalError if the solver fails, or if the new state is not one that an atmosphere can have.
  virtual StepRecord step() = 0;

  [[nodiscard]] virtual std::int64_t steps() const = 0;

  /// Radiation is called every 10 minutes, or this many steps.
  [[nodiscard]] virtual int radiation_interval() const = 0;

  /// ‖b - Aπ‖/‖b‖ of the last solve.
  [[nodiscard]] virtual double true_residual() const = 0;
  [[nodiscard]] virtual WaterBudget water_budget() const = 0;

  [[nodiscard]] virtual Outlook outlook() const = 0;
  [[nodiscard]] virtual io::Weather weather() = 0;

  /// The same in two halves. Until the next snapshot, any thread may unpack it while the model steps on.
  using Snapshot = std::function<io::Weather()>;
  [[nodiscard]] virtual Snapshot snapshot() = 0;

  /// What each physics module would be given if it were called now.
  virtual verification::MicrophysicsProblem microphysics_problem() = 0;
  virtual verification::RadiationProblem radiation_problem() = 0;

  /// A step as far as its first solve. The model cannot go on from there.
  virtual void begin_step() = 0;

  /// The last Helmholtz call, and its result. `start` is what the model was made from.
  [[nodiscard]] virtual verification::HelmholtzProblem last_helmholtz_problem(const io::Atmosphere& start) const = 0;
  [[nodiscard]] virtual verification::Arrays last_increment() const = 0;
};

/// The defaults of WellMixedGases, by name.
const std::map<std::string, double>& well_mixed();

/// All three modules take the variant of `solver`.
std::unique_ptr<Model> make_model(const io::Atmosphere& start, const helmholtz::Options& solver, Precision precision);

}  // namespace grapes::miniapp
