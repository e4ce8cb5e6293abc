// Solves a symmetric tridiagonal system in every column of a grid, reading and writing each cell once:
//
//   d_k x_k + a_k (x_k - x_(k+1)) + a_(k-1) (x_k - x_(k-1)) = s_k,   with d > 0, a >= 0, and a = 0 in the top cell.
//
// What the way up leaves for the way down stays in team scratch, which is why this is a TeamPolicy and no MDRange.
#pragma once

#include "core/fast_math.hpp"
#include "core/launch.hpp"

namespace grapes {

template <class T>
struct TridiagonalRow {
  T d, a, s;
};

/// Elimination with pivots that involve no subtraction, so that d survives in float beside an a that is 1e6 times it.
template <class T>
struct Thomas {
  /// x_k = value + factor x_(k+1)
  struct Reduced {
    T value, factor;
  };

  /// The two carries are what the rows below add to d and to s; they start at 0.
  static GRAPES_INLINE Reduced up(const TridiagonalRow<T>& row, T& carried_d, T& carried_s) {
    const T d = row.d + carried_d, s = row.s + carried_s;
    const T pivot = fast::quotient<T>(1, d + row.a), factor = row.a * pivot;
    carried_d = factor * d, carried_s = factor * s;
    return {pivot * s, factor};
  }

  static GRAPES_INLINE T down(const Reduced& row, T above) { return row.value + row.factor * above; }
};

namespace detail {

using Team = Kokkos::TeamPolicy<Device>::member_type;

/// For a CPU. One thread sweeps a strip up and down while it is in the cache.
template <class T, class Kernel>
struct SweepStrips {
  Kernel kernel;
  Strips strips;
  int nz;

  static constexpr int scratch_level = 1;
  [[nodiscard]] GRAPES_INLINE int scratch_bytes() const { return 2 * nz * strips.width * int{sizeof(T)}; }

  GRAPES_FLATTEN KOKKOS_FUNCTION void operator()(const Team& team) const {
    [[maybe_unused]] const FlushSubnormals flush;
    const Strip strip = strips(team.league_rank() % strips.per_row, team.league_rank() / strips.per_row);
    if (!strips.holds(strip)) return;
    const int j = strip.j, first = strip.first, width = strips.width;
    T* const scratch = static_cast<T*>(team.team_scratch(+scratch_level).get_shmem_aligned(scratch_bytes(), 64));
    alignas(64) T d[Strip::max_width], s[Strip::max_width], x[Strip::max_width];
    strip.each([&](int i) { d[i - first] = s[i - first] = x[i - first] = 0; });
    for (int k = 0; k < nz; ++k) {
      T *const value = scratch + 2 * k * width, *const factor = value + width;
      strip.each([&](int i) {
        const auto reduced = Thomas<T>::up(kernel.row(i, j, k), d[i - first], s[i - first]);
        value[i - first] = reduced.value, factor[i - first] = reduced.factor;
      });
    }
    for (int k = nz - 1; k >= 0; --k) {
      const T *const value = scratch + 2 * k * width, *const factor = value + width;
      strip.each([&](int i) {
        x[i - first] = Thomas<T>::down({value[i - first], factor[i - first]}, x[i - first]);
        kernel.store(i, j, k, x[i - first]);
      });
    }
  }
};

/// For a GPU. All threads of a team load `width` columns into scratch, one thread's lanes solve them there, and all
/// store. No load waits for the recurrence, and even a coarse grid has many threads.
template <class T, class Kernel>
struct SweepTiles {
  static constexpr int batch = 5, scratch_level = 0;
  using Row = TridiagonalRow<T>;

  Kernel kernel;
  Extent cells;
  int width, per_row, batches;
  Zone zone;

  [[nodiscard]] GRAPES_INLINE int scratch_bytes() const { return batches * batch * width * int{sizeof(Row)}; }

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    Row* const rows = static_cast<Row*>(team.team_scratch(+scratch_level).get_shmem_aligned(scratch_bytes(), 16));
    const int j = team.league_rank() / per_row, first = team.league_rank() % per_row * width;
    if (!zone.holds(first, first + width < cells.nx ? first + width : cells.nx, j, cells)) return;
    const auto each_column = [&](const auto& body) {
      Kokkos::parallel_for(Kokkos::ThreadVectorRange(team, width), [&](int lane) {
        if (first + lane < cells.nx) body(first + lane, rows + lane);
      });
    };
    const auto each_batch = [&](const auto& body) {
      Kokkos::parallel_for(Kokkos::TeamThreadRange(team, batches), [&](int n) {
        each_column([&](int i, Row* column) { body(i, n * batch, column + n * batch * width); });
      });
    };

    each_batch([&](int i, int k, Row* row) {
      // Levels beyond the top repeat it, and are cut off from it by its a of 0.
      GRAPES_UNROLL(5)
      for (int n = 0; n < batch; ++n) row[n * width] = kernel.row(i, j, k + n < cells.nz ? k + n : cells.nz - 1);
    });
    team.team_barrier();
    if (team.team_rank() == team.league_rank() % team.team_size())
      each_column([&](int, Row* column) { solve(column); });
    team.team_barrier();
    each_batch([&](int i, int k, const Row* row) {
      if (k + batch <= cells.nz) {  // with no test between them, the loads of a batch go out together
        GRAPES_UNROLL(5)
        for (int n = 0; n < batch; ++n) kernel.store(i, j, k + n, row[n * width].s);
      } else {
        for (int n = 0; k + n < cells.nz; ++n) kernel.store(i, j, k + n, row[n * width].s);
      }
    });
  }

  /// Leaves x in place of s. Scratch is read a batch at a time, ahead of the recurrence.
  GRAPES_INLINE void solve(Row* row) const {
    T d = 0, s = 0, x = 0;
    Row held[batch];
    for (int left = batches; left > 0; --left, row += batch * width) {
      GRAPES_UNROLL(5)
      for (int n = 0; n < batch; ++n) held[n] = row[n * width];
      GRAPES_UNROLL(5)
      for (int n = 0; n < batch; ++n) {
        const auto reduced = Thomas<T>::up(held[n], d, s);
        row[n * width].s = reduced.value, row[n * width].a = reduced.factor;
      }
    }
    for (int left = batches; left > 0; --left) {
      row -= batch * width;
      GRAPES_UNROLL(5)
      for (int n = 0; n < batch; ++n) held[n] = row[n * width];
      GRAPES_UNROLL(5)
      for (int n = batch - 1; n >= 0; --n) row[n * width].s = x = Thomas<T>::down({held[n].s, held[n].a}, x);
    }
  }
};

template <class Sweep>
void launch_teams(const char* label, int teams, int threads, int lanes, const Sweep& sweep) {
  constexpr int for_alignment = 64;
  Kokkos::TeamPolicy<Device, Kokkos::LaunchBounds<2 * block_size, 4>> policy(teams, threads, lanes);
  policy.set_scratch_size(Sweep::scratch_level, Kokkos::PerTeam(sweep.scratch_bytes() + for_alignment));
  Kokkos::parallel_for(label, light_weight(policy), sweep);
}

}  // namespace detail

/// `kernel.row(i, j, k)` gives a TridiagonalRow, and may be called twice for a cell; `kernel.store(i, j, k, x)` takes
/// the solution.
template <class Kernel>
void solve_columns(const Label& label, Extent cells, const Kernel& kernel, Zone zone = {}) {
  using T = decltype(kernel.row(0, 0, 0).d);
  const Launching launching(zone.share(label), cells);
  if constexpr (on_gpu) {
    using Sweep = detail::SweepTiles<T, Kernel>;
    constexpr int most_scratch = 40'000;  // every backend gives a team 48 kB, and keeps some of that for itself
    Sweep sweep{kernel, cells, 32, 0, divide_up(cells.nz, Sweep::batch), zone};
    while (sweep.width > 1 && sweep.scratch_bytes() > most_scratch) sweep.width /= 2;
    sweep.per_row = divide_up(cells.nx, sweep.width);
    const int rounds = divide_up(sweep.batches, 2 * block_size / sweep.width);
    detail::launch_teams(label.name, sweep.per_row * cells.ny, divide_up(sweep.batches, rounds), sweep.width, sweep);
  } else {
    const Strips strips(cells, zone);
    detail::launch_teams(label.name, strips.per_row * cells.ny, 1, 1,
                         detail::SweepStrips<T, Kernel>{kernel, strips, cells.nz});
  }
}

}  // namespace grapes
