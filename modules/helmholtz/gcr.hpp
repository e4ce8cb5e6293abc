// The generalised conjugate residual method, restarted, with one wait for the host in an iteration: the dot products of
// y = Az foretell the length of the next residual. The directions z are left as the preconditioner made them, in its
// precision, and are combined into π once per restart.
#pragma once

#include <fmt/format.h>

#include <array>
#include <utility>

#include "grapes/error.hpp"
#include "helmholtz/passes.hpp"
#include "helmholtz/solver.hpp"

namespace grapes::helmholtz {

/// `System` names the type `Z` of its directions, and has
///   precondition(r, scale, z)   z = M(scale r)
///   product(z, launch)          calls launch(Az in the form that `Passes` takes, zone), for zones that cover the grid
template <class Real, int Pairs, class System, template <class, int> class Passes = FusedPasses>
class Gcr final : public Solver<Real> {
  using Z = typename System::Z;
  static constexpr int kept = Pairs - 1;

 public:
  /// `shared`: other ranks hold the rest of the grid.
  Gcr(System system, Extent cells, bool shared, const Options& options, const Arena<Real>& arena = {})
      : system_(std::move(system)),
        options_(options),
        z_(Field<Z>::template several<Pairs>("gcr::z", Layout::volume(cells))),
        y_(Field<Real>::template several<Pairs + 1>("gcr::y", Layout::volume(cells), arena)),
        r_(y_[Pairs]),
        passes_(cells, shared) {}

  Convergence solve(const Field<Real>& b, const Field<Real>& pi, const Field<Real>& rest) override {
    const double b_norm = std::sqrt(passes_.dot(b, b));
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
          residual = std::sqrt(passes_.dot(r_, r_)) / b_norm;
        }
        if (!std::isfinite(residual)) fail("broke down", state);
        state = {state.iterations + 1, residual};
      }
      combine(cycle, pi, rest, !first_cycle);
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
    Update<Real, kept> update{r, r_, y_[n], {{}, {}, n}, 0, n > 0 && n < kept};
    for (int m = 0; m < kept; ++m) update.overlap.fields[m] = m < n ? y_[m] : r;
    system_.product(z_[n], [&](const auto& product, Zone zone) {
      passes_.project(product, zone, r, static_cast<Real>(scale), y_[n], update.overlap);
    });
    const Sums::Totals dots = passes_.products(n + 3);

    double ry = dots[1], yy = dots[2];
    cycle.direction[n][n] = 1;
    for (int m = 0; m < n; ++m) {
      const double gamma = update.overlap.weights[m] = static_cast<Real>(dots[m + 3] / cycle.y_squared[m]);
      yy -= gamma * dots[m + 3];
      for (int l = 0; l <= m; ++l) cycle.direction[n][l] -= gamma * cycle.direction[m][l];
    }
    if (yy < 0.01 * dots[2]) {
      // y lay almost within the kept directions, so its new length cannot be had by subtraction: measure it first.
      update.store_y = true;
      passes_.update(update);
      yy = passes_.dot(y_[n], y_[n]), ry = scale * passes_.dot(r_, y_[n]);
      update.before = r_, update.overlap.weights = {};
    }
    const double sigma = update.sigma = static_cast<Real>(r_norm * ry / yy);
    passes_.update(update);
    cycle.y_squared[n] = yy;
    for (int l = 0; l <= n; ++l) cycle.solution[l] += sigma * cycle.direction[n][l];
    return r_norm * std::sqrt(std::abs(dots[0] - ry * ry / yy));
  }

  void combine(const Cycle& cycle, const Field<Real>& pi, const Field<Real>& rest, bool add) const {
    if (cycle.count == 0) Kokkos::deep_copy(Device(), z_[0].view(), Z{0});  // a solve that failed may have left a NaN
    Combine<Real, Z, Pairs> kernel{pi, rest, {{}, {}, cycle.count}, add};
    for (int n = 0; n < Pairs; ++n)
      kernel.z.fields[n] = z_[n < cycle.count ? n : 0], kernel.z.weights[n] = cycle.solution[n];
    passes_.combine(kernel);
  }

  System system_;
  Options options_;
  Kokkos::Array<Field<Z>, Pairs> z_;
  Kokkos::Array<Field<Real>, Pairs + 1> y_;  // no kernel reads their halos
  Field<Real> r_;
  Passes<Real, kept> passes_;
};

}  // namespace grapes::helmholtz
