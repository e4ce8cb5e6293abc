#include "helmholtz/ladder.hpp"

#include "helmholtz/methods.hpp"
#include "helmholtz/staged_passes.hpp"
#include "helmholtz/stored_operator.hpp"

namespace grapes::helmholtz {
namespace {

template <class Real>
struct FusedSystem : Multigrid<FusedCycle> {
  using Z = float;
  Operator<Real> a;

  template <class Launch>
  void product(const Field<float>& z, const Launch& launch) const {
    launch(Product<Operator<Real>, float, Bounded>{a, {z, a.edges.wraps()}}, Zone());
  }
};

/// The three stages of a line solve. The fields have the finest level's size, and serve every level.
struct Rows {
  Field<float> d, a, s;
};

template <class Sweep>
struct FormRows {
  Sweep sweep;
  Rows rows;

  KOKKOS_FUNCTION void operator()(int i, int j, int k) const {
    const TridiagonalRow<float> row = sweep.row(i, j, k);
    rows.d(i, j, k) = row.d, rows.a(i, j, k) = row.a, rows.s(i, j, k) = row.s;
  }
};

/// Leaves x in place of s.
struct SolveRows {
  Rows rows;
  int levels;

  KOKKOS_FUNCTION void operator()(int i, int j) const {
    float d = 0, s = 0, x = 0;
    for (int k = 0; k < levels; ++k) {
      const auto reduced = Thomas<float>::up({rows.d(i, j, k), rows.a(i, j, k), rows.s(i, j, k)}, d, s);
      rows.s(i, j, k) = reduced.value, rows.a(i, j, k) = reduced.factor;
    }
    for (int k = levels - 1; k >= 0; --k)
      rows.s(i, j, k) = x = Thomas<float>::down({rows.s(i, j, k), rows.a(i, j, k)}, x);
  }
};

/// Gives `kernel.store` what `from(i, j, k)` holds.
template <class Kernel, class From>
struct Store {
  Kernel kernel;
  From from;

  KOKKOS_FUNCTION void operator()(int i, int j, int k) const { kernel.store(i, j, k, from(i, j, k)); }
};

struct IntoField {
  Field<float> field;

  GRAPES_INLINE void store(int i, int j, int k, float value) const { field(i, j, k) = value; }
};

/// `direct` and `resident`: a kernel for each stage.
struct StagedCycle : FusedCycle {
  static constexpr std::int64_t small_level = 0;
  Rows rows;

  explicit StagedCycle(const Lines& finest)
      : FusedCycle(finest),
        rows{{"multigrid::d", Layout::volume(finest.cells)},
             {"multigrid::a", Layout::volume(finest.cells)},
             {"multigrid::s", Layout::volume(finest.cells)}} {}

  template <class Sweep>
  void sweep(const Label& fused, const Sweep& kernel, Zone /*all*/ = {}) const {
    const Extent cells = kernel.lines.cells;
    constexpr bool second = std::is_same_v<Sweep, SecondSweep<Bounded>>;
    for_each_point({"multigrid::form_rows", fused.bytes + (second ? 4 : 8)}, cells, FormRows<Sweep>{kernel, rows});
    for_each_column({"multigrid::solve_rows", 32}, cells, SolveRows{rows, cells.nz});
    for_each_point({"multigrid::relax", second ? 16 : 8}, cells, Store<Sweep, ConstField<float>>{kernel, rows.s});
  }

  static constexpr double residual_bytes = 4;
  [[nodiscard]] ConstField<float> residual(const Residual<Bounded>& formula) const {
    for_each_point({"multigrid::residual", TunedCycle::residual_bytes + 4}, formula.lines.cells,
                   Store<IntoField, Residual<Bounded>>{{rows.s}, formula});
    return rows.s;
  }

  template <int Batch, class Kernel>
  void transfer(const Label& label, Extent cells, const Kernel& kernel, Zone /*all*/ = {}) const {
    for_each_point(label, cells, LoadAndStore<Kernel>{kernel});
  }
};

/// A is stored, as it is in GRAPES.
template <class Real>
struct StagedSystem : Multigrid<StagedCycle> {
  using Z = float;

  struct StoredProduct {
    static constexpr std::size_t bytes = StoredRows<Real>::bytes + sizeof(Z);
    StoredRows<Real> rows;
    Bounded z;

    GRAPES_INLINE Real operator()(int i, int j, int k) const { return rows(z, i, j, k); }
  };

  StoredRows<Real> rows;
  Periodic periodic;

  explicit StagedSystem(const Operator<Real>& a) : Multigrid(a.lines()), periodic(a.edges.wraps()) {
    for (int s = 0; s < stencil_points; ++s) {
      if (s != stencil_centre) rows.points[s] = a.coefficient_field(s);
    }
  }

  template <class Launch>
  void product(const Field<float>& z, const Launch& launch) const {
    launch(StoredProduct{rows, {z, periodic}}, Zone());
  }
};

}  // namespace

template <class Real>
std::unique_ptr<Solver<Real>> make_untuned_solver(const Operator<Real>& a, const Options& options) {
  if (is_staged(options.variant)) {
    return std::make_unique<Gcr<Real, multigrid_pairs, StagedSystem<Real>, StagedPasses>>(StagedSystem<Real>(a),
                                                                                          a.cells, false, options);
  }
  return std::make_unique<Gcr<Real, multigrid_pairs, FusedSystem<Real>>>(
      FusedSystem<Real>{Multigrid<FusedCycle>(a.lines()), a}, a.cells, false, options);
}

template std::unique_ptr<Solver<float>> make_untuned_solver(const Operator<float>&, const Options&);
template std::unique_ptr<Solver<double>> make_untuned_solver(const Operator<double>&, const Options&);

}  // namespace grapes::helmholtz
