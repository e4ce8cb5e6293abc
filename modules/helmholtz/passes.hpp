// GCR's passes over memory, fused: one forms y = Az and every dot product, one updates y and r, and one combines the
// directions.
//
// The kernels always take a full set of kept vectors. A place that is not yet in use repeats a field that the kernel
// reads anyway, with a weight of 0, which costs neither a branch nor traffic.
#pragma once

#include "core/field.hpp"
#include "core/sums.hpp"

namespace grapes::helmholtz {

/// The first `count` fields, each with a weight.
template <class T, class Real, int Capacity>
struct Weighted {
  Kokkos::Array<ConstField<T>, Capacity> fields;
  Kokkos::Array<Real, Capacity> weights;
  int count;

  [[nodiscard]] GRAPES_INLINE Real operator()(int i, int j, int k) const {
    Real total = 0;
    GRAPES_UNROLL(10)
    for (int n = 0; n < Capacity; ++n) total += weights[n] * static_cast<Real>(fields[n](i, j, k));
    return total;
  }
};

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
  Weighted<Real, Real, Kept> overlap;
  Real sigma;
  bool store_y;

  struct Values {
    Real r, y;
  };

  [[nodiscard]] GRAPES_INLINE Values load(int i, int j, int k) const {
    const Real orthogonal = y(i, j, k) - overlap(i, j, k);
    return {before(i, j, k) - sigma * orthogonal, orthogonal};
  }

  GRAPES_INLINE void store(int i, int j, int k, const Values& values) const {
    r(i, j, k) = values.r;
    if (store_y) y(i, j, k) = values.y;
  }
};

/// π = Σ weight z, or that added to π. `rest` is as in Solver::solve.
template <class Real, class Z, int Pairs>
struct Combine {
  Field<Real> pi, rest;
  Weighted<Z, double, Pairs> z;
  bool add;

  static constexpr bool keeps_rest = sizeof(Real) == 4;
  [[nodiscard]] std::size_t bytes() const {
    return sizeof(Z) * z.count + sizeof(Real) * (add ? 2 : 1) * (keeps_rest ? 2 : 1);
  }

  [[nodiscard]] GRAPES_INLINE double load(int i, int j, int k) const {
    return z(i, j, k) + (add ? double{pi(i, j, k)} + (keeps_rest ? double{rest(i, j, k)} : 0) : 0);
  }

  GRAPES_INLINE void store(int i, int j, int k, double total) const {
    const Real rounded = pi(i, j, k) = static_cast<Real>(total);
    if (keeps_rest) rest(i, j, k) = static_cast<Real>(total - double{rounded});
  }
};

template <class Real>
double dot(const Field<Real>& first, const Field<Real>& second, const Sums& sums) {
  const ConstField<Real> a = first, b = second;
  return sum_over(
      {"gcr::dot", sizeof(Real) * (a.address(0, 0) == b.address(0, 0) ? 1 : 2)}, a.layout().cells, sums,
      KOKKOS_LAMBDA(int i, int j, int k) { return double{a(i, j, k)} * double{b(i, j, k)}; });
}

template <class Real, int Kept>
class FusedPasses {
  static_assert(Kept + 3 <= Sums::capacity);
  static constexpr int batch = Kept < 4 ? 5 : 2;

 public:
  FusedPasses(Extent cells, bool shared) : cells_(cells), sums_("gcr::sums", cells, Kept + 3, shared) {}

  [[nodiscard]] double dot(const Field<Real>& a, const Field<Real>& b) const { return helmholtz::dot(a, b, sums_); }

  /// `product(strip, load, store)` works as Operator::apply does, and reads `product.bytes` for each cell.
  template <class Product>
  void project(const Product& product, Zone zone, const Field<Real>& r, Real scale, const Field<Real>& y,
               const Weighted<Real, Real, Kept>& kept) const {
    for_each_strip<stencil_blocks<Real> + (Kept < 4 && sizeof(Real) == 8 ? 1 : 0)>(
        {"gcr::project", Product::bytes + sizeof(Real) * (2 + kept.count)}, cells_,
        Project<Real, Kept, Product>{product, r, scale, y, kept.fields, sums_}, zone);
  }

  /// The first `count` that `project` formed.
  [[nodiscard]] Sums::Totals products(int count) const { return sums_.totals(count); }

  void update(const Update<Real, Kept>& kernel) const {
    stream_cells<batch>({"gcr::update", sizeof(Real) * (3 + kernel.overlap.count + int{kernel.store_y})}, cells_,
                        kernel);
  }

  template <class Z>
  void combine(const Combine<Real, Z, Kept + 1>& kernel) const {
    stream_cells<batch>({"gcr::combine", kernel.bytes()}, cells_, kernel);
  }

 private:
  Extent cells_;
  Sums sums_;
};

}  // namespace grapes::helmholtz
