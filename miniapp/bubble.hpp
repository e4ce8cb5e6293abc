// The shape of the bubbles that start the built-in cases.
#pragma once

#include <cmath>

#include "core/constants.hpp"

namespace grapes::miniapp {

/// Falls as cos² from 1 at the centre of a bubble to 0 at a `radius` of 1.
inline double bubble(double radius) { return radius < 1 ? (1 + std::cos(constants::pi * radius)) / 2 : 0; }

}  // namespace grapes::miniapp
