// The generalised conjugate residual method, restarted, with two passes over memory in an iteration.
//
// The first pass forms y = Az and every dot product. The second orthogonalises y and updates r. The directions z are
// left as the preconditioner made them, in its precision, and are combined into π once per restart.
#pragma once

#include <fmt/format.h>

#include <array>
#include <limits>
#include <utility>

#include "core/error.hpp"
#include "core/sums.hpp"
#include "helmholtz/solver.hpp"

namespace grapes::helmholtz {

/// y = Az, and its products: r·y, y·y, then y with each kept direction.
template <class Real, int Pairs, class Product>
struct Project {
  Product product;
  ConstField<Real> r;
  Field<Real> y;
  Kokkos::Array<ConstField<Real>, Pairs> kept;
  int count;
  Sums sums;

  KOKKOS_FUNCTION void operator()(const Strip& strip) const {
    double total[Pairs + 1] = {};
    const int j = strip.j;
    for (int k = 0; k < y.layout().cells.nz; ++k) {
      strip.each([&](int i) { y(i, j, k) = product(i, j, k); });
      const auto dot = [&](const auto& other) {
        return strip.sum([&](int i) { return static_cast<double>(y(i, j, k)) * static_cast<double>(other(i, j, k)); });
      };
      total[0] += dot(r);
      total[1] += dot(y);
      GRAPES_UNROLL(10)
      for (int n = 0; n + 1 < Pairs; ++n) {
        if (n < count) total[n + 2] += dot(kept[n]);
      }
    }
    GRAPES_UNROLL(11)
    for (int n = 0; n <= Pairs; ++n) {
      if (n < count + 2) sums(strip, n) = total[n];
    }
  }
};

/// y -= Σ γ y_n and r = `before` - σ y, and then r·r, y·y and r·y.
template <class Real, int Pairs>
struct Update {
  Field<Real> before, r, y;
  Kokkos::Array<ConstField<Real>, Pairs> kept;
  Kokkos::Array<Real, Pairs> gamma;
  int count;
  Real sigma;
  Sums sums;

  KOKKOS_FUNCTION void operator()(const Strip& strip) const {
    double rr = 0, yy = 0, ry = 0;
    const int j = strip.j;
    for (int k = 0; k < y.layout().cells.nz; ++k) {
      Real new_y[Strip::max_width], new_r[Strip::max_width];
      const int first = strip.first;
      strip.each([&](int i) { new_y[i - first] = y(i, j, k), new_r[i - first] = before(i, j, k); });
      GRAPES_UNROLL(10)
      for (int n = 0; n + 1 < Pairs; ++n) {
        if (n < count) strip.each([&](int i) { new_y[i - first] -= gamma[n] * kept[n](i, j, k); });
      }
      strip.each([&](int i) { r(i, j, k) = new_r[i - first] -= sigma * new_y[i - first]; });
      if (count > 0) strip.each([&](int i) { y(i, j, k) = new_y[i - first]; });
      const auto dot = [&](const Real* a, const Real* b) {
        return strip.sum([&](int i) { return static_cast<double>(a[i - first]) * static_cast<double>(b[i - first]); });
      };
      rr += dot(new_r, new_r), yy += dot(new_y, new_y), ry += dot(new_r, new_y);
    }
    sums(strip, 0) = rr, sums(strip, 1) = yy, sums(strip, 2) = ry;
  }
};

/// π = Σ weight z, added to what it holds unless this is the first restart.
template <class Real, class Z, int Pairs>
struct Combine {
  Field<Real> pi;
  Kokkos::Array<ConstField<Z>, Pairs> z;
  Kokkos::Array<Real, Pairs> weight;
  int count;
  bool add;

  KOKKOS_FUNCTION void operator()(const Strip& strip) const {
    const int j = strip.j, first = strip.first;
    for (int k = 0; k < pi.layout().cells.nz; ++k) {
      Real total[Strip::max_width];
      strip.each([&](int i) { total[i - first] = 0; });
      if (add) strip.each([&](int i) { total[i - first] = pi(i, j, k); });
      GRAPES_UNROLL(10)
      for (int n = 0; n < Pairs; ++n) {
        if (n < count) strip.each([&](int i) { total[i - first] += weight[n] * static_cast<Real>(z[n](i, j, k)); });
      }
      strip.each([&](int i) { pi(i, j, k) = total[i - first]; });
    }
  }
};

/// The sum over the cells of the square of `value(i, j, k)`.
template <class Value>
double sum_of_squares(const char* label, Extent cells, const Sums& sums, const Value& value) {
  for_each_strip<4>(
      label, cells, KOKKOS_LAMBDA(const Strip& strip) {
        double total = 0;
        GRAPES_UNROLL(2)
        for (int k = 0; k < cells.nz; ++k) {
          total += strip.sum([&](int i) {
            const double x = value(i, strip.j, k);
            return x * x;
          });
        }
        sums(strip, 0) = total;
      });
  return sums.totals(1)[0];
}

/// `System` names the type `Z` of its directions, and has
///   precondition(r, scale, z)   z = M(scale r)
///   product(z)                  a functor that gives Az at (i, j, k)
template <class Real, int Pairs, class System>
class Gcr final : public Solver<Real> {
  using Z = typename System::Z;
  static_assert(Pairs + 1 <= Sums::capacity);

 public:
  Gcr(const Operator<Real>& a, const Options& options)
      : system_(a),
        options_(options),
        cells_(a.cells),
        r_("gcr::r", Layout::volume(cells_)),
        sums_("gcr::sums", cells_, Pairs + 1) {
    for (int n = 0; n < Pairs; ++n) {
      kept_z_[n] = z_[n] = {fmt::format("gcr::z{}", n), Layout::volume(cells_)};
      kept_y_[n] = y_[n] = {fmt::format("gcr::y{}", n), Layout::volume(cells_)};
    }
  }

  Convergence solve(const Field<Real>& b, const Field<Real>& pi) override {
    const double b_norm = std::sqrt(sum_of_squares("gcr::norm", cells_, sums_, ConstField<Real>(b)));
    if (!std::isfinite(b_norm)) throw NumericalError("the right-hand side of the Helmholtz equation is not finite");
    Convergence state{0, b_norm > 0 ? 1.0 : 0.0};
    do {
      const bool first_cycle = state.iterations == 0;
      Cycle cycle;
      while (cycle.count < Pairs && state.residual > options_.tolerance) {
        if (state.iterations == options_.max_iterations) fail("reached its limit", state);
        const double residual = iterate(state.iterations == 0 ? b : r_, state.residual * b_norm, cycle) / b_norm;
        if (!std::isfinite(residual)) fail("broke down", state);
        state = {state.iterations + 1, residual};
      }
      Combine<Real, Z, Pairs> combine{pi, kept_z_, {}, cycle.count, !first_cycle};
      for (int n = 0; n < Pairs; ++n) combine.weight[n] = static_cast<Real>(cycle.solution[n]);
      for_each_strip("gcr::combine", cells_, combine);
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

  /// Adds one direction to `cycle`. Returns the new ‖r‖, which is not finite after a breakdown.
  double iterate(const Field<Real>& r, double r_norm, Cycle& cycle) {
    const int n = cycle.count++;
    system_.precondition(r, 1 / r_norm, z_[n]);  // a float preconditioner never sees how small r has become
    const auto product = system_.product(z_[n]);
    for_each_strip<sizeof(Real) == 4 ? 6 : 4>(
        "gcr::project", cells_,
        Project<Real, Pairs, std::decay_t<decltype(product)>>{product, r, y_[n], kept_y_, n, sums_});
    const Sums::Totals dots = sums_.totals(n + 2);

    Update<Real, Pairs> update{r, r_, y_[n], kept_y_, {}, n, 0, sums_};
    double ry = dots[0], yy = dots[1];
    cycle.direction[n][n] = 1;
    for (int m = 0; m < n; ++m) {
      const double gamma = update.gamma[m] = static_cast<Real>(dots[m + 2] / cycle.y_squared[m]);
      yy -= gamma * dots[m + 2];
      for (int l = 0; l <= m; ++l) cycle.direction[n][l] -= gamma * cycle.direction[m][l];
    }
    const auto run_update = [&] {
      for_each_strip("gcr::update", cells_, update);
      return sums_.totals(3);
    };
    if (yy < 1e4 * static_cast<double>(std::numeric_limits<Real>::epsilon()) * dots[1]) {
      // y lay almost within the kept directions, so its new length cannot be had by subtraction: measure it first.
      const Sums::Totals measured = run_update();
      yy = measured[1], ry = measured[2];
      update.before = r_, update.count = 0;
    }
    const double sigma = update.sigma = static_cast<Real>(ry / yy);
    const Sums::Totals after = run_update();
    cycle.y_squared[n] = after[1];
    for (int l = 0; l <= n; ++l) cycle.solution[l] += sigma * cycle.direction[n][l];
    return std::sqrt(after[0]);
  }

  System system_;
  Options options_;
  Extent cells_;
  Field<Real> r_;
  std::array<Field<Z>, Pairs> z_;
  std::array<Field<Real>, Pairs> y_;
  Kokkos::Array<ConstField<Z>, Pairs> kept_z_;  // the same, read-only
  Kokkos::Array<ConstField<Real>, Pairs> kept_y_;
  Sums sums_;
};

}  // namespace grapes::helmholtz
