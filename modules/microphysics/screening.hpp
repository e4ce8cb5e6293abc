// Looks for input that WSM6 cannot use, before anything is changed.
#pragma once

#include <fmt/format.h>

#include <limits>

#include "core/fault.hpp"
#include "grapes/error.hpp"
#include "microphysics/survey.hpp"

namespace grapes::microphysics {

template <class Real>
struct Screen {
  static constexpr int upside_down = variables;  ///< the other causes are a Variable
  Fields<Real> fields;
  FaultFlag faults;
  int levels, step;

  GRAPES_INLINE Real at(int v, int i, int j, int k) const {
    return fields.origin[v][j * fields.stride_j + k * fields.stride_k + i];
  }

  /// 1 or 0, as a number so that a row of them can be vectorised.
  [[nodiscard]] GRAPES_INLINE int unusable(int v, int i, int j, int k) const {
    if (v == upside_down)
      return int{k > 0} & int{at(pressure, i, j, k) >= at(pressure, i, j, 0)} & int{k + 1 == levels};
    constexpr Real huge = std::numeric_limits<Real>::max();
    const Real value = at(v, i, j, k), floor = v >= vapour && v <= graupel ? -huge : 0;
    return 1 - (int{value > floor} & int{value < huge});
  }

  KOKKOS_FUNCTION void operator()(const Strip& strip) const {
    int found[Strip::max_width], any = 0;
    strip.each([&](int i) { found[i - strip.first] = 0; });
    for (int k = 0; k < levels; k += step) {
      strip.each([&](int i) {  // all variables in one loop, so that their cache misses overlap
        int here = 0;
        GRAPES_UNROLL(11)
        for (int v = 0; v <= upside_down; ++v) here |= unusable(v, i, strip.j, k);
        found[i - strip.first] |= here;
      });
    }
    for (int i = strip.first; i < strip.last; ++i) any |= found[i - strip.first];
    for (int k = 0; k < levels && any != 0; k += step) {
      for (int i = strip.first; i < strip.last; ++i) {
        for (int v = 0; v <= upside_down; ++v) {
          if (unusable(v, i, strip.j, k) != 0) faults.raise({i, strip.j, k, v});
        }
      }
    }
  }
};

/// Throws InputError. The ends of the columns alone are enough to show a wrong order, halo or direction of levels.
template <class Real>
void screen(const Fields<Real>& fields, Extent cells, bool every_cell, const FaultFlag& faults) {
  const int step = every_cell ? 1 : cells.nz - 1;
  for_each_strip({"wsm6::screen", variables * sizeof(Real) * (every_cell ? 1 : 2.0 / cells.nz)}, cells,
                 Screen<Real>{fields, faults, cells.nz, step});
  const auto fault = faults.take();
  if (!fault) return;
  constexpr const char* names[] = {"t", "qv", "qc", "qi", "qr", "qs", "qg", "rho", "p", "dz", "p"};
  const char* rule = fault->cause >= vapour && fault->cause <= graupel ? "be finite" : "be finite and positive";
  if (fault->cause == Screen<Real>::upside_down) rule = "be less than at the ground; are the levels the right way up?";
  throw InputError(fmt::format("microphysics: {} in column ({}, {}) at layer {} must {}", names[fault->cause], fault->i,
                               fault->j, fault->k, rule));
}

}  // namespace grapes::microphysics
