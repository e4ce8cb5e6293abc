// The built-in case: deep mixed-phase convection over mountains, on cells of 0.03 degrees.
#pragma once

#include <memory>

#include "io/source.hpp"

namespace grapes::miniapp {

/// Every column is different, and a larger grid holds more of the same weather.
std::unique_ptr<io::Source> storm(Extent cells);

}  // namespace grapes::miniapp
