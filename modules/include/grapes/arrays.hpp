// How a caller describes its grid and lends its arrays. Like the other public headers, it needs only C++17.
#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <type_traits>

#include "grapes/error.hpp"

namespace Kokkos {
class HostSpace;
}

namespace grapes {

enum class Precision { single, double_ };

/// The meaning of an array's three indices. i runs eastward, j northward and k over the levels.
enum class Order { ijk, ikj };
enum class Levels { from_ground, from_top };

/// In a CPU build the two are the same.
enum class Memory { host, device };

/// The cells that an instance works on, and where they lie in the caller's arrays.
struct Patch {
  int nx = 0, ny = 0, nz = 0;
  Precision precision = Precision::double_;  ///< of the arithmetic
  Order order = Order::ijk;
  Levels levels = Levels::from_ground;
  /// The points that come before the first cell in every array. Any number may follow the last. Neither is touched.
  int halo_x = 0, halo_y = 0, halo_z = 0;
};

/// An array that a call reads: a Kokkos::View of float or double, of rank 3, or of rank 2 at the surface, with any
/// layout. It does not own its data. One without data is left out.
struct ArrayIn {
  const void* data = nullptr;
  Precision precision = Precision::double_;
  Memory memory = Memory::host;
  std::array<std::ptrdiff_t, 3> size{1, 1, 1}, stride{};  ///< in elements

  ArrayIn() = default;

  template <class View, class Real = typename View::non_const_value_type>
  ArrayIn(const View& view)  // NOLINT(*-explicit-*)
      : data(view.data()),
        precision(std::is_same_v<Real, float> ? Precision::single : Precision::double_),
        memory(std::is_same_v<typename View::memory_space, Kokkos::HostSpace> ? Memory::host : Memory::device) {
    constexpr int rank = View::rank;
    static_assert(std::is_same_v<Real, float> || std::is_same_v<Real, double>, "grapes takes float or double");
    static_assert(rank == 2 || rank == 3, "grapes takes Views of rank 2 or 3");
    for (int d = 0; d < rank; ++d) size[d] = view.extent(d), stride[d] = view.stride(d);
  }
};

/// An array that a call writes or updates.
struct ArrayOut : ArrayIn {
  ArrayOut() = default;

  template <class View, class Real = typename View::value_type>
  ArrayOut(const View& view) : ArrayIn(view) {  // NOLINT(*-explicit-*)
    static_assert(!std::is_const_v<Real>, "grapes writes to this View");
  }
};

namespace detail {

struct Instance;
struct Release {
  void operator()(Instance* instance) const noexcept;
};
using Handle = std::unique_ptr<Instance, Release>;

}  // namespace detail
}  // namespace grapes
