// The generalised conjugate residual method, restarted, with two passes over memory and one wait for the host in an
// iteration.
//
// The first pass forms y = Az and every dot product. The second orthogonalises y and updates r, whose new length the
// products foretell. The directions z are left as the preconditioner made them, in its precision, and are combined into
// π once per restart. Kernels always take a full set of kept vectors: a place not yet in use repeats a field that the
// kernel reads anyway, with a weight of 0, which costs neither a branch nor traffic.
#pragma once

#include <fmt/format.h>

#include <array>
#include <utility>

#include "core/error.hpp"
#include "core/halo.hpp"
#include "core/sums.hpp"
#include "helmholtz/solver.hpp"

namespace grapes::helmholtz {

/// y = Az, and the products r·r, r·y, y·y and y·y_n, for r times `scale`.
template <class Real, int Kept, class Product>
struct Project {
  static constexpr int products = Kept + 3;
  Product product;
  ConstField<Real> r;
  Real scale;
  Field<Real> y;
  Kokkos::Array<ConstField<Real>, Kept> kept;
  Sums sums;

  struct Others {
    Real r, kept[Kept];
  };

  KOKKOS_FUNCTION void operator()(const Strip& strip) const {
    const int j = strip.j, first = strip.first;
    alignas(64) Real column[products][Strip::max_width + (on_gpu ? 0 : 16)];  // columns are added up in double
    GRAPES_UNROLL(12)
    for (int n = 0; n < products; ++n) strip.each([&](int i) { column[n][i - first] = 0; });
    const auto load = [&](int i, int k) {
      Others others{r(i, j, k), {}};
      GRAPES_UNROLL(9)
      for (int n = 0; n < Kept; ++n) others.kept[n] = kept[n](i, j, k);
      return others;
    };
    product(strip, load, [&](int i, int k, const Others& others, Real az) {
      const Real residual = scale * others.r;
      column[0][i - first] += residual * residual;
      column[1][i - first] += residual * az;
      column[2][i - first] += az * az;
      GRAPES_UNROLL(9)
      for (int n = 0; n < Kept; ++n) column[n + 3][i - first] += az * others.kept[n];
      y(i, j, k) = az;
    });
    GRAPES_UNROLL(12)
    for (int n = 0; n < products; ++n) sums(strip, n) = strip.sum([&](int i) { return double{column[n][i - first]}; });
  }
};

/// y -= Σ γ y_n and r = `before` - σ y.
template <class Real, int Kept>
struct Update {
  Field<Real> before, r, y;
  Kokkos::Array<ConstField<Real>, Kept> kept;
  Kokkos::Array<Real, Kept> gamma;
  Real sigma;
  bool store_y;

  struct Values {
    Real r, y;
  };

  [[nodiscard]] GRAPES_INLINE Values load(int i, int j, int k) const {
    Real orthogonal = y(i, j, k);
    GRAPES_UNROLL(9)
    for (int n = 0; n < Kept; ++n) orthogonal -= gamma[n] * kept[n](i, j, k);
    return {before(i, j, k) - sigma * orthogonal, orthogonal};
  }

  GRAPES_INLINE void store(int i, int j, int k, const Values& values) const {
    r(i, j, k) = values.r;
    if (store_y) y(i, j, k) = values.y;
  }
};

/// π = Σ weight z, added to what it holds unless this is the first restart.
template <class Real, class Z, int Pairs>
struct Combine {
  Field<Real> pi;
  Kokkos::Array<ConstField<Z>, Pairs> z;
  Kokkos::Array<Real, Pairs> weight;
  bool add;

  [[nodiscard]] GRAPES_INLINE Real load(int i, int j, int k) const {
    Real total = add ? pi(i, j, k) : 0;
    GRAPES_UNROLL(10)
    for (int n = 0; n < Pairs; ++n) total += weight[n] * static_cast<Real>(z[n](i, j, k));
    return total;
  }

  GRAPES_INLINE void store(int i, int j, int k, Real total) const { pi(i, j, k) = total; }
};

template <class Real>
double dot(const Field<Real>& first, const Field<Real>& second, const Sums& sums) {
  const ConstField<Real> a = first, b = second;
  return sum_over(
      "gcr::dot", a.layout().cells, sums,
      KOKKOS_LAMBDA(int i, int j, int k) { return double{a(i, j, k)} * double{b(i, j, k)}; });
}

/// ‖b - Aπ‖/‖b‖
template <class Real, class Operator>
double true_residual(const Operator& a, const Field<Real>& b, const Field<Real>& pi) {
  const Field<Real> r("gcr::true_residual", Layout::volume(a.cells));
  const Sums sums("gcr::sums", a.cells, 1);
  exchange_halo(pi, a.periodic);
  for_each_strip<stencil_blocks<Real>>(
      "gcr::true_residual", a.cells, KOKKOS_LAMBDA(const Strip& strip) {
        a.apply(
            pi, strip, [&](int i, int k) { return b(i, strip.j, k); },
            [&](int i, int k, Real given, Real a_pi) { r(i, strip.j, k) = given - a_pi; });
      });
  const double r_squared = dot(r, r, sums);
  return r_squared == 0 ? 0 : std::sqrt(r_squared / dot(b, b, sums));
}

/// `System` names the type `Z` of its directions, and has
///   precondition(r, scale, z)   z = M(scale r)
///   product(z)                  a functor of (strip, load, store) that works as Operator::apply does
template <class Real, int Pairs, class System>
class Gcr final : public Solver<Real> {
  using Z = typename System::Z;
  static constexpr int kept = Pairs - 1;
  static_assert(kept + 3 <= Sums::capacity);

 public:
  Gcr(System system, Extent cells, const Options& options)
      : system_(std::move(system)),
        options_(options),
        cells_(cells),
        r_("gcr::r", Layout::volume(cells_)),
        z_(Field<Z>::template several<Pairs>("gcr::z", Layout::volume(cells_))),
        y_(Field<Real>::template several<Pairs>("gcr::y", Layout::volume(cells_))),
        sums_("gcr::sums", cells_, kept + 3) {}

  Convergence solve(const Field<Real>& b, const Field<Real>& pi) override {
    const double b_norm = std::sqrt(dot(b, b, sums_));
    if (!std::isfinite(b_norm)) throw NumericalError("the right-hand side of the Helmholtz equation is not finite");
    Convergence state{0, b_norm > 0 ? 1.0 : 0.0};
    do {
      const bool first_cycle = state.iterations == 0;
      Cycle cycle;
      while (cycle.count < Pairs && state.residual > options_.tolerance) {
        if (state.iterations == options_.max_iterations) fail("reached its limit", state);
        double residual = iterate(state.iterations == 0 ? b : r_, state.residual * b_norm, cycle) / b_norm;
        // The solve never ends on a foretold length, and a steep fall cannot be had by subtraction.
        if (residual <= std::max(options_.tolerance, 0.01 * state.residual)) {
          residual = std::sqrt(dot(r_, r_, sums_)) / b_norm;
        }
        if (!std::isfinite(residual)) fail("broke down", state);
        state = {state.iterations + 1, residual};
      }
      combine(cycle, pi, !first_cycle);
    } while (state.residual > options_.tolerance);
    return state;
  }

 private:
  /// The iterations since the last restart. Vectors are in terms of the stored z.
  struct Cycle {
    using Vector = std::array<double, Pairs>;
    int count = 0;
    Vector y_squared{}, solution{};
    std::array<Vector, Pairs> direction{};  // the one that A maps to the orthogonalised y
  };

  [[noreturn]] void fail(const char* how, const Convergence& state) const {
    throw NumericalError(
        fmt::format("the Helmholtz solver ({}) did not converge: it {} after {} iterations, at a residual of {:.2g} "
                    "for a tolerance of {:.2g}",
                    name_of(options_.method), how, state.iterations, state.residual, options_.tolerance));
  }

  /// Adds one direction to `cycle`. Returns the foretold ‖r‖, which is not finite after a breakdown.
  double iterate(const Field<Real>& r, double r_norm, Cycle& cycle) {
    const int n = cycle.count++;
    const double scale = 1 / r_norm;  // sums and preconditioners in float never see how small r has become
    system_.precondition(r, scale, z_[n]);
    Update<Real, kept> update{r, r_, y_[n], {}, {}, 0, n > 0 && n < kept};
    for (int m = 0; m < kept; ++m) update.kept[m] = m < n ? y_[m] : r;
    const auto product = system_.product(z_[n]);
    for_each_strip<stencil_blocks<Real>>("gcr::project", cells_,
                                         Project<Real, kept, std::decay_t<decltype(product)>>{
                                             product, r, static_cast<Real>(scale), y_[n], update.kept, sums_});
    const Sums::Totals dots = sums_.totals(n + 3);

    double ry = dots[1], yy = dots[2];
    cycle.direction[n][n] = 1;
    for (int m = 0; m < n; ++m) {
      const double gamma = update.gamma[m] = static_cast<Real>(dots[m + 3] / cycle.y_squared[m]);
      yy -= gamma * dots[m + 3];
      for (int l = 0; l <= m; ++l) cycle.direction[n][l] -= gamma * cycle.direction[m][l];
    }
    const auto run_update = [&] { stream_cells<Pairs <= 4 ? 5 : 2>("gcr::update", cells_, update); };
    if (yy < 0.01 * dots[2]) {
      // y lay almost within the kept directions, so its new length cannot be had by subtraction: measure it first.
      update.store_y = true;
      run_update();
      yy = dot(y_[n], y_[n], sums_), ry = scale * dot(r_, y_[n], sums_);
      update.before = r_, update.gamma = {};
    }
    const double sigma = update.sigma = static_cast<Real>(r_norm * ry / yy);
    run_update();
    cycle.y_squared[n] = yy;
    for (int l = 0; l <= n; ++l) cycle.solution[l] += sigma * cycle.direction[n][l];
    return r_norm * std::sqrt(std::abs(dots[0] - ry * ry / yy));
  }

  void combine(const Cycle& cycle, const Field<Real>& pi, bool add) const {
    if (cycle.count == 0) return Kokkos::deep_copy(Device(), pi.view(), Real{0});
    Combine<Real, Z, Pairs> kernel{pi, {}, {}, add};
    for (int n = 0; n < Pairs; ++n) {
      kernel.z[n] = z_[n < cycle.count ? n : 0];
      kernel.weight[n] = static_cast<Real>(cycle.solution[n]);
    }
    stream_cells<Pairs <= 4 ? 5 : 2>("gcr::combine", cells_, kernel);
  }

  System system_;
  Options options_;
  Extent cells_;
  Field<Real> r_;
  Kokkos::Array<Field<Z>, Pairs> z_;
  Kokkos::Array<Field<Real>, Pairs> y_;
  Sums sums_;
};

}  // namespace grapes::helmholtz
