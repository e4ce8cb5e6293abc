#include "helmholtz/multigrid.hpp"

namespace grapes::helmholtz {
namespace {

constexpr float omega = 0.8F;

/// x = ω U⁻¹ r
struct FirstSweep {
  Lines lines;
  ConstField<float> r;
  Field<float> x;

  [[nodiscard]] GRAPES_INLINE auto row(int i, int j, int k) const { return lines.row(i, j, k, r(i, j, k)); }
  GRAPES_INLINE void store(int i, int j, int k, float solution) const { x(i, j, k) = omega * solution; }
};

/// The same on the finest level, where r is also formed from the Krylov method's residual.
template <class Real>
struct FinestSweep {
  Lines lines;
  ConstField<Real> residual;
  Real scale;
  Field<float> r, x;

  [[nodiscard]] GRAPES_INLINE auto row(int i, int j, int k) const {
    return lines.row(i, j, k, r(i, j, k) = lines.mass(i, j, k) * static_cast<float>(scale * residual(i, j, k)));
  }
  GRAPES_INLINE void store(int i, int j, int k, float solution) const { x(i, j, k) = omega * solution; }
};

/// result = x + ω (U⁻¹(r + Ox) - x)
struct SecondSweep {
  Lines lines;
  ConstField<float> r, x;
  Field<float> result;

  [[nodiscard]] GRAPES_INLINE auto row(int i, int j, int k) const {
    return lines.row(i, j, k, r(i, j, k) + lines.neighbours(x, i, j, k));
  }
  GRAPES_INLINE void store(int i, int j, int k, float solution) const {
    result(i, j, k) = omega * solution + (1 - omega) * x(i, j, k);
  }
};

/// Sums the residual of the first sweep, (1 - ω) r + Ox, over each coarse cell.
template <int Columns>
struct Restrict {
  Lines fine;
  Merging rows;
  ConstField<float> r, x;
  Field<float> coarse;

  [[nodiscard]] GRAPES_INLINE float sum_rows(int i, int j, int k) const {
    const auto residual = [&](int row) { return (1 - omega) * r(i, row, k) + fine.neighbours(x, i, row, k); };
    const int south = rows.first(j), north = rows.first(j + 1) - 1;
    return residual(south) + static_cast<float>(north - south) * residual(north);
  }

  [[nodiscard]] GRAPES_INLINE float load(int i, int j, int k) const {
    return Columns == 1 ? sum_rows(i, j, k) : sum_rows(2 * i, j, k) + sum_rows(2 * i + 1, j, k);
  }
  GRAPES_INLINE void store(int i, int j, int k, float sum) const { coarse(i, j, k) = sum; }
};

void restrict_residual(const Lines& fine, const Coarsening& map, const ConstField<float>& r, const ConstField<float>& x,
                       const Field<float>& coarse) {
  const Extent cells = coarse.layout().cells;
  if (!map.pairs_in_x) return stream_cells<2>("multigrid::restrict", cells, Restrict<1>{fine, map.y, r, x, coarse});
  const Restrict<2> pairs{fine, map.y, r, x, coarse};
  stream_cells<2>("multigrid::restrict", cells, pairs);
  if (fine.cells.nx % 2 == 1) {
    for_each_cell(
        "multigrid::restrict_odd", {1, cells.ny, cells.nz},
        KOKKOS_LAMBDA(int, int j, int k) { coarse(cells.nx - 1, j, k) += pairs.sum_rows(2 * cells.nx, j, k); });
  }
}

/// Adds the coarse solution to x, interpolated linearly.
struct Prolong {
  Merging columns, rows;
  ConstField<float> coarse;
  Field<float> x;

  /// For fine cell i, which lies between the coarse cells `west` and `west` + 1.
  [[nodiscard]] GRAPES_INLINE float corrected(int i, int j, int k, int west) const {
    const auto between = [](float low, float high, float weight) { return low + weight * (high - low); };
    const auto along_y = [&](int di) {
      return between(coarse.beside(di, west, rows.below(j), k), coarse.beside(di, west, rows.below(j) + 1, k),
                     rows.weight(j));
    };
    return x(i, j, k) + between(along_y(0), along_y(1), columns.weight(i));
  }

  [[nodiscard]] GRAPES_INLINE float load(int i, int j, int k) const { return corrected(i, j, k, columns.below(i)); }
  GRAPES_INLINE void store(int i, int j, int k, float value) const { x(i, j, k) = value; }

  /// The two cells beside coarse face n, when columns merge in pairs: a CPU then needs no gather. The end faces write
  /// into the halo.
  GRAPES_INLINE void operator()(int n, int j, int k) const {
    const float left = corrected(2 * n - 1, j, k, n - 1), right = corrected(2 * n, j, k, n - 1);
    x(2 * n - 1, j, k) = left, x(2 * n, j, k) = right;
  }
};

void prolong(const Coarsening& map, const ConstField<float>& coarse, const Field<float>& x) {
  const Extent cells = x.layout().cells;
  const Prolong kernel{map.x, map.y, coarse, x};
  if (on_gpu || !map.pairs_in_x) return stream_cells<10>("multigrid::prolong", cells, kernel);
  for_each_cell("multigrid::prolong", {map.x.coarse_cells + 1, cells.ny, cells.nz}, kernel);
}

}  // namespace

Multigrid::Multigrid(const Lines& finest) : maps_(plan_coarsening(finest)) {
  for (std::size_t n = 0; n <= maps_.size(); ++n) {
    const Lines lines = n == 0 ? finest : coarsen(levels_.back().lines, maps_[n - 1]);
    const Layout layout = Layout::volume(lines.cells);
    if (n == 0) {
      const auto fields = Field<float>::several<2>("multigrid::finest", layout);
      levels_.push_back({lines, fields[0], fields[1], {}});
    } else {
      const auto fields = Field<float>::several<3>("multigrid::coarse", layout);
      levels_.push_back({lines, fields[0], fields[1], fields[2]});
    }
  }
}

template <class Real>
void Multigrid::apply(const ConstField<Real>& r, Real scale, const Field<float>& z) const {
  const Level& finest = levels_.front();
  solve_columns("multigrid::first_sweep", finest.lines.cells,
                FinestSweep<Real>{finest.lines, r, scale, finest.rhs, finest.smoothed});
  finish(0, z);
}

void Multigrid::finish(std::size_t n, const Field<float>& solution) const {
  const Level& level = levels_[n];
  const Periodic periodic = level.lines.periodic;
  exchange_halo(level.smoothed, periodic);
  if (n < maps_.size()) {
    const Level& coarse = levels_[n + 1];
    restrict_residual(level.lines, maps_[n], level.rhs, level.smoothed, coarse.rhs);
    solve_columns("multigrid::first_sweep", coarse.lines.cells, FirstSweep{coarse.lines, coarse.rhs, coarse.smoothed});
    finish(n + 1, coarse.solution);
    exchange_halo(coarse.solution, periodic);
    prolong(maps_[n], coarse.solution, level.smoothed);
    exchange_halo(level.smoothed, periodic);
  }
  solve_columns("multigrid::second_sweep", level.lines.cells,
                SecondSweep{level.lines, level.rhs, level.smoothed, solution});
}

template void Multigrid::apply(const ConstField<float>&, float, const Field<float>&) const;
template void Multigrid::apply(const ConstField<double>&, double, const Field<float>&) const;

}  // namespace grapes::helmholtz
