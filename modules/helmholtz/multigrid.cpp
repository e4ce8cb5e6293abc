#include "helmholtz/multigrid.hpp"

namespace grapes::helmholtz {
namespace {

constexpr float omega = 0.8F;

/// x = ω U⁻¹ r on the finest level, where r is also formed.
template <class Real>
void smooth_finest(const Lines<float>& lines, const ConstField<float>& mass, const ConstField<Real>& r, Real scale,
                   const Field<float>& rhs, const Field<float>& x) {
  for_each_strip(
      "multigrid::first_sweep_finest", lines.cells, KOKKOS_LAMBDA(const Strip& strip) {
        const int j = strip.j;
        lines.solve(
            strip, [&](int i, int k) { return mass(i, j, k) * static_cast<float>(scale * r(i, j, k)); },
            [&](int i, int k, float value) { rhs(i, j, k) = value; }, omega, Nothing(), x);
      });
}

/// x = ω U⁻¹ r
void smooth_from_zero(const Lines<float>& lines, const ConstField<float>& r, const Field<float>& x) {
  for_each_strip(
      "multigrid::first_sweep", lines.cells, KOKKOS_LAMBDA(const Strip& strip) {
        lines.solve(
            strip, [&](int i, int k) { return r(i, strip.j, k); }, Nothing(), omega, Nothing(), x);
      });
}

/// result = x + ω (U⁻¹(r + Ox) - x)
void smooth_again(const Lines<float>& lines, const ConstField<float>& r, const ConstField<float>& x,
                  const Field<float>& result) {
  for_each_strip(
      "multigrid::second_sweep", lines.cells, KOKKOS_LAMBDA(const Strip& strip) {
        const int j = strip.j;
        lines.solve(
            strip, [&](int i, int k) { return r(i, j, k) + lines.neighbours(x, i, j, k); }, Nothing(), omega,
            [&](int i, int k) { return (1 - omega) * x(i, j, k); }, result);
      });
}

/// Sums the residual of the first sweep, (1 - ω) r + Ox, over each coarse cell.
template <int Columns>
struct Restrict {
  Lines<float> fine;
  Merging rows;
  ConstField<float> r, x;
  Field<float> coarse;

  [[nodiscard]] GRAPES_INLINE float sum_rows(int i, int j, int k) const {
    const auto residual = [&](int row) { return (1 - omega) * r(i, row, k) + fine.neighbours(x, i, row, k); };
    const int south = rows.first(j), north = rows.first(j + 1) - 1;
    return residual(south) + static_cast<float>(north - south) * residual(north);
  }

  GRAPES_INLINE void operator()(int i, int j, int k) const {
    coarse(i, j, k) = Columns == 1 ? sum_rows(i, j, k) : sum_rows(2 * i, j, k) + sum_rows(2 * i + 1, j, k);
  }
};

void restrict_residual(const Lines<float>& fine, const Coarsening& map, const ConstField<float>& r,
                       const ConstField<float>& x, const Field<float>& coarse) {
  const Extent cells = coarse.layout().cells;
  if (!map.pairs_in_x) return for_each_cell("multigrid::restrict", cells, Restrict<1>{fine, map.y, r, x, coarse});
  const Restrict<2> pairs{fine, map.y, r, x, coarse};
  for_each_cell("multigrid::restrict", cells, pairs);
  if (fine.cells.nx % 2 == 1) {
    for_each_cell(
        "multigrid::restrict_odd", {1, cells.ny, cells.nz},
        KOKKOS_LAMBDA(int, int j, int k) { coarse(cells.nx - 1, j, k) += pairs.sum_rows(2 * cells.nx, j, k); });
  }
}

/// Adds the coarse solution to x, interpolated linearly.
template <int Columns>
struct Prolong {
  Merging columns, rows;
  ConstField<float> coarse;
  Field<float> x;

  /// With pairs, n is a coarse face, and the fine cells on either side of it are set. The end faces write into the
  /// halo.
  GRAPES_INLINE void operator()(int n, int j, int k) const {
    const auto along_y = [&](int i) {
      const float south = coarse(i, rows.below(j), k);
      return south + rows.weight(j) * (coarse(i, rows.below(j) + 1, k) - south);
    };
    if constexpr (Columns == 1) {
      x(n, j, k) += along_y(n);
    } else {
      const float west = along_y(n - 1), change = along_y(n) - west;
      const float left = x(2 * n - 1, j, k), right = x(2 * n, j, k);
      x(2 * n - 1, j, k) = left + (west + columns.weight(2 * n - 1) * change);
      x(2 * n, j, k) = right + (west + columns.weight(2 * n) * change);
    }
  }
};

void prolong(const Coarsening& map, const ConstField<float>& coarse, const Field<float>& x) {
  const Extent cells = x.layout().cells;
  if (!map.pairs_in_x) return for_each_cell("multigrid::prolong", cells, Prolong<1>{map.x, map.y, coarse, x});
  for_each_cell("multigrid::prolong", {map.x.coarse_cells + 1, cells.ny, cells.nz},
                Prolong<2>{map.x, map.y, coarse, x});
}

}  // namespace

Multigrid::Multigrid(const Conductances<float>& finest, Periodic periodic) : periodic_(periodic), mass_(finest.mass) {
  Widths widths{std::vector(finest.cells.nx, 1), std::vector(finest.cells.ny, 1)};
  for (std::optional<Conductances<float>> next = finest; next;) {
    const Conductances<float> level = *next;
    const Layout layout = Layout::volume(level.cells);
    const std::optional<Coarsening> coarsening = choose_coarsening(level, widths, periodic);
    next.reset();
    if (coarsening) {
      next = coarsen(level, *coarsening, periodic);
      widths = coarsening->widths;
    }
    const Field<float> solution = levels_.empty() ? Field<float>() : Field<float>("multigrid::solution", layout);
    levels_.push_back(
        {factorise(level), {"multigrid::rhs", layout}, {"multigrid::smoothed", layout}, solution, coarsening});
  }
}

template <class Real>
void Multigrid::apply(const ConstField<Real>& r, Real scale, const Field<float>& z) const {
  const Level& finest = levels_.front();
  smooth_finest(finest.lines, mass_, r, scale, finest.rhs, finest.smoothed);
  finish(0, z);
}

void Multigrid::finish(std::size_t n, const Field<float>& solution) const {
  const Level& level = levels_[n];
  exchange_halo(level.smoothed, periodic_);
  if (level.coarsening) {
    const Level& coarse = levels_[n + 1];
    restrict_residual(level.lines, *level.coarsening, level.rhs, level.smoothed, coarse.rhs);
    smooth_from_zero(coarse.lines, coarse.rhs, coarse.smoothed);
    finish(n + 1, coarse.solution);
    exchange_halo(coarse.solution, periodic_);
    prolong(*level.coarsening, coarse.solution, level.smoothed);
    exchange_halo(level.smoothed, periodic_);
  }
  smooth_again(level.lines, level.rhs, level.smoothed, solution);
}

template void Multigrid::apply(const ConstField<float>&, float, const Field<float>&) const;
template void Multigrid::apply(const ConstField<double>&, double, const Field<float>&) const;

}  // namespace grapes::helmholtz
