// Radiative transfer along one diffusivity angle, in flux units. V holds one g-point or a pack of them.
#pragma once

#include "radiation/node.hpp"
#include "radiation/tables.hpp"

namespace grapes::radiation {

inline constexpr double scheme_gravity = 9.8066;

/// The secant of the diffusivity angle in `band`, for a column with `water` cm of precipitable water.
template <class V>
GRAPES_INLINE V diffusivity(int band, V water) {
  const auto fit = [&](double a0, double a1, double a2) {
    return clamp(a0 + a1 * fast::exp(a2, min(water, 100)), 1.5, 1.8);
  };
  switch (band + 1) {
    case 2:
      return fit(1.55, 0.25, -12.0);
    case 3:
      return fit(1.58, 0.22, -11.7);
    case 5:
      return fit(1.54, 0.13, -0.72);
    case 6:
      return fit(1.454, 0.446, -0.243);
    case 7:
      return fit(1.89, -0.10, 0.19);
    case 8:
      return fit(1.33, 0.40, -0.062);
    case 9:
      return fit(1.668, -0.006, 0.414);
    default:
      return 1.66;
  }
}

/// A place between two rows of BandRows.
template <class Real>
struct BandNode {
  int row;
  Real fraction;

  static GRAPES_INLINE BandNode at(Scalar<Real> x, int first, int nodes) {
    const Node<Scalar<Real>> node(x, nodes);
    return {first + static_cast<int>(node.index.raw), node.fraction.raw};
  }
  static GRAPES_INLINE BandNode planck(Scalar<Real> t) { return at(t - 160, BandRows::planck, BandRows::planck_nodes); }

  /// `table(row)` gives a V.
  template <class Table>
  GRAPES_INLINE auto operator()(const Table& table) const {
    const auto low = table(row);
    return low + fraction * (table(row + 1) - low);
  }
};

/// The cloud in a layer (Hu and Stamnes 1993 for droplets, Fu et al. 1998 for crystals).
template <class Real>
struct Cloud {
  Real liquid, ice;
  BandNode<Real> droplets, crystals;

  template <class Layer>
  GRAPES_INLINE explicit Cloud(const Layer& layer)
      : liquid(layer(liquid_path).raw),
        ice(layer(ice_path).raw),
        droplets(BandNode<Real>::at(layer(liquid_node), BandRows::liquid, BandRows::liquid_nodes)),
        crystals(BandNode<Real>::at(layer(ice_node), BandRows::ice, BandRows::ice_nodes)) {}

  template <class Table>
  GRAPES_INLINE auto optical_depth(const Table& table) const {
    return liquid * droplets(table) + ice * crystals(table);
  }
};

/// What a layer does to a beam: I becomes `transmittance` I + `source`.
template <class V>
struct Passage {
  V transmittance, source;

  GRAPES_INLINE V operator()(V beam) const { return transmittance * beam + source; }
};

/// A layer of slant optical depth x, in which Planck's function is linear in optical depth.
template <class V>
class Slab {
 public:
  static GRAPES_INLINE V transmittance(V x) { return fast::exp(-1, x); }

  GRAPES_INLINE explicit Slab(V x) : Slab(x, transmittance(x)) {}
  GRAPES_INLINE Slab(V x, V transmitted) : transmittance_(transmitted), absorptance_(1 - transmitted) {
    // The closed form cancels in a thin layer, where a x/6 is right to x^4/360.
    constexpr double thin = sizeof(typename V::Real) == 4 ? 0.06 : 0.003;
    edge_weight_ = select(x < thin, 1.0 / 6 * absorptance_ * x, 2 - absorptance_ - 2 * fast::divide(absorptance_, x));
  }

  /// `inside` is Planck's function in the layer, and `step` its change from there to the interface where the beam
  /// leaves.
  [[nodiscard]] GRAPES_INLINE Passage<V> passage(V planck_fraction, V inside, V step) const {
    return {transmittance_, planck_fraction * (absorptance_ * inside + edge_weight_ * step)};
  }

 private:
  V transmittance_, absorptance_, edge_weight_;
};

/// How the cloudy and clear parts of a beam mix as it leaves a cloudy layer, under maximum-random overlap.
template <class V>
struct OverlapTerms {
  static constexpr int count = 6;
  V dip, peak;              ///< area that is clear only here (g1), and cloudy only here (g2)
  V dip_share, peak_share;  ///< the same, as shares of the area that changed at the last interface
  V clouding, clearing;     ///< α and β: the shares of the clear and the cloudy part that change for the first time

  /// From the cloud fractions before, in and after the layer, along the beam.
  static GRAPES_INLINE OverlapTerms between(V before, V cover, V after) {
    before = select(before > 0, before, cover);
    const V dip = max(min(before, after) - cover, 0), peak = max(cover - max(before, after), 0);
    const V high = max(cover, before), low = min(cover, before);
    return {dip,
            peak,
            where(dip > 0, fast::divide(dip, before - cover)),
            where(peak > 0, fast::divide(peak, cover - before)),
            where(after > high, fast::divide(after - high, 1 - high)),
            where(after < low, fast::divide(low - after, low))};
  }

  template <class Layer>
  static GRAPES_INLINE OverlapTerms of(const Layer& layer, bool upward) {
    const auto term = [&](int n) { return V(layer(overlap_terms + (upward ? count : 0) + n).raw); };
    return {term(0), term(1), term(2), term(3), term(4), term(5)};
  }
};

/// The flux at one interface, with and without the clouds.
template <class V>
struct Beam {
  V clear_sky = 0, all_sky = 0;
  V cloudy_part = 0;  ///< C: within a block of adjacent cloudy layers, the share of `all_sky` that is in cloud
  V exchanged = 0;    ///< X: what the last interface moved into that share

  GRAPES_INLINE void cross(const Passage<V>& air) {
    clear_sky = air(clear_sky);
    all_sky = air(all_sky);
  }

  /// A layer `opens` a block if the one before it is clear. Under random overlap every layer does.
  GRAPES_INLINE void cross(const Passage<V>& air, const Passage<V>& cloud, V cover, const OverlapTerms<V>& overlap,
                           bool opens) {
    if (opens) {
      cloudy_part = cover * all_sky;
      exchanged = 0;
    }
    const V cloudy = cloud.transmittance * cloudy_part + cover * cloud.source;
    const V clear = air.transmittance * (all_sky - cloudy_part) + (1 - cover) * air.source;
    const V returned = exchanged * (overlap.dip_share * air.transmittance + overlap.peak_share * cloud.transmittance) +
                       overlap.peak * cloud.source - overlap.dip * air.source;
    exchanged = overlap.clouding * (clear + returned) - overlap.clearing * (cloudy - returned) - returned;
    cloudy_part = cloudy + exchanged;
    all_sky = cloudy + clear;
    clear_sky = air(clear_sky);
  }

  /// `planck` is the ground's, times the Planck fraction of the lowest layer.
  GRAPES_INLINE void reflect(V emissivity, V planck) { cross({1 - emissivity, emissivity * planck}); }
};

}  // namespace grapes::radiation
