// Sizes and plain host arrays: the form in which data enters and leaves the program. Needs no Kokkos.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <utility>
#include <vector>

namespace grapes {

/// A number of points from west to east, from south to north and from the ground up.
struct Extent {
  int nx = 0, ny = 0, nz = 0;

  [[nodiscard]] constexpr std::int64_t columns() const { return std::int64_t{nx} * ny; }
  [[nodiscard]] constexpr std::int64_t cells() const { return columns() * nz; }
  [[nodiscard]] constexpr Extent x_faces() const { return {nx + 1, ny, nz}; }
  [[nodiscard]] constexpr Extent y_faces() const { return {nx, ny + 1, nz}; }
  [[nodiscard]] constexpr Extent interfaces() const { return {nx, ny, nz + 1}; }
  [[nodiscard]] constexpr Extent surface() const { return {nx, ny, 1}; }
  friend constexpr bool operator==(const Extent&, const Extent&) = default;
};

/// `nx` by `ny` columns from (i, j).
struct Block {
  int i = 0, j = 0, nx = 0, ny = 0;
};

/// The rows `first` <= j < `last`; by default, all.
struct Rows {
  int first = 0, last = std::numeric_limits<int>::max();

  [[nodiscard]] constexpr Rows within(int ny) const { return {std::clamp(first, 0, ny), std::clamp(last, 0, ny)}; }
};

/// Doubles on the host, dense and in the order of the files: [k][j][i].
struct Array {
  Extent extent;
  std::vector<double> values;

  Array() = default;
  explicit Array(Extent size, double value = 0) : extent(size), values(size.cells(), value) {}
  Array(Extent size, std::vector<double> all) : extent(size), values(std::move(all)) {}

  double& operator()(int i, int j, int k = 0) { return values[index(i, j, k)]; }
  double operator()(int i, int j, int k = 0) const { return values[index(i, j, k)]; }

 private:
  [[nodiscard]] std::size_t index(int i, int j, int k) const {
    return (static_cast<std::size_t>(k) * extent.ny + j) * extent.nx + i;
  }
};

/// Calls `row(j)` for every j below `rows`, on the host threads of this build. Those belong to the main thread: any
/// other works alone. `row` must not throw.
void for_each_host_row(int rows, const std::function<void(int)>& row);

/// The array whose element (i, j, k) is `value(i, j, k)`.
template <class Function>
Array tabulate(Extent extent, const Function& value) {
  Array result(extent);
  for_each_host_row(extent.ny, [&](int j) {
    for (int k = 0; k < extent.nz; ++k) {
      for (int i = 0; i < extent.nx; ++i) result(i, j, k) = value(i, j, k);
    }
  });
  return result;
}

/// Some columns of an array, on `levels` levels from `first`.
inline Array crop(const Array& array, Block block, int first, int levels) {
  return tabulate({block.nx, block.ny, levels},
                  [&](int i, int j, int k) { return array(block.i + i, block.j + j, first + k); });
}

inline Array crop(const Array& array, Block block) { return crop(array, block, 0, array.extent.nz); }

}  // namespace grapes
