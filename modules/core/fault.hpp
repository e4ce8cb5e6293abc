// Lets a kernel report the first bad value that it meets.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>

#include "core/backend.hpp"

namespace grapes {

struct Fault {
  int i, j, k;
  int cause;  ///< below 256; its meaning is the kernel's own
};

/// Keeps the fault with the lowest (j, i, k, cause), so that the report does not depend on the order of threads.
class FaultFlag {
 public:
  explicit FaultFlag(const std::string& label) : first_(label) { Kokkos::deep_copy(first_, none); }

  KOKKOS_FUNCTION void raise(Fault fault) const {
    const Code column = static_cast<Code>(fault.j) << j_shift | static_cast<Code>(fault.i) << i_shift;
    Kokkos::atomic_fetch_min(first_.data(), column | static_cast<Code>(fault.k) << k_shift | fault.cause);
  }

  /// Waits for the device, and lowers the flag.
  [[nodiscard]] std::optional<Fault> take() const {
    Code code = none;
    Kokkos::deep_copy(code, first_);
    if (code == none) return std::nullopt;
    Kokkos::deep_copy(first_, none);
    const auto bits = [&](int from, int to) { return static_cast<int>(code << (64 - to) >> (64 - to + from)); };
    return Fault{bits(i_shift, j_shift), bits(j_shift, 64), bits(k_shift, i_shift), bits(0, k_shift)};
  }

 private:
  using Code = unsigned long long;  // the type of every backend's 64-bit atomics
  static constexpr Code none = std::numeric_limits<Code>::max();
  static constexpr int k_shift = 8, i_shift = 17, j_shift = 42;
  Kokkos::View<Code, Device> first_;
};

}  // namespace grapes
