#include "core/collect.hpp"

#include <list>

#include "core/world.hpp"

namespace grapes {
namespace {

/// `wanted(rank)` gives cells. A staggered array has their last faces too.
Array collect(const Array& own, const Grid& grid, const std::function<Block(int)>& wanted, int first, int levels) {
  const auto points = [&](int rank) {
    Block b = wanted(rank);
    if (b.nx > 0) b.nx += own.extent.nx - grid.extent.nx, b.ny += own.extent.ny - grid.extent.ny;
    return b;
  };
  const Route route = grid.partition().route(world::rank(), points);
  const auto parcels = std::make_shared<std::list<Array>>();
  std::vector<world::Message> sends, receives;
  const auto add = [&](std::vector<world::Message>& list, Array parcel, int rank) {
    Values& values = parcels->emplace_back(std::move(parcel)).values;
    list.push_back({values.data(), values.size() * sizeof(double), rank});
  };
  for (const auto& [rank, b] : route.receives) add(receives, Array::unset({b.nx, b.ny, levels}), rank);
  for (const auto& [rank, b] : route.sends) add(sends, crop(own, b, first, levels), rank);
  world::Traffic(parcels, receives, sends).wait();

  const Block all = points(world::rank());
  Array result({all.nx, all.ny, levels});
  auto parcel = parcels->begin();
  for (const auto& [rank, b] : route.receives) {
    for (int k = 0; k < levels; ++k) {
      for (int j = 0; j < b.ny; ++j) std::copy_n(&(*parcel)(0, j, k), b.nx, &result(b.i, b.j + j, k));
    }
    ++parcel;
  }
  return result;
}

Block widened(const Partition& partition, int rank, int margin) {
  const auto widen = [&](const Cuts& cuts, int& first, int& count) {
    const int reach = cuts.periodic && cuts.parts() > 1 ? margin : 0;
    const int last = std::min(first + count + margin, cuts.cells() + reach);
    first = std::max(first - margin, -reach), count = last - first;
  };
  Block b = partition.block(rank);
  widen(partition.x, b.i, b.nx), widen(partition.y, b.j, b.ny);
  return b;
}

}  // namespace

Array collect_on_root(const Array& own, const Grid& grid, int first, int levels) {
  const Extent whole = grid.whole().extent;
  return collect(
      own, grid,
      [&](int rank) {
        return rank == 0 ? Block{0, 0, whole.nx, whole.ny} : Block();
      },
      first, levels);
}

Block surroundings(const Grid& grid, int margin) {
  const Block own = grid.block();
  if (!grid.is_part()) return own;
  const Block wide = widened(grid.partition(), world::rank(), margin);
  return {wide.i - own.i, wide.j - own.j, wide.nx, wide.ny};
}

Array with_surroundings(const Array& own, const Grid& grid, int margin) {
  if (!grid.is_part()) return own;
  return collect(
      own, grid, [&](int rank) { return widened(grid.partition(), rank, margin); }, 0, own.extent.nz);
}

}  // namespace grapes
