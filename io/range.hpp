// Bounds on the values of a variable.
#pragma once

#include <optional>
#include <string>

#include "core/array.hpp"

namespace grapes::io {

/// The values that a variable may hold. NaN never passes.
struct Range {
  double low = -1e30, high = 1e30;
  const char* unit = "";

  [[nodiscard]] bool holds(double value) const { return value >= low && value <= high; }
  /// What follows "must" in a message.
  [[nodiscard]] std::string rule() const;
};

/// Describes the first of `values` that is outside `range`, if there is one. They may be `part` of a larger array.
std::optional<std::string> find_outside(const std::string& name, const Array& values, const Range& range,
                                        Block part = {});

}  // namespace grapes::io
