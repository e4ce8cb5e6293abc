// What profilers are told: the names of kernels and regions, and the bytes that a kernel must move.
#pragma once

#include "core/array.hpp"

namespace grapes {

struct Label {
  const char* name;
  double bytes;  ///< for each point of the launch, with each array counted once; 0 where they are too few to matter

  template <class Number = int>
  Label(const char* text, Number count = 0) : name(text), bytes(static_cast<double>(count)) {}  // NOLINT(*-explicit-*)

  /// The same kernel, when it covers `points` with a launch over `box`.
  [[nodiscard]] Label spread(Extent points, Extent box) const {
    return {name, bytes * static_cast<double>(points.cells()) / static_cast<double>(box.cells())};
  }
};

/// Names the work that is launched while it lives, for Kokkos Tools and for Nsight.
class Region {
 public:
  explicit Region(const char* name);
  Region(const Region&) = delete;
  Region& operator=(const Region&) = delete;
  ~Region();
};

/// Lives while one kernel is launched over `points`. Kokkos Tools get its name from Kokkos; this gives it to Nsight.
class Launching {
 public:
  Launching(const Label& label, Extent points);
  Launching(const Launching&) = delete;
  Launching& operator=(const Launching&) = delete;
  ~Launching();

  /// Of the kernel that this thread is launching.
  static double bytes();

  /// True while something reads `bytes`. Only then is a count that costs time worth making.
  static bool& counted();
};

}  // namespace grapes
