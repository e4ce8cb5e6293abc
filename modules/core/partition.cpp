#include "core/partition.hpp"

#include <fmt/format.h>

#include <cmath>

#include "core/world.hpp"
#include "grapes/error.hpp"

namespace grapes {
namespace {

int largest_part(int cells, int parts) { return (cells + parts - 1) / parts; }

/// Cuts fall on multiples of 8, 4 or 2 where that makes no part larger, so that the multigrid merges the same cells as
/// it does on one rank.
Cuts cut(int cells, int parts, bool periodic) {
  int unit = 8;
  while (unit > 1 && (largest_part(largest_part(cells, unit), parts) * unit > largest_part(cells, parts) ||
                      cells < 4 * unit * parts))
    unit /= 2;
  const std::int64_t units = largest_part(cells, unit);
  Cuts cuts{{}, periodic};
  for (int n = 0; n <= parts; ++n) cuts.at.push_back(std::min(static_cast<int>(units * n / parts) * unit, cells));
  return cuts;
}

struct Overlap {
  int part, there, here, count;  // its first cell within that part, and within the range
};

std::vector<Overlap> overlaps(const Cuts& cuts, int first, int count) {
  const bool wraps = cuts.periodic && cuts.parts() > 1;
  const int n = cuts.cells(), laps = wraps ? (std::abs(first) + count) / n + 1 : 0;
  std::vector<Overlap> found;
  for (int lap = -laps; lap <= laps; ++lap) {
    for (int part = 0; part < cuts.parts(); ++part) {
      const int origin = cuts.at[part] + lap * n;
      const int from = std::max(first, origin - int{!wraps && part == 0});
      const int to = std::min(first + count, cuts.at[part + 1] + lap * n + 2 * int{!wraps && part + 1 == cuts.parts()});
      if (from < to) found.push_back({part, from - origin, from - first, to - from});
    }
  }
  return found;
}

}  // namespace

Partition Partition::of(Extent cells, Periodic periodic, int ranks, Split split) {
  if (split.x > 0 && std::int64_t{split.x} * split.y != ranks)
    throw InputError(fmt::format("a split of {}x{} does not fit {} ranks", split.x, split.y, ranks));
  Split best;
  double least = HUGE_VAL;
  for (int px = 1; px <= ranks; ++px) {
    const int py = ranks / px;
    if (px * py != ranks || px > cells.nx || py > cells.ny || (split.x > 0 && px != split.x)) continue;
    // In columns' worth of work. A western or eastern border costs more, as its points lie far apart in memory.
    const double nx = largest_part(cells.nx, px), ny = largest_part(cells.ny, py);
    const double cost = nx * ny + 2 * std::min(px - 1, 2) * ny + 0.5 * std::min(py - 1, 2) * nx;
    if (cost < least) least = cost, best = {px, py};
  }
  if (best.x == 0) {
    throw InputError(fmt::format("{}x{} columns cannot be cut into {} rectangles{}", cells.nx, cells.ny, ranks,
                                 split.x > 0 ? fmt::format(" as {}x{}", split.x, split.y) : ""));
  }
  return {cut(cells.nx, best.x, periodic.x), cut(cells.ny, best.y, periodic.y)};
}

Block Partition::block(int rank) const {
  const int a = rank % x.parts(), b = rank / x.parts();
  return {x.at[a], y.at[b], x.at[a + 1] - x.at[a], y.at[b + 1] - y.at[b]};
}

Block Partition::own() const { return block(ranks() > 1 ? world::rank() : 0); }

Route Partition::route(int rank, const std::function<Block(int)>& wanted) const {
  Route route;
  for (int receiver = 0; receiver < ranks(); ++receiver) {
    const Block w = wanted(receiver);
    const std::vector<Overlap> columns = overlaps(x, w.i, w.nx);
    for (const Overlap& b : overlaps(y, w.j, w.ny)) {
      for (const Overlap& a : columns) {
        const int sender = b.part * x.parts() + a.part;
        if (sender == rank) route.sends.push_back({receiver, {a.there, b.there, a.count, b.count}});
        if (receiver == rank) route.receives.push_back({sender, {a.here, b.here, a.count, b.count}});
      }
    }
  }
  return route;
}

}  // namespace grapes
