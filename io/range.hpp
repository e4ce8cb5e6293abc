// Bounds on the values of a variable.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "core/array.hpp"

namespace grapes::io {

/// The values that a variable may hold. NaN never passes.
struct Range {
  double low = -1e30, high = 1e30;
  const char* unit = "";

  [[nodiscard]] bool holds(double value) const { return value >= low && value <= high; }
  /// The same for many, with no branch.
  [[nodiscard]] bool holds(std::span<const double> values) const {
    std::int64_t held = 0;
    for (const double value : values) held += std::int64_t{value >= low} & std::int64_t{value <= high};
    return held == std::ssize(values);
  }
  /// What follows "must" in a message.
  [[nodiscard]] std::string rule() const;
};

/// Describes the first of `values` that is outside `range`, if there is one. They may be `part` of a larger array.
std::optional<std::string> find_outside(const std::string& name, const Array& values, const Range& range,
                                        Block part = {});

}  // namespace grapes::io
