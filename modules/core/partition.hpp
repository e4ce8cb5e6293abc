// How the columns of a grid are shared among the ranks: in rectangles, with rank numbers that rise eastward and then
// northward. Needs no Kokkos.
#pragma once

#include <compare>
#include <vector>

#include "core/array.hpp"

namespace grapes {

/// Which directions wrap round. The others are closed: the wind through their end faces is prescribed.
struct Periodic {
  bool x = false, y = false;
};

/// The ranks along each direction; 0 leaves the choice open.
struct Split {
  int x = 0, y = 0;
};

/// One direction of a partition.
struct Cuts {
  std::vector<int> at;  ///< the first cell of each part, and then the number of cells
  bool periodic = false;

  [[nodiscard]] int parts() const { return static_cast<int>(at.size()) - 1; }
  [[nodiscard]] int cells() const { return at.back(); }
  friend auto operator<=>(const Cuts&, const Cuts&) = default;  // NOLINT(*-use-nullptr)
};

/// A rectangle that one rank holds and another wants.
struct Piece {
  int rank;     ///< the other one
  Block block;  ///< counted from this rank's first column if it is sent, and from the first that is wanted if received
};

struct Route {
  std::vector<Piece> sends, receives;
};

struct Partition {
  Cuts x, y;

  /// Parts that are as equal, and borders that are as cheap, as can be. Throws InputError if there is no such split.
  static Partition of(Extent cells, Periodic periodic, int ranks, Split split = {});

  [[nodiscard]] int ranks() const { return x.parts() * y.parts(); }
  [[nodiscard]] Block block(int rank) const;
  /// This rank's. A partition into one belongs to every rank.
  [[nodiscard]] Block own() const;

  /// What `rank` sends and receives so that each rank r gets the columns `wanted(r)`. Those may reach round a periodic
  /// direction that is split. In any other, the end parts also own a field's halo: one column before the first, and two
  /// after the last. Between two ranks, the sends are in the order of the receives.
  [[nodiscard]] Route route(int rank, const std::function<Block(int)>& wanted) const;

  friend auto operator<=>(const Partition&, const Partition&) = default;  // NOLINT(*-use-nullptr)
};

}  // namespace grapes
