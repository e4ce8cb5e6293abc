// Fields on the device, and the only copies between them and the host.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <type_traits>
#include <vector>

#include "core/array.hpp"
#include "core/backend.hpp"
#include "core/strided.hpp"

namespace grapes {

/// Where the points of a field lie in its allocation.
///
/// The order is (i, k, j), as in GRAPES and WRF: i is contiguous and a west-east slab is one block of memory, which a
/// CPU streams through. Rows are padded to whole cache lines. Centres, faces and interfaces of one grid get the same
/// strides. A field holds fewer than 2^31 values, so that kernels can index it with 32 bits.
struct Layout {
  Extent cells;
  int halo = 0;           ///< i runs from -halo to nx + halo, and j likewise
  int vertical_halo = 0;  ///< 1: k runs from -1 to nz; 0: k is 0
  int stride_k = 0, stride_j = 0;
  int origin = 0;  ///< the offset of point (0, 0, 0)
  int size = 0;

  static Layout volume(Extent cells, int halo = 1);
  static Layout surface(Extent cells, int halo = 1);
};

/// Read-only Views are marked for random access, which lets a GPU load them ahead of a kernel's stores.
template <class T>
using Buffer = Kokkos::View<T*, Device, Kokkos::MemoryTraits<std::is_const_v<T> ? Kokkos::RandomAccess : 0>>;

/// Zeros, first touched by the threads that will use them.
template <class T>
Buffer<T> allocate(const std::string& label, std::size_t size);

/// Memory that modules take turns in. None expects anything of it when its call begins. Copies share it.
template <class T>
class Arena {
 public:
  /// The memory that was lent before, if that is large enough.
  [[nodiscard]] Buffer<T> lend(const std::string& label, std::size_t size) const {
    if (largest_->size() < size) *largest_ = allocate<T>(label, size);
    return Kokkos::subview(*largest_, std::pair(std::size_t{0}, size));
  }

 private:
  std::shared_ptr<Buffer<T>> largest_ = std::make_shared<Buffer<T>>();
};

/// A View of one variable with its halo. Copies share the data.
template <class T>
class Field {
 public:
  Field() = default;

  Field(const std::string& label, const Layout& layout) : layout_(layout) {
    // Large allocations all start at one place in a page, and would compete for the same cache sets.
    const int shift = static_cast<int>(std::hash<std::string>()(label) % 32 * (128 / sizeof(T)));
    layout_.origin += shift;
    layout_.size += shift;
    data_ = allocate<T>(label, layout_.size);
  }

  /// A caller's memory, with point (0, 0, 0) at `first`. It has neither halo nor padding, and strides of any sign.
  Field(T* first, const Layout& layout) : data_(first - layout.origin, layout.size), layout_(layout) {}

  /// N fields in one allocation: on a GPU, each allocation costs as much time as clearing 200 MB. In a shared
  /// `arena`, their halos hold no zeros.
  template <int N>
  static Kokkos::Array<Field, N> several(const std::string& label, const Layout& layout, const Arena<T>& arena = {}) {
    constexpr std::size_t line = 128 / sizeof(T), page = 32 * line;
    const std::size_t each = (layout.size / page + 1) * page + 3 * line;  // in different cache sets, as above
    const Buffer<T> all = arena.lend(label, N * each);
    Kokkos::Array<Field, N> fields;
    for (int n = 0; n < N; ++n) {
      fields[n].data_ = Kokkos::subview(all, std::pair(n * each, n * each + layout.size));
      fields[n].layout_ = layout;
    }
    return fields;
  }

  /// The read-only form of a field.
  template <class U, class = std::enable_if_t<std::is_same_v<T, const U>>>
  Field(const Field<U>& other) : data_(other.view()), layout_(other.layout()) {}  // NOLINT(*-explicit-*)

  GRAPES_INLINE decltype(auto) operator()(int i, int j, int k) const { return data_(offset(i, j, k)); }
  /// Point (i + di, j, k). With a constant di, the points of a row share one address register.
  [[nodiscard]] GRAPES_INLINE T beside(int di, int i, int j, int k) const {
    return data_(std::int64_t{offset(i, j, k)} + di);
  }
  GRAPES_INLINE decltype(auto) operator()(int i, int j) const { return data_(offset(i, j, 0)); }
  [[nodiscard]] GRAPES_INLINE T* address(int i, int j, int k = 0) const { return data_.data() + offset(i, j, k); }

  /// False for a field that was never allocated, which stands for an optional argument left out.
  [[nodiscard]] GRAPES_INLINE bool present() const { return data_.data() != nullptr; }
  [[nodiscard]] GRAPES_INLINE const Layout& layout() const { return layout_; }
  [[nodiscard]] const Buffer<T>& view() const { return data_; }

 private:
  [[nodiscard]] GRAPES_INLINE int offset(int i, int j, int k) const {
    return layout_.origin + j * layout_.stride_j + k * layout_.stride_k + i;
  }

  Buffer<T> data_;
  Layout layout_;
};

template <class T>
using ConstField = Field<const T>;

/// A copy of the points from (i + West, j + South) to (i + East, j + North) on one level, indexed by their offsets.
template <class T, int West, int East, int South, int North>
class Window {
 public:
  template <class Source>
  GRAPES_INLINE Window(const Source& field, int i, int j, int k) {
    GRAPES_UNROLL(3)
    for (int dj = South; dj <= North; ++dj) {
      GRAPES_UNROLL(3)
      for (int di = West; di <= East; ++di) values_[dj - South][di - West] = field.beside(di, i, j + dj, k);
    }
  }

  GRAPES_INLINE T operator()(int di, int dj) const { return values_[dj - South][di - West]; }

 private:
  T values_[North - South + 1][East - West + 1];
};

/// A copy of `values` on the device.
template <class T>
Buffer<T> to_device(const std::string& label, const std::vector<T>& values) {
  Buffer<T> result(Kokkos::view_alloc(Kokkos::WithoutInitializing, label), values.size());
  Kokkos::deep_copy(result, Kokkos::View<const T*, Kokkos::HostSpace>(values.data(), values.size()));
  return result;
}

/// Read-only values along one direction, with an index that starts at -1.
template <class T>
class Line {
 public:
  Line() = default;

  /// Holds `value(n)`, rounded to T, for n from -1 to `last`.
  template <class Function>
  Line(const std::string& label, int last, const Function& value) {
    std::vector<T> values;
    for (int n = -1; n <= last; ++n) values.push_back(static_cast<T>(value(n)));
    data_ = to_device(label, values);
  }

  GRAPES_INLINE T operator()(int n) const { return data_(n + 1); }

 private:
  Buffer<const T> data_;
};

/// Throws InputError unless the caller's field `name` is allocated for `cells`, with at least that halo.
void require_extent(const char* name, const Layout& layout, Extent cells, int halo = 0);

/// The points of `field` from (0, 0, 0) to `extent`.
template <class T>
Strided points_of(const Field<T>& field, Extent extent) {
  using Real = std::remove_const_t<T>;
  const Layout& layout = field.layout();
  return {const_cast<Real*>(field.address(0, 0)), precision_of<Real>, 1, layout.stride_j, layout.stride_k, extent};
}

/// Rounds `values` into the points of `field` from (0, 0, 0) on. Its other points may become 0.
template <class T>
void upload(const Array& values, const Field<T>& field);

/// A copy of the points from (0, 0, 0) to `extent`.
template <class T>
Array download(const Field<T>& field, Extent extent);

/// The cells of `field`.
template <class T>
Array download(const Field<T>& field) {
  return download(field, field.layout().cells);
}

/// The least and the greatest of the points from (0, 0, 0) on.
template <class T>
std::array<double, 2> extremes(const Field<T>& field, Extent points);

/// A new field that holds `values`.
template <class T>
Field<T> make_field(const std::string& label, const Layout& layout, const Array& values) {
  Field<T> field(label, layout);
  upload(values, field);
  return field;
}

/// Copies between two fields on the device that were made from one Layout, halos included.
template <class T>
void copy(const Field<T>& from, const Field<T>& to);

}  // namespace grapes
