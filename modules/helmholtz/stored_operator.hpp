// A from a caller's 19 coefficients.
#pragma once

#include "helmholtz/equation.hpp"
#include "helmholtz/lines.hpp"

namespace grapes::helmholtz {

/// Calls `body(s, offset)` for the 18 points around the centre, with constants that the compiler can see.
template <int S = 0, class Body>
GRAPES_INLINE void for_each_neighbour(const Body& body) {
  constexpr Offset offset = stencil_offset(S);
  if constexpr (S != stencil_centre) body(S, offset);
  if constexpr (S + 1 < stencil_points) for_each_neighbour<S + 1>(body);
}

/// Rows that sum to 1, applied as π + Σ c_s (π_s - π), which keeps that sum exact in float.
template <class Real>
struct StoredRows {
  static constexpr std::size_t bytes = (stencil_points - 1) * sizeof(Real);
  Kokkos::Array<ConstField<Real>, stencil_points> points;  ///< without the centre

  template <class Pi>
  GRAPES_INLINE Real operator()(const Pi& pi, int i, int j, int k) const {
    const auto centre = static_cast<Real>(pi(i, j, k));
    Real change = 0;
    for_each_neighbour([&](int s, Offset to) {
      change += points[s](i, j, k) * (static_cast<Real>(pi.beside(to.di, i, j + to.dj, k + to.dk)) - centre);
    });
    return centre + change;
  }
};

/// The caller's rows, each divided by its sum.
template <class Real>
struct StoredOperator : StoredRows<Real> {
  using StoredRows<Real>::points;
  Extent cells;
  Edges edges;
  ConstField<Real> inverse_sum;
  ConstField<double> column_mass;

  /// Checks `given`, and throws InputError.
  explicit StoredOperator(const Coefficients& given);

  /// Calls `store(i, k, load(i, k), Aπ)` for each cell of a strip.
  template <class Pi, class Load, class Store>
  GRAPES_INLINE void apply(const Pi& pi, const Strip& strip, const Load& load, const Store& store) const {
    const int j = strip.j;
    for (int k = 0; k < cells.nz; ++k) {
      strip.each([&](int i) { store(i, k, load(i, k), (*this)(pi, i, j, k)); });
    }
  }

  /// The coefficient of stencil point s in every row; 0 for the centre, which the others determine.
  [[nodiscard]] Array coefficients(int s) const { return s == stencil_centre ? Array(cells) : download(points[s]); }

  /// The preconditioners' form of A.
  [[nodiscard]] Lines lines() const;
};

}  // namespace grapes::helmholtz
