// A problem loaded onto the device, with the module that solves it, in a precision chosen at run time.
// `verify` and `bench` both go through these, so the code that is timed is the code that is checked.
#pragma once

#include <memory>

#include "core/precision.hpp"
#include "verification/problems.hpp"

namespace grapes::verification {

struct Cargo;

class Trial {
 public:
  explicit Trial(Variant variant);
  virtual ~Trial();

  /// Undoes what calls have changed in the inputs.
  void restore();
  /// The `direct` variant sends the inputs before it, and fetches the outputs after.
  void call();
  [[nodiscard]] Arrays results() const;

  /// The time to construct the module, with its inputs already on the device.
  [[nodiscard]] double setup_seconds() const { return setup_seconds_; }

  /// What the copies of a call take with pageable memory, whether or not `call` makes them; 0 on a CPU.
  [[nodiscard]] double transfer_seconds() const;

  /// The fields that a host would copy.
  [[nodiscard]] virtual Cargo cargo() const = 0;

 protected:
  virtual void reset() {}
  virtual void compute() = 0;
  [[nodiscard]] virtual Arrays download() const = 0;

  double setup_seconds_ = 0;

 private:
  struct Host;
  bool copies_;
  std::unique_ptr<Host> host_;
  double copy_seconds_ = 0;
};

/// Results: t qv qc qi qr qs qg, and precip snow graupel frozen_fraction of the last call.
class MicrophysicsTrial : public Trial {
 public:
  using Trial::Trial;
  /// re_cloud re_ice re_snow dbz of the present state.
  [[nodiscard]] virtual Arrays diagnostics() const = 0;
};

/// Results: pi.
class SolverTrial : public Trial {
 public:
  using Trial::Trial;
  [[nodiscard]] virtual helmholtz::Convergence convergence() const = 0;
  [[nodiscard]] virtual double true_residual() const = 0;
};

/// Results: u v w theta pi.
class HelmholtzTrial : public SolverTrial {
 public:
  using SolverTrial::SolverTrial;
  [[nodiscard]] virtual Array right_hand_side() const = 0;
  [[nodiscard]] virtual Array coefficients(int s) const = 0;
  /// Lx
  virtual Arrays tendency(const Arrays& x) = 0;
  /// x after linear steps with no forcing. This overwrites the trial's R.
  virtual Arrays advance(const Arrays& x, int steps) = 0;
};

std::unique_ptr<MicrophysicsTrial> load(const MicrophysicsProblem& problem, Precision precision);
std::unique_ptr<HelmholtzTrial> load(const HelmholtzProblem& problem, Precision precision);
std::unique_ptr<SolverTrial> load(const EquationProblem& problem, Precision precision);

/// Results: flux_up flux_dn heating, and the same after "clear_". With spectra, also tau_gas planck_fraction tau_cloud
/// spectral_dn spectral_up, each indexed (g-point, level, column).
std::unique_ptr<Trial> load(const RadiationProblem& problem, Precision precision);

/// The results of one call.
template <class Problem>
Arrays solve(const Problem& problem, Precision precision) {
  const auto trial = load(problem, precision);
  trial->call();
  return trial->results();
}

}  // namespace grapes::verification
