// The preconditioners' operator: a symmetric 7-point form of A without Coriolis and cross terms, split as U - O into
// the tridiagonal part U of each column and the part O that couples columns.
#pragma once

#include "core/halo.hpp"
#include "core/launch.hpp"
#include "helmholtz/operator.hpp"

namespace grapes::helmholtz {

/// Masses at centres, and conductances on faces and interfaces.
template <class T>
struct Conductances {
  Extent cells;
  Field<T> mass, x, y, z;

  explicit Conductances(Extent extent)
      : cells(extent),
        mass("lines::mass", Layout::volume(extent)),
        x("lines::conductance_x", Layout::volume(extent)),
        y("lines::conductance_y", Layout::volume(extent)),
        z("lines::conductance_z", Layout::volume(extent)) {}

  void exchange(Periodic periodic) const {
    exchange_halo(x, periodic);
    exchange_halo(y, periodic);
  }
};

template <class T, class Real>
Conductances<T> finest_conductances(const Operator<Real>& a) {
  Conductances<T> c(a.cells);
  // A periodic direction of one cell couples that cell only to itself.
  const Real tau2 = a.tau * a.tau, tau2_x = a.cells.nx > 1 ? tau2 : 0, tau2_y = a.cells.ny > 1 ? tau2 : 0;
  for_each_cell(
      "lines::conductances", a.cells, KOKKOS_LAMBDA(int i, int j, int k) {
        c.mass(i, j, k) = static_cast<T>(1 / a.inverse_mass(i, j, k));
        c.x(i, j, k) = static_cast<T>(tau2_x * a.e_u(i, j, k) * a.e_u(i, j, k));
        c.y(i, j, k) = static_cast<T>(tau2_y * a.e_v(i, j, k) * a.e_v(i, j, k));
        c.z(i, j, k) = static_cast<T>(tau2 * a.vertical(i, j, k));
      });
  c.exchange(a.periodic);
  return c;
}

/// U in factored form, and O.
template <class T>
struct Lines {
  Extent cells;
  ConstField<T> x, y;
  ConstField<T> pivot;   ///< p_k
  ConstField<T> factor;  ///< a_k p_(k-1) on interface k; 0 at the ground and the lid

  /// Ov at a cell.
  GRAPES_INLINE T neighbours(const ConstField<T>& v, int i, int j, int k) const {
    return x(i, j, k) * v(i - 1, j, k) + x(i + 1, j, k) * v(i + 1, j, k) + y(i, j, k) * v(i, j - 1, k) +
           y(i, j + 1, k) * v(i, j + 1, k);
  }

  /// Sets `result` to `weight` U⁻¹ `source` + `extra`. Both are functions of (i, k). `used(i, k, s)` is told each
  /// value of the source, where a store does not hold up the loads.
  template <class Source, class Used, class Extra>
  GRAPES_INLINE void solve(const Strip& strip, const Source& source, const Used& used, T weight, const Extra& extra,
                           const Field<T>& result) const {
    struct Terms {
      T value, factor, extra;
    };
    const int j = strip.j;
    strip.recur<1, T>(
        cells.nz,
        [&](int i, int k) {
          return Terms{source(i, k), factor(i, j, k), 0};
        },
        [&](int i, int k, const Terms& t, T below) {
          used(i, k, t.value);
          return result(i, j, k) = t.value + t.factor * below;
        });
    strip.recur<-1, T>(
        cells.nz,
        [&](int i, int k) {
          return Terms{result(i, j, k) * pivot(i, j, k), factor(i, j, k + 1), extra(i, k)};
        },
        [&](int i, int k, const Terms& t, T above) {
          const T solution = t.value + t.factor * above;
          result(i, j, k) = weight * solution + t.extra;
          return solution;
        });
  }
};

/// Factors U with pivots that involve no subtraction. Takes over the storage of `c.z`.
template <class T>
Lines<T> factorise(const Conductances<T>& c) {
  const Field<T> pivot("lines::pivot", Layout::volume(c.cells));
  for_each_strip(
      "lines::factorise", c.cells, KOKKOS_LAMBDA(const Strip& strip) {
        struct Terms {
          T diagonal, above;
        };
        const int j = strip.j;
        strip.recur<1, T>(
            c.cells.nz,
            [&](int i, int k) {
              return Terms{c.mass(i, j, k) + c.x(i, j, k) + c.x(i + 1, j, k) + c.y(i, j, k) + c.y(i, j + 1, k),
                           c.z(i, j, k + 1)};
            },
            [&](int i, int k, const Terms& terms, T from_below) {
              const T t = terms.diagonal + from_below, p = 1 / (t + terms.above), factor = terms.above * p;
              pivot(i, j, k) = p;
              c.z(i, j, k + 1) = factor;
              return factor * t;
            });
      });
  return {c.cells, c.x, c.y, pivot, c.z};
}

struct Nothing {
  template <class... Arguments>
  GRAPES_INLINE float operator()(Arguments... /*unused*/) const {
    return -0.0F;  // adding this costs nothing
  }
};

}  // namespace grapes::helmholtz
