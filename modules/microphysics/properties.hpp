// WSM6's constants, and the properties of air and hydrometeors as functions of the local state.
// V is a Pack throughout. The symbols are those of docs/microphysics.md.
#pragma once

#include <cmath>

#include "core/constants.hpp"
#include "core/fast_math.hpp"

namespace grapes::microphysics {

using constants::cp_dry;
using constants::freezing_point;
using constants::pi;
using constants::r_dry;
using constants::r_vapour;

inline constexpr double triple_point = 273.16, triple_point_pressure = 610.78;
inline constexpr double cp_vapour = 1846.4, c_liquid = 4190, c_ice = 2106;
inline constexpr double latent_vaporisation = 2.5e6, latent_sublimation = 2.85e6, latent_fusion = 3.5e5;
inline constexpr double sea_level_density = 1.28, water_density = 1000;
inline constexpr double droplet_number = 3e8;  ///< per m3
inline constexpr double tiny = 1e-15;          ///< ε: less cloud water or ice than this is none
inline constexpr double q_min = 1e-9;          ///< less rain, snow or graupel than this collects nothing

/// The variables of one cell that the scheme updates.
template <class V>
struct Cell {
  V t, qv, qc, qi, qr, qs, qg;
};

/// Heat capacity and latent heats. They are taken from the state that enters a call, and kept through its sub-steps.
template <class V>
struct Heat {
  V inverse_cp, vaporisation;

  static GRAPES_INLINE Heat of(V t, V qv) {
    return {fast::inverse(cp_dry + (cp_vapour - cp_dry) * max(qv, tiny)),
            latent_vaporisation - (c_liquid - cp_vapour) * (t - freezing_point)};
  }
  [[nodiscard]] GRAPES_INLINE V fusion() const { return latent_sublimation - vaporisation; }
};

/// Saturation mixing ratios. The constructor takes the one logarithm that they and the diffusivity share.
template <class V>
class SaturationCurve {
 public:
  GRAPES_INLINE SaturationCurve(V t, V p) : t_(t), p_(p) {
    excess_ = fast::divide(t - triple_point, t);
    log2_tau_ = fast::log2(1 - excess_);
  }

  [[nodiscard]] GRAPES_INLINE V over_water() const { return mixing_ratio(exponent(c_liquid, latent_vaporisation)); }

  /// Over ice below the triple point and over water above it: the lower of the two.
  [[nodiscard]] GRAPES_INLINE V over_ice() const {
    return mixing_ratio(
        select(t_ < triple_point, exponent(c_ice, latent_sublimation), exponent(c_liquid, latent_vaporisation)));
  }

 private:
  [[nodiscard]] GRAPES_INLINE V exponent(double heat_capacity, double latent) const {
    const double a = (heat_capacity - cp_vapour) / r_vapour;
    return a * log2_tau_ + (a + latent / (r_vapour * triple_point)) * std::numbers::log2e * excess_;
  }

  [[nodiscard]] GRAPES_INLINE V mixing_ratio(V log2_pressure) const {
    const V e = min(triple_point_pressure * fast::exp2(log2_pressure), 0.99 * p_);
    return max(fast::divide(r_dry / r_vapour * e, p_ - e), tiny);
  }

  V t_, p_, excess_, log2_tau_;  // τ = T_t/T and excess = 1 - τ
};

/// How far the vapour is from saturation over one phase.
template <class V>
struct Humidity {
  V saturated;  ///< q*
  V excess;     ///< Δ = q_v - q*
  V qv;

  static GRAPES_INLINE Humidity of(V qv, V saturated) { return {saturated, max(qv, tiny) - saturated, qv}; }

  /// S q*, where S is the supersaturation.
  [[nodiscard]] GRAPES_INLINE V drive() const { return max(qv, tiny * saturated) - saturated; }
};

/// δ: how much faster things fall in thin air.
template <class V>
GRAPES_INLINE V density_factor(V inverse_rho) {
  return fast::sqrt(sea_level_density * inverse_rho);
}

/// Thermal conductivity κ, which is 1414 times the dynamic viscosity.
template <class V>
GRAPES_INLINE V conductivity(V t) {
  return fast::divide(1414 * 1.496e-6 * t * fast::sqrt(t), t + 120);
}

/// How air carries heat and vapour to a falling particle.
template <class V>
struct Transport {
  V kappa, psi;  ///< conductivity; diffusivity of vapour
  V airflow;     ///< (ν/ψ)^⅓ √(δ/ν): the air's part of every ventilation factor

  GRAPES_INLINE Transport(V t, V p, V rho, V delta)
      : kappa(conductivity(t)), psi(fast::divide(8.794e-5 * fast::pow(t, 1.81), p)) {
    const V inverse_nu = fast::divide(1414 * rho, kappa);
    airflow = fast::pow(psi * inverse_nu, -0.3333333) * fast::sqrt(delta * inverse_nu);  // the scheme's seven threes
  }

  /// S/R: the growth of a unit ventilated surface in one second.
  [[nodiscard]] GRAPES_INLINE V growth(const Humidity<V>& humidity, V latent, V t, V rho) const {
    const V conduction = kappa * r_vapour * t * t;
    return fast::divide(humidity.drive() * psi * conduction,
                        rho * latent * latent * humidity.saturated * psi + conduction);
  }
};

/// Rain, snow or graupel: spheres with the size spectrum N exp(-D/ℓ) that fall at a D^b.
template <class Real>
struct Species {
  Real intercept;      ///< N; for snow, its value at 0 °C
  Real density;        ///< ρ_x
  Real inverse_mass;   ///< 1/(π ρ_x N)
  Real least_size4;    ///< ℓ^4 where there is next to none
  Real quarter_b;      ///< b/4
  Real speed;          ///< a G(4 + b)/6
  Real sweep;          ///< (π/4) a G(3 + b)
  Real still, moving;  ///< ventilation: α, and β G(2.5 + b/2) √a
};

template <class Real>
struct Hydrometeors {
  Species<Real> rain, snow, graupel;

  explicit Hydrometeors(bool hail) {
    // G is the scheme's own gamma function, a product cut off after 10,000 factors, and up to 0.23 % too small.
    struct Shape {
      double b, g4, g3, g_half, alpha, beta;  // G(4 + b), G(3 + b), G(2.5 + b/2)
    };
    constexpr Shape drop{0.8, 17.817328905832817, 4.690786833363886, 1.8265869519789006, 2 * pi * 0.78, 2 * pi * 0.31};
    constexpr Shape flake{0.41, 10.265419060185017, 3.0115638223108796, 1.5502934809753752, 4 * 0.65, 4 * 0.44};
    const auto species = [](double n, double density, double a, double largest_slope, Shape shape) {
      return Species<Real>{Real(n),
                           Real(density),
                           Real(1 / (pi * density * n)),
                           Real(std::pow(largest_slope, -4)),
                           Real(shape.b / 4),
                           Real(a * shape.g4 / 6),
                           Real(pi / 4 * a * shape.g3),
                           Real(shape.alpha),
                           Real(shape.beta * shape.g_half * std::sqrt(a))};
    };
    rain = species(8e6, water_density, 841.9, 8e4, drop);
    snow = species(2e6, 100, 11.72, 1e5, flake);
    graupel = hail ? species(4e4, 700, 285, 2e4, drop) : species(4e6, 500, 330, 6e4, drop);
  }
};

/// The factor by which snowflakes grow more numerous as the air cools below 0 °C by `supercooling`.
template <class V>
GRAPES_INLINE V snow_crowding(V supercooling) {
  return clamp(fast::exp(0.12, supercooling), 1, 5e4);
}

/// ℓ^4 for the mixing ratio q. `rho` is the density of the air, divided for snow by its crowding.
template <class V>
GRAPES_INLINE V size4(const Species<typename V::Real>& species, V q, V rho) {
  return select(q > q_min, rho * q * species.inverse_mass, species.least_size4);
}

/// The size spectrum of one species in one cell. One logarithm serves every process.
template <class V>
struct Spectrum {
  /// N, ℓ and ℓ^b. A species that was skipped as absent has N = 0, but keeps a size: roots of 0 are slow on a GPU.
  V n = 0, size = 1e-5, size_b = 1e-5;

  Spectrum() = default;
  GRAPES_INLINE Spectrum(const Species<typename V::Real>& species, V q, V rho) : n(species.intercept) {
    const V log2_size4 = fast::log2(size4(species, q, rho));
    size = fast::exp2(0.25 * log2_size4);
    size_b = fast::exp2(species.quarter_b * log2_size4);
  }

  /// V: the mass-weighted fall speed.
  [[nodiscard]] GRAPES_INLINE V speed(const Species<typename V::Real>& species, V delta) const {
    return species.speed * size_b * delta;
  }

  /// F: the ventilated surface.
  [[nodiscard]] GRAPES_INLINE V surface(const Species<typename V::Real>& species, const Transport<V>& air) const {
    return n * size * size * (species.still + species.moving * air.airflow * fast::sqrt(size * size_b));
  }
};

/// Snow's spectrum, whose intercept depends on temperature.
template <class V>
GRAPES_INLINE Spectrum<V> snow_spectrum(const Species<typename V::Real>& snow, V qs, V rho, V supercooling) {
  const V crowding = snow_crowding(supercooling);
  Spectrum<V> spectrum(snow, qs, fast::divide(rho, crowding));
  spectrum.n *= crowding;
  return spectrum;
}

/// The mean of a property of snow and graupel, weighted by their masses (Dudhia, Hong and Lim 2008).
template <class V>
GRAPES_INLINE V mixture_mean(V qs, V of_snow, V qg, V of_graupel) {
  return where(qs + qg > tiny, fast::divide(qs * of_snow + qg * of_graupel, max(qs + qg, tiny)));
}

/// Cloud ice (Hong, Dudhia and Chen 2004): N_i = 5.38e7 (ρ q_i)^¾ crystals of diameter 11.9 √(ρ q_i/N_i).
/// All three laws are powers of the ice content, so they are worked in logarithms.
template <class V>
class Crystals {
 public:
  GRAPES_INLINE explicit Crystals(V content) {
    const V log2_content = fast::log2(max(content, 1e-37));
    log2_number_ = clamp(log2_number_scale + 0.75 * log2_content, log2_thousand, 2 * log2_thousand);
    log2_free_diameter_ = log2_diameter_scale + 0.5 * (log2_content - log2_number_);
  }

  [[nodiscard]] GRAPES_INLINE V number() const { return fast::exp2(log2_number_); }
  [[nodiscard]] GRAPES_INLINE V diameter() const { return fast::exp2(log2_diameter()); }
  [[nodiscard]] GRAPES_INLINE V unlimited_diameter() const { return fast::exp2(log2_free_diameter_); }
  [[nodiscard]] GRAPES_INLINE V speed() const { return 1.49e4 * fast::exp2(1.31 * log2_diameter()); }

 private:
  static constexpr double log2_number_scale = 25.681102836993436;   // 5.38e7
  static constexpr double log2_diameter_scale = 3.572889668420581;  // 11.9
  static constexpr double log2_thousand = 9.965784284662087;

  /// Crystals larger than 0.5 mm count as that size.
  [[nodiscard]] GRAPES_INLINE V log2_diameter() const { return min(log2_free_diameter_, -1 - log2_thousand); }

  V log2_number_, log2_free_diameter_;
};

}  // namespace grapes::microphysics
