// What lies beyond each side of a field: a wall, its own far side, or another rank's columns.
#pragma once

#include "core/backend.hpp"
#include "core/grid.hpp"

namespace grapes {

class Courier;

/// One direction. Its members are ints because GCC does not vectorise a loop that loads a bool.
struct Beyond {
  static constexpr int endless = 1 << 22;
  int before = 0, after = 0;  ///< the cells of the domain before the first and after the last; `endless` if periodic
  int wraps = 0;              ///< 1 if those are this field's own

  /// 1 or 0.
  [[nodiscard]] GRAPES_INLINE int open(int end) const { return (end == 0 ? before : after) > 0 ? 1 : 0; }
  [[nodiscard]] GRAPES_INLINE int remote(int end) const { return open(end) - wraps; }
};

struct Edges {
  Beyond x, y;
  Courier* courier = nullptr;  ///< to the other ranks, if there are any. It lasts as long as Kokkos

  Edges() = default;
  /// Of a whole domain.
  Edges(Periodic periodic);  // NOLINT(*-explicit-*)
  /// Of this rank's part.
  explicit Edges(const Partition& partition);
  explicit Edges(const Grid& grid) : Edges(grid.is_part() ? Edges(grid.partition()) : Edges(grid.periodic)) {}

  [[nodiscard]] bool shared() const { return courier != nullptr; }
  [[nodiscard]] Periodic wraps() const { return {x.wraps != 0, y.wraps != 0}; }
  [[nodiscard]] Partition partition(Extent cells) const;
};

}  // namespace grapes
