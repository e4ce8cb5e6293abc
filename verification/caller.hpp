// Trials of a model that keeps its own arrays, and calls the modules through the C interface or the Fortran module.
#pragma once

#include <array>

#include "verification/trial.hpp"

namespace grapes::verification {

enum class Language { c, fortran };

inline constexpr std::array<const char*, 2> language_names{"c", "fortran"}, order_names{"ijk", "ikj"},
    levels_names{"from-ground", "from-top"}, memory_names{"host", "device"};

struct Caller {
  Language language = Language::c;
  Order order = Order::ikj;
  Levels levels = Levels::from_ground;
  Memory memory = Memory::device;
  int halo = 3;  ///< on all four sides. With any, there is also one level below and above

  /// Such as "fortran ikj from-ground device".
  [[nodiscard]] std::string name() const;
};

/// Its results are named as those of the other trials. They are refused if a halo has been written to.
class CallerTrial : public Trial {
 public:
  CallerTrial() : Trial(Variant::tuned) {}
  /// What the points of a call's arrays take to the device and back, from pinned memory; 0 unless they must cross.
  [[nodiscard]] virtual double pinned_transfer_seconds() const = 0;
};

/// Throws InputError for a language that this build lacks.
void require_language(Language language);

/// With `diagnose`, the results include those of MicrophysicsTrial::diagnostics.
std::unique_ptr<CallerTrial> load(const MicrophysicsProblem& problem, Precision precision, const Caller& caller,
                                  bool diagnose = false);
std::unique_ptr<CallerTrial> load(const RadiationProblem& problem, Precision precision, const Caller& caller);
std::unique_ptr<CallerTrial> load(const HelmholtzProblem& problem, Precision precision, const Caller& caller);
std::unique_ptr<CallerTrial> load(const EquationProblem& problem, Precision precision, const Caller& caller);

}  // namespace grapes::verification
