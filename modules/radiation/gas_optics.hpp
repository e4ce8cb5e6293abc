// Gas optical depth and Planck fraction, as weighted sums of table rows.
//
// The weights and row numbers depend on the layer and the band but not on the g-point. They are handed to
// `add(row, w0, w1, ...)`, which stands for "w0 times this row, plus w1 times the next, ...". A GPU thread does that at
// once for a few g-points. A CPU collects the weights of a pack of layers, then sums whole rows as vectors.
#pragma once

#include "radiation/node.hpp"
#include "radiation/tables.hpp"

namespace grapes::radiation {

/// `Layer` gives a V for each Quantity.
template <int Band, bool Upper, class V, class Layer>
class GasOptics {
  using Real = typename V::Real;
  static constexpr Region region{Band, Upper};
  static constexpr int nodes = region.nodes;

 public:
  GRAPES_INLINE GasOptics(const Layer& layer, const ReferenceAtmosphere<Real>& reference)
      : layer_(layer), reference_(reference) {}

  template <class Add>
  GRAPES_INLINE void optical_depth(Add& add) const {
    constexpr Region r = region;
    const V t = layer_(temperature);
    if constexpr (r.key_levels > 0) {
      key_term<0>(add);
      key_term<1>(add);
    }
    if constexpr (!Upper) {
      interpolate(add, r.self_row, Node<V>(1 / 7.2 * (t - 245.6), Region::self_temperatures), amount(self_continuum));
    }
    if constexpr (r.foreign_temperatures > 0) {
      const Node<V> node(1.0 / 36 * (Upper ? t - 224 : 296 - t), r.foreign_temperatures);
      interpolate(add, r.foreign_row, node, amount(foreign_continuum));
    }
    minor_terms<0>(add, t);
    if constexpr (r.halocarbon_count > 0) add(V(r.halocarbon_row), amount(r.halocarbons[0].amount));
    if constexpr (r.halocarbon_count > 1) add(V(r.halocarbon_row + 1), amount(r.halocarbons[1].amount));
  }

  template <class Add>
  GRAPES_INLINE void planck_fraction(Add& add) const {
    constexpr int row = region.planck_row, level = region.planck_level;
    if constexpr (nodes > 1) {
      interpolate(add, row, mixture_at(level), 1);
    } else {
      add(V(row), V(1));
    }
  }

 private:
  template <class Add>
  static GRAPES_INLINE void interpolate(Add& add, V first_row, const Node<V>& node, V weight) {
    const V upper = weight * node.fraction;
    add(first_row + node.index, weight - upper, upper);
  }

  [[nodiscard]] GRAPES_INLINE V corrected(V weight) const {
    constexpr PressureFactor factor = region.factor;
    if constexpr (factor.slope == 0) {
      return weight;
    } else {
      return weight * (factor.constant + factor.slope * min(layer_(pressure), factor.highest));
    }
  }

  [[nodiscard]] GRAPES_INLINE V amount(Quantity gas) const { return corrected(layer_(gas)); }

  struct Mix {
    V amount;  // U: both key gases, as an amount of gas A
    V y;       // the place on the mixture axis
  };

  [[nodiscard]] GRAPES_INLINE Mix mix(V reference_ratio) const {
    constexpr Quantity a = gases_of(region.mixture)[0], b = gases_of(region.mixture)[1];
    const V both = layer_(a) + reference_ratio * layer_(b);
    return {both, (nodes - 1) * min(fast::divide(layer_(a), both), 1 - 1e-6)};
  }

  /// `level` counts from 1.
  [[nodiscard]] GRAPES_INLINE Node<V> mixture_at(int level) const {
    constexpr int mixture = region.mixture;
    return {mix(reference_.ratio(mixture, level - 1)).y, nodes};
  }

  /// The key gases at the reference level below (`Side` 0) or above (1) the layer.
  template <int Side, class Add>
  GRAPES_INLINE void key_term(Add& add) const {
    constexpr Region r = region;
    const V share = Side == 0 ? 1 - layer_(level_fraction) : layer_(level_fraction);
    const Node<V> t(layer_(temperature_node + Side), Region::key_temperatures);
    constexpr int rows_per_level = Region::key_temperatures * nodes;
    constexpr int first_row = r.key_row + (Side - (Upper ? first_upper_level : 0)) * rows_per_level;
    const V level_row = first_row + rows_per_level * layer_(level);

    if constexpr (r.frozen) {
      const V weight = share * amount(r.key);
      add(V(r.key_row), weight - weight * t.fraction, weight * t.fraction);
    } else if constexpr (nodes == 1) {
      interpolate(add, level_row, t, share * amount(r.key));
    } else {
      const Mix gases = mix(layer_(gas_ratio + 2 * r.mixture + Side));
      const V weight = corrected(share * gases.amount), warm = weight * t.fraction, cool = weight - warm;
      const Node<V> y(gases.y, nodes);
      const V row = level_row + nodes * t.index;
      if constexpr (Upper) {
        interpolate(add, row, y, cool);
        interpolate(add, row + nodes, y, warm);
      } else {
        // Absorption changes fastest where one gas nearly vanishes, so the two end cells use three nodes.
        const auto first = y.index == 0, last = y.index == nodes - 2;
        const V q = select(first, 1 - y.fraction, y.fraction), q4 = square(square(q));
        const V w0 = select(first, q4, select(last, q4 - q, 1 - q));
        const V w2 = select(first, q4 - q, where(last, q4));
        const V w1 = select(first || last, 1 + q - 2 * q4, q);
        const V start = row + min(y.index, nodes - 3);
        add(start, cool * w0, cool * w1, cool * w2);
        add(start + nodes, warm * w0, warm * w1, warm * w2);
      }
    }
  }

  /// Minor gas N and those after it.
  template <int N, class Add>
  GRAPES_INLINE void minor_terms(Add& add, V t) const {
    if constexpr (N < region.minor_count) {
      constexpr Minor minor = region.minors[N];
      constexpr int first_row = region.minor_row + N * Region::minor_temperatures * nodes;
      V weight = layer_(minor.amount);
      if constexpr (minor.damping.limit > 0) {
        constexpr Damping d = minor.damping;
        const V base = d.reference > 0 ? d.reference * layer_(dry_air)
                                       : layer_(minor.amount == co2 ? reference_co2 : reference_n2o);
        if (const auto excessive = weight > d.limit * base; any(excessive)) {
          const V excess = max(fast::divide(weight, base) - d.offset, 1e-30);
          weight = select(excessive, base * (d.offset + fast::pow(excess, d.power)), weight);
        }
      }
      weight = corrected(weight);

      const Node<V> warmth(1 / 7.2 * (t - 188), Region::minor_temperatures);
      if constexpr (nodes == 1) {
        interpolate(add, first_row, warmth, weight);
      } else {
        const Node<V> y = mixture_at(minor.level);
        const V row = first_row + nodes * warmth.index, warm = weight * warmth.fraction;
        interpolate(add, row, y, weight - warm);
        interpolate(add, row + nodes, y, warm);
      }
      minor_terms<N + 1>(add, t);
    }
  }

  const Layer& layer_;
  const ReferenceAtmosphere<Real>& reference_;
};

}  // namespace grapes::radiation
