// One call's inputs and outputs, seen a column at a time: from the caller's fields to the state of a layer, and from
// fluxes back to fields. Both drivers work through this.
#pragma once

#include <limits>

#include "core/fault.hpp"
#include "radiation/transfer.hpp"

namespace grapes::radiation {

inline constexpr int cap_layers = 4;

/// The inputs that a Fault can name. The gases come first, numbered as in Quantity.
enum class Input {
  p_lay = cfc22 + 1,
  p_lev,
  t_lay,
  t_lev,
  t_sfc,
  emissivity,
  cloud_fraction,
  lwp,
  iwp,
  r_liq,
  d_ice,
  col_dry
};

/// The four fluxes at an interface, in the order in which the drivers keep them.
enum Flux { all_down, clear_down, all_up, clear_up, fluxes };

template <class Real>
struct Problem {
  Inputs<Real> in;
  Outputs<Real> out;
  ReferenceAtmosphere<Real> reference;
  FaultFlag faults;
  Extent cells;
  Options options;
  int first_column = 0, last_column = 0;  ///< those to work on, counted i first, without the last

  /// The caller's layers and the cap's.
  [[nodiscard]] GRAPES_INLINE int layers() const { return cells.nz + (options.cap ? cap_layers : 0); }
  [[nodiscard]] GRAPES_INLINE bool wants_spectra() const { return out.spectra.values.data() != nullptr; }
};

template <class Real>
class Column {
  using S = Scalar<Real>;

 public:
  GRAPES_INLINE Column(const Problem<Real>& problem, int number)
      : problem_(problem),
        in_(problem.in),
        number_(number),
        i_(number % problem.cells.nx),
        j_(number / problem.cells.nx) {}

  /// Calls `set(quantity, value)` for the state of layer k; the cloud's quantities are set only if it has cloud.
  /// Returns false, having raised a fault, if an input is unusable.
  template <class Set>
  GRAPES_INLINE bool describe_layer(int k, const Set& set) const {
    Checks check;
    const int top = problem_.cells.nz - 1, own = k < top ? k : top;
    Air air = model_air(own, check);
    if (k > top) air = cap_air(k - top - 1, air);

    S ratio[cfc22 + 1];
    const auto read = [&](Quantity name, const Gas<Real>& gas) {
      ratio[name] = max(check.finite(name, gas.field.present() ? gas.field(i_, j_, own) : gas.uniform), 0);
    };
    read(h2o, in_.h2o), read(co2, in_.co2), read(n2o, in_.n2o), read(co, in_.co), read(ch4, in_.ch4), read(o2, in_.o2);
    read(ccl4, in_.ccl4), read(cfc11, in_.cfc11), read(cfc12, in_.cfc12), read(cfc22, in_.cfc22);
    if (k > top || problem_.options.reference_ozone) {
      ratio[o3] = reference_at(air.p, [&](int r) { return problem_.reference.mixing_ratio(o3, r); });
    } else {
      read(o3, in_.o3);
    }

    const S w = ratio[h2o];
    S dry = fast::divide(6.02214199e4 / scheme_gravity * (air.p_floor - air.p_ceiling),
                         (dry_molar_mass * (1 - w) + water_molar_mass * w) * (1 + w));
    if (k <= top && in_.col_dry.present()) dry = 1e-20 * check.positive(Input::col_dry, in_.col_dry(i_, j_, k));
    describe_gases(air, dry, ratio, set);
    describe_cloud(k, check, set);
    if (k == 0) check_surface(check);

    if (check.cause >= 0) problem_.faults.raise({i_, j_, own, check.cause});
    return check.cause < 0;
  }

  /// In cm, from the column's sums of water vapour and of dry air.
  [[nodiscard]] GRAPES_INLINE S precipitable_water(S vapour, S dry) const {
    return water_molar_mass / dry_molar_mass * 10 / scheme_gravity * fast::divide(vapour, dry + vapour) *
           in_.p_lev(i_, j_, 0);
  }

  [[nodiscard]] GRAPES_INLINE S skin_temperature() const { return in_.t_sfc(i_, j_); }
  [[nodiscard]] GRAPES_INLINE S emissivity(int band) const {
    return in_.emissivity(i_, j_, in_.emissivity.layout().cells.nz == 1 ? 0 : band);
  }

  /// Writes the outputs at interface k and in the layer above it. `flux(Flux, interface)` gives the totals.
  template <class Totals>
  GRAPES_INLINE void publish(int k, const Totals& flux) const {
    const auto write = [&](const Fluxes<Real>& out, Flux down, Flux up) {
      if (out.up.present()) out.up(i_, j_, k) = flux(up, k);
      if (out.down.present()) out.down(i_, j_, k) = flux(down, k);
      if (out.heating.present() && k < problem_.cells.nz) {
        const S absorbed = (flux(up, k) - flux(up, k + 1)) + (flux(down, k + 1) - flux(down, k));
        const S thickness = in_.p_lev(i_, j_, k) - in_.p_lev(i_, j_, k + 1);
        out.heating(i_, j_, k) = fast::divide(scheme_gravity * 864 / 1004 * absorbed, thickness).raw;  // c_p = 1004
      }
    };
    write(problem_.out.all_sky, all_down, all_up);
    write(problem_.out.clear_sky, clear_down, clear_up);
  }

  /// Stores the first `count` of `values` in the test output, from g-point `first` on.
  GRAPES_INLINE void record(typename Spectra<Real>::Quantity what, int k, int first, int count,
                            const Real* values) const {
    for (int g = 0; g < count; ++g) problem_.out.spectra.values(first + g, k, +what, number_) = values[g];
  }

 private:
  static constexpr double dry_molar_mass = 28.966, water_molar_mass = 18.016;

  struct Air {
    S p, p_floor, p_ceiling, t, t_floor, t_ceiling;
  };

  struct Checks {
    int cause = -1;

    template <class Name>
    GRAPES_INLINE S require(Name name, S value, bool holds) {
      if (!holds) cause = cause < 0 ? static_cast<int>(name) : cause;
      return value;
    }
    template <class Name>
    GRAPES_INLINE S finite(Name name, S value) {
      return require(name, value, abs(value) <= std::numeric_limits<Real>::max());
    }
    GRAPES_INLINE S positive(Input name, S value) { return require(name, finite(name, value), value > 0); }
  };

  GRAPES_INLINE Air model_air(int k, Checks& check) const {
    const Air air{check.positive(Input::p_lay, in_.p_lay(i_, j_, k)),
                  check.positive(Input::p_lev, in_.p_lev(i_, j_, k)),
                  in_.p_lev(i_, j_, k + 1),
                  check.positive(Input::t_lay, in_.t_lay(i_, j_, k)),
                  check.positive(Input::t_lev, in_.t_lev(i_, j_, k)),
                  check.positive(Input::t_lev, in_.t_lev(i_, j_, k + 1))};
    check.require(Input::p_lev, 0, air.p_ceiling >= 0 && air.p_ceiling < air.p_floor);
    check.require(Input::p_lay, 0, k == 0 || air.p < in_.p_lay(i_, j_, k - 1));
    // The cap's pressures must go on falling from here.
    check.require(Input::p_lay, 0, !problem_.options.cap || air.p >= air.p_ceiling);
    return air;
  }

  GRAPES_INLINE void check_surface(Checks& check) const {
    check.positive(Input::t_sfc, skin_temperature());
    for (int band = 0; band < in_.emissivity.layout().cells.nz; ++band) {
      check.require(Input::emissivity, 0, emissivity(band) >= 0 && emissivity(band) <= 1);
    }
  }

  static GRAPES_INLINE S log(S x) { return std::numbers::ln2 * fast::log2(x); }

  /// The reference level below ln p, and the distance from it in levels.
  [[nodiscard]] GRAPES_INLINE Node<S> locate(S log_p) const {
    Node<S> node(5 * (6.96 - log_p), reference_levels);
    node.fraction = 5 * (problem_.reference.log_pressure(static_cast<int>(node.index.raw)) - log_p);
    return node;
  }

  /// A reference profile at pressure p: linear in ln p, and constant beyond its ends.
  template <class Profile>
  GRAPES_INLINE S reference_at(S p, const Profile& profile) const {
    const Node<S> node = locate(log(max(p, 1e-3)));
    const int r = static_cast<int>(node.index.raw);
    return profile(r) + clamp(node.fraction, 0, 1) * (profile(r + 1) - profile(r));
  }

  /// Layer n of the cap. Its interfaces lie at 1/3, 1/9 and 1/27 of the top pressure and at 0, and its temperature
  /// follows the reference profile from that of the model's top.
  [[nodiscard]] GRAPES_INLINE Air cap_air(int n, const Air& top) const {
    const auto reference_t = [&](S p) {
      return reference_at(p, [&](int r) { return problem_.reference.temperature(r); });
    };
    const S shift = top.t_ceiling - reference_t(top.p_ceiling);
    S p_floor = max(top.p_ceiling, 1e-12);  // a top at 0 hPa gets a cap that holds next to nothing
    for (int m = 0; m < n; ++m) p_floor *= 1.0 / 3;
    const S p_ceiling = n + 1 < cap_layers ? 1.0 / 3 * p_floor : 0, p = 0.5 * (p_floor + p_ceiling);
    return {
        p, p_floor, p_ceiling, reference_t(p) + shift, reference_t(p_floor) + shift, reference_t(p_ceiling) + shift};
  }

  template <class Set>
  GRAPES_INLINE void describe_gases(const Air& air, S dry, const S* ratio, const Set& set) const {
    const ReferenceAtmosphere<Real>& reference = problem_.reference;
    set(pressure, air.p), set(temperature, air.t), set(floor_temperature, air.t_floor),
        set(ceiling_temperature, air.t_ceiling);
    set(dry_air, dry);
    GRAPES_UNROLL(11)
    for (int gas = h2o; gas <= cfc22; ++gas) {
      // A trace of each key gas keeps the proportions of the mixtures defined.
      set(gas, dry * (gas >= co2 && gas <= ch4 ? select(ratio[gas] == 0, 1e-12, ratio[gas]) : ratio[gas]));
    }

    const S w = ratio[h2o], density = fast::divide(air.p, air.t), dry_share = fast::inverse(1 + w);
    const S broadening = 1 - (ratio[co2] + ratio[o3] + ratio[n2o] + ratio[co] + ratio[ch4] + ratio[o2]);
    const S foreign = 296.0 / 1013 * dry * w * density * dry_share, nitrogen = dry * broadening * density;
    set(foreign_continuum, foreign), set(self_continuum, w * foreign);
    set(o2_air, dry * ratio[o2] * density), set(n2_air, nitrogen), set(n2_pair, nitrogen * broadening * dry_share);

    const Node<S> node = locate(log(air.p));
    const int j = static_cast<int>(node.index.raw);
    set(level, node.index), set(level_fraction, node.fraction);
    set(reference_co2, dry * reference.mixing_ratio(co2, j + 1)),
        set(reference_n2o, dry * reference.mixing_ratio(n2o, j + 1));
    for (int side = 0; side < 2; ++side) {
      set(temperature_node + side, 1.0 / 15 * (air.t - reference.temperature(j + side)) + 2);
      for (int mixture = 0; mixture < mixtures; ++mixture)
        set(gas_ratio + 2 * mixture + side, reference.ratio(mixture, j + side));
    }
  }

  [[nodiscard]] GRAPES_INLINE S cover(int k) const {
    if (k < 0 || k >= problem_.cells.nz || !in_.cloud_fraction.present()) return 0;
    const S fraction = in_.cloud_fraction(i_, j_, k);
    return where(fraction >= 1e-6, min(fraction, 1));
  }

  template <class Set>
  GRAPES_INLINE void describe_cloud(int k, Checks& check, const Set& set) const {
    if (k < problem_.cells.nz && in_.cloud_fraction.present())
      check.finite(Input::cloud_fraction, in_.cloud_fraction(i_, j_, k));
    const S here = cover(k);
    set(cloud_cover, here);
    if (here == 0) return;
    set(liquid_path, max(check.finite(Input::lwp, in_.lwp(i_, j_, k)), 0));
    set(ice_path, max(check.finite(Input::iwp, in_.iwp(i_, j_, k)), 0));
    set(liquid_node, clamp(check.finite(Input::r_liq, in_.r_liq(i_, j_, k)), 2.5, 60) - 2.5);
    set(ice_node, 1.0 / 3 * (clamp(check.finite(Input::d_ice, in_.d_ice(i_, j_, k)), 5, 140) - 5));
    const S below = cover(k - 1), above = cover(k + 1);
    const auto store = [&](int first, const OverlapTerms<S>& terms) {
      set(first, terms.dip), set(first + 1, terms.peak), set(first + 2, terms.dip_share),
          set(first + 3, terms.peak_share);
      set(first + 4, terms.clouding), set(first + 5, terms.clearing);
    };
    store(overlap_terms, OverlapTerms<S>::between(above, here, below));
    store(overlap_terms + OverlapTerms<S>::count, OverlapTerms<S>::between(below, here, above));
  }

  const Problem<Real>& problem_;
  const Inputs<Real>& in_;
  int number_, i_, j_;
};

}  // namespace grapes::radiation
