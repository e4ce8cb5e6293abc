// How kernels are launched: their policies, tiles and loop orders.
#pragma once

#include <algorithm>
#include <cstdint>

#include "core/backend.hpp"
#include "core/label.hpp"

namespace grapes {

constexpr int divide_up(std::int64_t a, std::int64_t b) { return static_cast<int>((a + b - 1) / b); }

/// Threads in a GPU block.
inline constexpr int block_size = 128;

/// Passes the functor as a kernel argument. Otherwise one over 512 bytes goes through constant memory, and each launch
/// waits for the one before.
template <class Policy>
auto light_weight(const Policy& policy) {
  return Kokkos::Experimental::require(policy, Kokkos::Experimental::WorkItemProperty::HintLightWeight);
}

/// How many blocks of a wide stencil share a multiprocessor: more would spill registers.
template <class Real>
inline constexpr int stencil_blocks = sizeof(Real) == 4 ? 4 : 2;

/// Runs `kernel(a, b, c)` over a box, with `a` fastest. On a GPU a block is `width` by 128/`width` threads, and the
/// compiler keeps registers low enough for `Blocks` of them to share a multiprocessor.
template <int Blocks = 8, class Kernel>
void launch(const Label& label, Extent box, const Kernel& kernel, int width = block_size) {
  using Order = Kokkos::Rank<3, Kokkos::Iterate::Left, Kokkos::Iterate::Left>;
  using Policy = Kokkos::MDRangePolicy<Device, Order, Kokkos::IndexType<int>, Kokkos::LaunchBounds<block_size, Blocks>>;
  const Policy policy({0, 0, 0}, {box.nx, box.ny, box.nz}, {on_gpu ? width : 1, on_gpu ? block_size / width : 1, 1});
  const Launching launching(label, box);
  Kokkos::parallel_for(label.name, light_weight(policy), kernel);
}

/// Runs `kernel(task, worker)` on a CPU for tasks of uneven cost. Threads that run at one time have different
/// `worker` numbers, all below `workers()`, with which they find their scratch.
template <class Kernel>
void for_each_task(const Label& label, int tasks, int chunk, const Kernel& kernel) {
  const Kokkos::Experimental::UniqueToken<Host> token;
  const auto run = [&](int task) GRAPES_FLATTEN {
    [[maybe_unused]] const FlushSubnormals flush;
    const int worker = token.acquire();
    kernel(task, worker);
    token.release(worker);
  };
  using Policy = Kokkos::RangePolicy<Host, Kokkos::Schedule<Kokkos::Dynamic>>;
  const Launching launching(label, {tasks, 1, 1});
  Kokkos::parallel_for(label.name, Policy(0, tasks, Kokkos::ChunkSize(chunk)), run);
}

inline int workers() { return Kokkos::Experimental::UniqueToken<Host>().size(); }

/// The columns `first` <= i < `last` of row j that one thread owns: a single one on a GPU, and a long run on a CPU,
/// where the loop over it is innermost and becomes vector instructions.
struct Strip {
  static constexpr int max_width = on_gpu ? 1 : 1024;
  int first, last, j;
  int number;  ///< counts the strips of a launch from 0

  /// Calls `body(i)` for each column. The calls must not depend on each other.
  template <class Body>
  GRAPES_INLINE void each(const Body& body) const {
#if GRAPES_GPU
    body(first);
#else
    GRAPES_INDEPENDENT_ITERATIONS
    for (int i = first; i < last; ++i) body(i);
#endif
  }

  /// The sum of `term(i)` over the columns.
  template <class Term>
  [[nodiscard]] GRAPES_INLINE double sum(const Term& term) const {
#if GRAPES_GPU
    return term(first);
#else
    double total = 0;
#pragma omp simd reduction(+ : total)
    for (int i = first; i < last; ++i) total += term(i);
    return total;
#endif
  }

  /// A function of i that gives `value(i)`. A GPU thread evaluates it once, and not again at every level.
  template <class Value>
  [[nodiscard]] GRAPES_INLINE auto hold(const Value& value) const {
#if GRAPES_GPU
    return [held = value(first)](int) { return held; };
#else
    return value;
#endif
  }

  /// A stencil over three levels. For k from 0 to `levels` - 1 it calls `use(i, k, load(i, k), below, here, above)`,
  /// where each of the three is `digest(i, level, fetch(i, level))`.
  ///
  /// A GPU thread digests a level once and keeps it in registers. It calls `fetch` and `load` a level ahead of their
  /// use, because the bytes in flight set its speed. A CPU does all three levels afresh from its cache, and the
  /// compiler drops the parts that are not used.
  template <class Fetch, class Digest, class Load, class Use>
  GRAPES_INLINE void slide(int levels, const Fetch& fetch, const Digest& digest, const Load& load,
                           const Use& use) const {
    const auto level = [&](int i, int k) { return digest(i, k, fetch(i, k)); };
    if constexpr (on_gpu) {
      auto below = level(first, -1), here = level(first, 0);
      auto next_fetched = fetch(first, 1);
      auto next_loaded = load(first, 0);
      GRAPES_UNROLL(1)
      for (int k = 0; k < levels; ++k) {
        const auto fetched = next_fetched;
        const auto loaded = next_loaded;
        const int ahead = k + 1 < levels ? k + 1 : k;
        next_fetched = fetch(first, ahead + 1), next_loaded = load(first, ahead);
        const auto above = digest(first, k + 1, fetched);
        use(first, k, loaded, below, here, above);
        below = here, here = above;
      }
    } else {
      for (int k = 0; k < levels; ++k) {
        each([&](int i) { use(i, k, load(i, k), level(i, k - 1), level(i, k), level(i, k + 1)); });
      }
    }
  }

  /// The same for a kernel that keeps nothing from level to level: `use(i, k, load(i, k))`.
  template <class Load, class Use>
  GRAPES_INLINE void ascend(int levels, const Load& load, const Use& use) const {
    const auto nothing = [](auto...) { return 0; };
    slide(levels, nothing, nothing, load, [&](int i, int k, const auto& loaded, int, int, int) { use(i, k, loaded); });
  }
};

/// Some of the columns of a launch: the border, which is so many columns deep on each side, or all but the border. A
/// strip that touches it belongs to it.
struct Zone {
  int west = 0, east = 0, south = 0, north = 0;
  bool border = false;

  [[nodiscard]] GRAPES_INLINE bool holds(int first, int last, int j, Extent all) const {
    return border == (first < west || last > all.nx - east || j < south || j >= all.ny - north);
  }

  /// Whether no border is still to come.
  [[nodiscard]] bool is_last() const { return border || west + east + south + north == 0; }

  /// The interior counts all the bytes.
  [[nodiscard]] Label share(const Label& label) const { return border ? Label(label.name) : label; }
};

/// How the rows of a grid are cut into strips.
struct Strips {
  int nx, ny, width, per_row;
  Zone zone;

  explicit Strips(Extent extent, Zone only = {}) : nx(extent.nx), ny(extent.ny), zone(only) {
    const int widest =
        std::min(extent.ny < 16 ? 64 : Strip::max_width, +Strip::max_width);  // thin grids need threads too
    const int line = std::min(widest, 16);
    width = divide_up(divide_up(nx, divide_up(nx, widest)), line) * line;
    per_row = divide_up(nx, width);
  }

  [[nodiscard]] GRAPES_INLINE bool holds(const Strip& strip) const {
    return zone.holds(strip.first, strip.last, strip.j, {nx, ny});
  }

  GRAPES_INLINE Strip operator()(int n, int j) const {
    if constexpr (on_gpu) return {n, n + 1, j, j * per_row + n};
    return {n * width, (n + 1) * width < nx ? (n + 1) * width : nx, j, j * per_row + n};
  }
};

namespace detail {

template <class Kernel>
struct OverStrips {
  Kernel kernel;
  Strips strips;

  GRAPES_FLATTEN KOKKOS_FUNCTION void operator()(int n, int j, int /*unused*/) const {
    [[maybe_unused]] const FlushSubnormals flush;
    if (const Strip strip = strips(n, j); strips.holds(strip)) kernel(strip);
  }
};

template <int Width, class Kernel>
struct OverCells {
  Kernel kernel;
  Strips strips;
  int nz, run;  // a thread takes `run` levels

  GRAPES_FLATTEN KOKKOS_FUNCTION void operator()(int n, int j, int part) const {
    [[maybe_unused]] const FlushSubnormals flush;
    const int end = (part + 1) * run < nz ? (part + 1) * run : nz;
    const Strip strip = strips(n, j);
    for (int k = part * run; k < end; ++k) {
      if constexpr (Width == 1) {
        strip.each([&](int i) { kernel(i, j, k); });
      } else {
        for (int i = strip.first; i < strip.last; i += Width) kernel(i, j, k);
      }
    }
  }
};

template <int Batch, class Kernel>
struct OverBatches {
  Kernel kernel;
  Strips strips;
  int nz;

  GRAPES_FLATTEN KOKKOS_FUNCTION void operator()(int i, int j, int part) const {
    if (!strips.holds(strips(i, j))) return;
    if constexpr (on_gpu) {
      decltype(kernel.load(0, 0, 0)) loaded[Batch];
      const int first = part * Batch;
      GRAPES_UNROLL(10)
      for (int n = 0; n < Batch; ++n) loaded[n] = kernel.load(i, j, first + n < nz ? first + n : nz - 1);
      GRAPES_UNROLL(10)
      for (int n = 0; n < Batch; ++n) {
        if (first + n < nz) kernel.store(i, j, first + n, loaded[n]);
      }
    } else {
      [[maybe_unused]] const FlushSubnormals flush;
      for (int k = 0; k < nz; ++k) strips(i, j).each([&](int n) { kernel.store(n, j, k, kernel.load(n, j, k)); });
    }
  }
};

/// Blocks of 32 by 4 columns share their north-south neighbours in the cache, and waste little at the end of a row.
inline int block_width(Extent extent) { return extent.ny >= 4 ? 32 : block_size; }

}  // namespace detail

/// Runs `kernel(strip)` over the columns of `extent`.
template <int Blocks = 8, class Kernel>
void for_each_strip(const Label& label, Extent extent, const Kernel& kernel, Zone zone = {}) {
  const Strips strips(extent, zone);
  const Extent box{strips.per_row, extent.ny, 1};
  launch<Blocks>(zone.share(label).spread(extent, box), box, detail::OverStrips<Kernel>{kernel, strips},
                 detail::block_width(extent));
}

/// Runs `kernel(i, j, k)` over `extent`. The calls must not depend on each other. A kernel that works on packs is
/// called for every `Width`-th i.
template <int Blocks = 8, int Width = 1, class Kernel>
void for_each_cell(const Label& label, Extent extent, const Kernel& kernel) {
  constexpr std::int64_t threads_to_fill_a_gpu = 1'000'000;
  const int parts = on_gpu ? std::min(divide_up(threads_to_fill_a_gpu, extent.columns()), extent.nz) : 1;
  const int run = divide_up(extent.nz, parts);
  const Strips strips(extent);
  const Extent box{strips.per_row, extent.ny, divide_up(extent.nz, run)};
  launch<Blocks>(label.spread(extent, box), box, detail::OverCells<Width, Kernel>{kernel, strips, extent.nz, run},
                 detail::block_width(extent));
}

/// Runs `kernel.store(i, j, k, kernel.load(i, j, k))` over `extent`. A GPU thread loads `Batch` levels before it stores
/// any: a kernel that reads only a few values for each cell needs that to keep the memory busy.
template <int Batch = 5, int Blocks = 8, class Kernel>
void stream_cells(const Label& label, Extent extent, const Kernel& kernel, Zone zone = {}) {
  const Strips strips(extent, zone);
  const Extent box{strips.per_row, extent.ny, on_gpu ? divide_up(extent.nz, Batch) : 1};
  launch<Blocks>(zone.share(label).spread(extent, box), box,
                 detail::OverBatches<Batch, Kernel>{kernel, strips, extent.nz}, detail::block_width(extent));
}

}  // namespace grapes
