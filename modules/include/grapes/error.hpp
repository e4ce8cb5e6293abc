// The two ways in which the library fails. The command line turns them into exit statuses 2 and 1.
#pragma once

#include <stdexcept>

namespace grapes {

/// The caller's input cannot be used. The message names the variable, the place and the cause.
struct InputError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// The input was accepted but no right answer came of it: a solver stalled or a run went unstable.
struct NumericalError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace grapes
