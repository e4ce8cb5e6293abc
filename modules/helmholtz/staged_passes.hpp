// GCR's passes over memory as a first port has them: a kernel for each product and each vector operation.
#pragma once

#include "core/pack.hpp"
#include "core/plain_launch.hpp"
#include "helmholtz/passes.hpp"

namespace grapes::helmholtz {

template <class Real, int Kept>
struct StagedPasses {
  Extent cells;
  Sums::Totals dots{};

  StagedPasses(Extent extent, bool /*shared*/) : cells(extent) {}

  [[nodiscard]] double dot(const ConstField<Real>& a, const ConstField<Real>& b) const {
    const int levels = cells.nz;
    return sum_columns(
        {"gcr::dot", sizeof(Real) * (a.address(0, 0) == b.address(0, 0) ? 1 : 2)}, cells,
        KOKKOS_LAMBDA(int i, int j, double& sum) {
          for (int k = 0; k < levels; ++k) sum += double{a(i, j, k)} * double{b(i, j, k)};
        });
  }

  /// result = start + weight x
  void add(const Field<Real>& result, const Field<Real>& start, Real weight, const ConstField<Real>& x) const {
    for_each_point(
        {"gcr::add", 3 * sizeof(Real)}, cells,
        KOKKOS_LAMBDA(int i, int j, int k) { result(i, j, k) = start(i, j, k) + weight * x(i, j, k); });
  }

  /// `product(i, j, k)` gives Az.
  template <class Product>
  void project(const Product& product, Zone /*all*/, const Field<Real>& r, Real scale, const Field<Real>& y,
               const Weighted<Real, Real, Kept>& kept) {
    for_each_point(
        {"gcr::product", Product::bytes + sizeof(Real)}, cells,
        KOKKOS_LAMBDA(int i, int j, int k) { y(i, j, k) = product(i, j, k); });
    dots = {square(double{scale}) * dot(r, r), double{scale} * dot(r, y), dot(y, y)};
    for (int n = 0; n < kept.count; ++n) dots[n + 3] = dot(y, kept.fields[n]);
  }

  [[nodiscard]] Sums::Totals products(int /*count*/) const { return dots; }

  void update(const Update<Real, Kept>& u) const {
    for (int n = 0; n < u.overlap.count; ++n) add(u.y, u.y, -u.overlap.weights[n], u.overlap.fields[n]);
    add(u.r, u.before, -u.sigma, u.y);
  }

  template <class Z>
  void combine(const Combine<Real, Z, Kept + 1>& c) const {
    for (int n = 0; n < std::max(c.z.count, 1); ++n) {
      const Combine<Real, Z, 1> term{c.pi, c.rest, {{c.z.fields[n]}, {c.z.weights[n]}, 1}, c.add || n > 0};
      for_each_point({"gcr::combine", term.bytes()}, cells, LoadAndStore<Combine<Real, Z, 1>>{term});
    }
  }
};

}  // namespace grapes::helmholtz
