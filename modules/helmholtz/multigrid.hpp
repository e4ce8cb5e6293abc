// A V-cycle of line Jacobi, always in float. It needs no colours and does not depend on the order of columns.
#pragma once

#include <vector>

#include "helmholtz/cycle_stages.hpp"

namespace grapes::helmholtz {

/// How the stages are launched for speed: halos in place of boundary tests, and no intermediate in memory.
struct TunedCycle {
  explicit TunedCycle(const Lines& /*finest*/) {}

  /// A field whose neighbours may be read.
  [[nodiscard]] static ConstField<float> shared(const Field<float>& field, const Edges& edges) {
    exchange_halo(field, edges);
    return field;
  }

  /// Calls `launch(such a field, zone)` for zones that cover the level, and hides the exchange behind the first.
  template <class Launch>
  static void around(const Field<float>& field, const Edges& edges, const Launch& launch) {
    with_halo(field, edges, [&](Zone zone) { launch(ConstField<float>(field), zone); });
  }

  template <class Sweep>
  void sweep(const Label& label, const Sweep& kernel, Zone zone = {}) const {
    solve_columns(label, kernel.lines.cells, kernel, zone);
  }

  /// The form in which the restriction reads the residual, and its bytes for each fine cell.
  static constexpr double residual_bytes = 8;
  template <class X>
  [[nodiscard]] Residual<X> residual(const Residual<X>& formula) const {
    return formula;
  }

  template <int Batch, class Kernel>
  void transfer(const Label& label, Extent cells, const Kernel& kernel, Zone zone = {}) const {
    stream_cells<Batch, Batch == 2 ? 8 : 10>(label, cells, kernel, zone);
  }

  static constexpr bool prolongs_in_pairs = !on_gpu;

  /// A periodic level with fewer cells is given three launches in place of up to eleven. A closed one has no halos to
  /// fill, and is faster with its restriction as a kernel of its own.
  static constexpr std::int64_t small_level = on_gpu ? 400'000 : 0;
};

/// The same kernels with boundary tests, which need no launches for halos: for small levels, and for the rung `fused`.
struct FusedCycle : TunedCycle {
  using TunedCycle::TunedCycle;
  [[nodiscard]] static Bounded shared(const Field<float>& field, const Edges& edges) { return {field, edges.wraps()}; }
  template <class Launch>
  static void around(const Field<float>& field, const Edges& edges, const Launch& launch) {
    launch(shared(field, edges), Zone());
  }
  static constexpr bool prolongs_in_pairs = false;
  static constexpr std::int64_t small_level = 400'000;
};

/// `Cycle` is one of those, or the staged one in ladder.cpp.
template <class Cycle>
class Multigrid {
 public:
  explicit Multigrid(const Lines& finest) : cycle_(finest), maps_(plan_coarsening(finest)) {
    const auto own = Field<float>::several<2>("multigrid::finest", Layout::volume(finest.cells));
    levels_.push_back({finest, own[0], own[1], {}});
    for (const Coarsening& map : maps_) {
      const Lines lines = map.gathers ? levels_.back().lines.gathered() : coarsen(levels_.back().lines, map);
      const auto fields = Field<float>::several<3>("multigrid::coarse", Layout::volume(lines.cells));
      levels_.push_back({lines, fields[0], fields[1], fields[2]});
    }
  }

  /// z = V(`scale` m r)
  template <class Real>
  void precondition(const Field<Real>& r, double scale, const Field<float>& z) const {
    const Level& finest = levels_.front();
    cycle_.sweep({"multigrid::first_sweep", Lines::bytes + sizeof(Real) + 4},
                 FirstSweep<Weighed<Real>>{finest.lines, {finest.lines, r, static_cast<Real>(scale)}, finest.smoothed});
    finish(0, z);
  }

 private:
  struct Level {
    Lines lines;
    Field<float> passing;             // r on the way down, and the corrected x on the way up
    Field<float> smoothed, solution;  // the finest level's solution is the caller's
  };

  /// The rest of the cycle on level n, once it has been smoothed for the first time.
  void finish(std::size_t n, const Field<float>& solution) const {
    const Level& level = levels_[n];
    const Edges& edges = level.lines.edges;
    if (n < maps_.size() && maps_[n].gathers) {
      gather<float>(level.smoothed, edges, levels_[n + 1].smoothed);
      finish(n + 1, levels_[n + 1].solution);
      return for_each_cell("multigrid::own_part", level.lines.cells,
                           OwnPart{levels_[n + 1].solution, edges.partition(level.lines.cells).own(), solution});
    }
    if constexpr (Cycle::small_level > 0) {
      if (edges.x.wraps + edges.y.wraps > 0 && !edges.shared() && level.lines.cells.cells() < Cycle::small_level) {
        const FusedCycle fewest(level.lines);
        if (n < maps_.size()) restrict_and_sweep(fewest, n);
        return ascend(fewest, n, solution);
      }
    }
    if (n < maps_.size()) {
      restrict_residual(n);
      first_sweep(levels_[n + 1]);
    }
    ascend(cycle_, n, solution);
  }

  void first_sweep(const Level& level) const {
    cycle_.sweep({"multigrid::coarse_first_sweep", Lines::bytes + 8},
                 FirstSweep<ConstField<float>>{level.lines, level.passing, level.smoothed});
  }

  /// Finishes the next level, corrects level n from it, and smooths again.
  template <class Way>
  void ascend(const Way& way, std::size_t n, const Field<float>& solution) const {
    const Level& level = levels_[n];
    if (n < maps_.size()) {
      finish(n + 1, levels_[n + 1].solution);
      prolong(way, n);
    }
    way.around(n < maps_.size() ? level.passing : level.smoothed, level.lines.edges, [&](const auto& x, Zone zone) {
      way.sweep({n == 0 ? "multigrid::second_sweep" : "multigrid::coarse_second_sweep", Lines::bytes + 12},
                SecondSweep<std::decay_t<decltype(x)>>{level.lines, level.smoothed, x, solution}, zone);
    });
  }

  void restrict_and_sweep(const FusedCycle& way, std::size_t n) const {
    const Level &fine = levels_[n], &coarse = levels_[n + 1];
    const Residual<Bounded> residual{fine.lines, way.shared(fine.smoothed, fine.lines.edges)};
    way.sweep({"multigrid::restrict_and_sweep", FusedCycle::residual_bytes * merged(n) + Lines::bytes + 4},
              FirstSweep<Restricted<Residual<Bounded>>>{
                  coarse.lines, {{residual, maps_[n].y, {}}, maps_[n].x}, coarse.smoothed});
  }

  /// The fine cells in a coarse one.
  [[nodiscard]] double merged(std::size_t n) const {
    return static_cast<double>(levels_[n].lines.cells.columns()) /
           static_cast<double>(levels_[n + 1].lines.cells.columns());
  }

  void restrict_residual(std::size_t n) const {
    const Level& fine = levels_[n];
    cycle_.around(fine.smoothed, fine.lines.edges, [&](const auto& x, Zone zone) { restrict_residual(n, x, zone); });
  }

  template <class X>
  void restrict_residual(std::size_t n, const X& x, Zone zone) const {
    const Level &fine = levels_[n], &coarse = levels_[n + 1];
    const Extent cells = coarse.lines.cells;
    const Label label{n == 0 ? "multigrid::restrict" : "multigrid::coarse_restrict",
                      Cycle::residual_bytes * merged(n) + 4};
    const auto residual = cycle_.residual(Residual<X>{fine.lines, x});
    using Fine = std::decay_t<decltype(residual)>;
    if (!maps_[n].pairs_in_x)
      return cycle_.template transfer<2>(label, cells, Restrict<1, Fine>{residual, maps_[n].y, coarse.passing}, zone);
    const Restrict<2, Fine> pairs{residual, maps_[n].y, coarse.passing};
    cycle_.template transfer<2>(label, cells, pairs, zone);
    if (fine.lines.cells.nx % 2 == 1 && zone.is_last())
      for_each_cell("multigrid::restrict_odd", {1, cells.ny, cells.nz}, RestrictOdd<Fine>{pairs});
  }

  template <class Way>
  void prolong(const Way& way, std::size_t n) const {
    const Coarsening& map = maps_[n];
    const Extent cells = levels_[n].lines.cells;
    const Label label{n == 0 ? "multigrid::prolong" : "multigrid::coarse_prolong", 8 + 4 / merged(n)};
    const auto coarse = way.shared(levels_[n + 1].solution, map.edges);
    const Prolong<std::decay_t<decltype(coarse)>> kernel{map.x, map.y, coarse, levels_[n].smoothed, levels_[n].passing};
    if constexpr (Way::prolongs_in_pairs) {
      const Extent faces{map.x.coarse_cells + 1, cells.ny, cells.nz};
      if (map.pairs_in_x) return for_each_cell(label.spread(cells, faces), faces, kernel);
    }
    way.template transfer<5>(label, cells, kernel);
  }

  Cycle cycle_;
  std::vector<Coarsening> maps_;  // from each level but the last
  std::vector<Level> levels_;
};

}  // namespace grapes::helmholtz
