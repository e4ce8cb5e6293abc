// Sizes and plain host arrays: the form in which data enters and leaves the program. Needs no Kokkos.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <span>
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

/// Calls `row(j)` for every j below `rows`, on the host threads of this build. Those belong to the main thread: any
/// other works alone. If rows throw, the exception of the first comes through.
void for_each_host_row(int rows, const std::function<void(int)>& row);

/// Calls `run(first, last)` for runs that cover the numbers below `count`, in the same way.
void for_each_host_run(std::size_t count, const std::function<void(std::size_t, std::size_t)>& run);

/// A column's levels lie in different 4 kB pages, so huge pages save a CPU many faults and address translations.
void ask_for_huge_pages(void* data, std::size_t bytes);

/// Leaves new elements unset, so that the threads that fill a vector are the first to touch its pages.
template <class T>
struct UnsetAllocator : std::allocator<T> {
  T* allocate(std::size_t count) {
    T* data = std::allocator<T>::allocate(count);
    ask_for_huge_pages(data, count * sizeof(T));
    return data;
  }
  void construct(T* /*element*/) {}
};

using Values = std::vector<double, UnsetAllocator<double>>;
using Floats = std::vector<float, UnsetAllocator<float>>;

/// Calls `change(value)` on each, in any order.
template <class Vector, class Change>
void for_each_value(Vector& values, const Change& change) {
  for_each_host_run(values.size(), [&](std::size_t first, std::size_t last) {
    for (std::size_t n = first; n < last; ++n) change(values[n]);
  });
}

/// Doubles on the host, dense and in the order of the files: [k][j][i].
struct Array {
  Extent extent;
  Values values;

  Array() = default;
  explicit Array(Extent size, double value = 0) : Array(unset(size)) {
    for_each_value(values, [value](double& element) { element = value; });
  }
  Array(Extent size, Values all) : extent(size), values(std::move(all)) {}

  /// For a caller that will set every value.
  static Array unset(Extent size) { return {size, Values(size.cells())}; }

  [[nodiscard]] std::vector<double> list() const { return {values.begin(), values.end()}; }

  double& operator()(int i, int j, int k = 0) { return values[index(i, j, k)]; }
  double operator()(int i, int j, int k = 0) const { return values[index(i, j, k)]; }

 private:
  [[nodiscard]] std::size_t index(int i, int j, int k) const {
    return (static_cast<std::size_t>(k) * extent.ny + j) * extent.nx + i;
  }
};

inline std::span<const double> row_of(const Array& array, int j, int k) {
  const Extent n = array.extent;
  return std::span(array.values).subspan(k * n.columns() + std::int64_t{j} * n.nx, n.nx);
}

/// The array whose element (i, j, k) is `value(i, j, k)`.
template <class Function>
Array tabulate(Extent extent, const Function& value) {
  Array result = Array::unset(extent);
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
