// GRAPES's own method: GCR with ILU(0), on Kokkos Kernels' sparse product and triangular solves.
// The matrix is in double in both precisions: in float its diagonal would lose the part that carries the mean pressure.
#include <KokkosKernels_Handle.hpp>
#include <KokkosSparse_CrsMatrix.hpp>
#include <KokkosSparse_spmv.hpp>
#include <KokkosSparse_sptrsv.hpp>

#include "helmholtz/gcr.hpp"
#include "helmholtz/sparse_matrix.hpp"
#include "helmholtz/stencil.hpp"

namespace grapes::helmholtz {
namespace {

#if defined(KOKKOSKERNELS_VERSION) && KOKKOSKERNELS_VERSION >= 40600
namespace triangular = KokkosSparse;
#else
namespace triangular = KokkosSparse::Experimental;
#endif
using KokkosSparse::Experimental::SPTRSVAlgorithm;

using Memory = Device::memory_space;
using Matrix = KokkosSparse::CrsMatrix<double, int, Kokkos::Device<Device, Memory>, void, int>;
using Vector = Kokkos::View<double*, Kokkos::Device<Device, Memory>>;

Matrix on_device(const std::string& label, const SparseMatrix& m) {
  const int rows = static_cast<int>(m.row_start.size()) - 1;
  return {label,
          rows,
          rows,
          static_cast<int>(m.value.size()),
          to_device(label, m.value),
          to_device(label, m.row_start),
          to_device(label, m.column)};
}

class Triangle {
 public:
  Triangle(const std::string& label, const SparseMatrix& factor, bool lower) : matrix_(on_device(label, factor)) {
#if defined(KOKKOSKERNELS_ENABLE_TPL_CUSPARSE) && GRAPES_GPU
    constexpr SPTRSVAlgorithm algorithm = SPTRSVAlgorithm::SPTRSV_CUSPARSE;
#else
    constexpr SPTRSVAlgorithm algorithm = on_gpu ? SPTRSVAlgorithm::SEQLVLSCHD_TP1 : SPTRSVAlgorithm::SEQLVLSCHD_RP;
#endif
    handle_.create_sptrsv_handle(algorithm, matrix_.numRows(), lower);
    triangular::sptrsv_symbolic(&handle_, matrix_.graph.row_map, matrix_.graph.entries, matrix_.values);
  }

  void solve(const Vector& b, const Vector& x) {
    Kokkos::deep_copy(Device(), x, 0.0);  // Kokkos Kernels 4.7 adds to what x holds
    triangular::sptrsv_solve(&handle_, matrix_.graph.row_map, matrix_.graph.entries, matrix_.values, b, x);
  }

 private:
  Matrix matrix_;
  KokkosKernels::Experimental::KokkosKernelsHandle<int, int, double, Device, Memory, Memory> handle_;
};

/// A Vector, indexed by cell.
template <class Real>
struct Packed {
  static constexpr std::size_t bytes = sizeof(double);
  Vector values;
  Extent cells;

  [[nodiscard]] GRAPES_INLINE double& at(int i, int j, int k) const {
    return values((k * cells.ny + j) * cells.nx + i);
  }
  GRAPES_INLINE Real operator()(int i, int j, int k) const { return static_cast<Real>(at(i, j, k)); }

  template <class Load, class Store>
  GRAPES_INLINE void operator()(const Strip& strip, const Load& load, const Store& store) const {
    for (int k = 0; k < cells.nz; ++k) strip.each([&](int i) { store(i, k, load(i, k), (*this)(i, strip.j, k)); });
  }
};

template <class Real>
void pack(const ConstField<Real>& from, double scale, const Packed<Real>& to) {
  for_each_cell(
      "ilu::pack", to.cells,
      KOKKOS_LAMBDA(int i, int j, int k) { to.at(i, j, k) = scale * static_cast<double>(from(i, j, k)); });
}

/// Also rounds `from`, so that the product is that of the direction as it is stored.
template <class Real>
void unpack(const Packed<Real>& from, const Field<Real>& to) {
  for_each_cell(
      "ilu::unpack", from.cells,
      KOKKOS_LAMBDA(int i, int j, int k) { from.at(i, j, k) = to(i, j, k) = from(i, j, k); });
}

template <class Real>
class IluSystem {
 public:
  using Z = Real;

  IluSystem(const std::function<Array(int)>& point, Extent cells, Periodic periodic)
      : direction_{Vector("ilu::direction", cells.cells()), cells}, work_{Vector("ilu::work", cells.cells()), cells} {
    std::vector<Array> coefficients(stencil_points);
    for (int s = 0; s < stencil_points; ++s) coefficients[s] = point(s);
    SparseMatrix rows = assemble_rows(coefficients, periodic, true);
    matrix_ = on_device("ilu::matrix", rows);
    if (periodic.x || periodic.y) rows = assemble_rows(coefficients, periodic, false);
    coefficients.clear();
    const Factors factors = factorise_incompletely(std::move(rows));
    lower_ = std::make_unique<Triangle>("ilu::lower", factors.lower, true);
    upper_ = std::make_unique<Triangle>("ilu::upper", factors.upper, false);
  }

  void precondition(const Field<Real>& r, double scale, const Field<Real>& z) {
    pack<Real>(r, scale, direction_);
    lower_->solve(direction_.values, work_.values);
    upper_->solve(work_.values, direction_.values);
    unpack(direction_, z);
  }

  /// For the direction that `precondition` has just made.
  template <class Launch>
  void product(const Field<Real>& /*z*/, const Launch& launch) {
    KokkosSparse::spmv("N", 1.0, matrix_, direction_.values, 0.0, work_.values);
    launch(work_, Zone());
  }

 private:
  Matrix matrix_;
  std::unique_ptr<Triangle> lower_, upper_;
  Packed<Real> direction_, work_;
};

}  // namespace

template <class Real>
std::unique_ptr<Solver<Real>> make_ilu_solver(const std::function<Array(int)>& coefficients, Extent cells,
                                              Periodic periodic, const Options& options) {
  constexpr int most_cells = std::numeric_limits<int>::max() / stencil_points;
  if (cells.cells() > most_cells) {
    throw InputError(fmt::format("gcr-ilu takes at most {} cells, not {}", most_cells, cells.cells()));
  }
  return std::make_unique<Gcr<Real, 10, IluSystem<Real>>>(IluSystem<Real>(coefficients, cells, periodic), cells, false,
                                                          options);
}

template std::unique_ptr<Solver<float>> make_ilu_solver(const std::function<Array(int)>&, Extent, Periodic,
                                                        const Options&);
template std::unique_ptr<Solver<double>> make_ilu_solver(const std::function<Array(int)>&, Extent, Periodic,
                                                         const Options&);

}  // namespace grapes::helmholtz
