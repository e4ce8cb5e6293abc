#include "core/edges.hpp"

#include "core/courier.hpp"

namespace grapes {
namespace {

Beyond beyond(const Cuts& cuts, int first, int count) {
  if (cuts.periodic) return {Beyond::endless, Beyond::endless, int{cuts.parts() == 1}};
  return {first, cuts.cells() - first - count};
}

}  // namespace

Edges::Edges(Periodic periodic) : x(beyond({{0, 1}, periodic.x}, 0, 1)), y(beyond({{0, 1}, periodic.y}, 0, 1)) {}

Edges::Edges(const Partition& partition) {
  if (partition.ranks() > 1) courier = &Courier::of(partition);
  const Block own = partition.own();
  x = beyond(partition.x, own.i, own.nx), y = beyond(partition.y, own.j, own.ny);
}

Partition Edges::partition(Extent cells) const {
  return shared() ? courier->partition() : Partition::of(cells, wraps(), 1);
}

}  // namespace grapes
