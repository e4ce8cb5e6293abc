// The CPU's driver. A thread takes one column at a time and keeps it in its own cache: weights are computed with
// layers across the lanes, and everything after that with g-points across them.
#pragma once

#include <algorithm>
#include <bit>
#include <utility>
#include <vector>

#include "core/launch.hpp"
#include "radiation/gas_optics.hpp"
#include "radiation/problem.hpp"

namespace grapes::radiation {

template <class Real>
class CpuDriver {
  using V = Pack<Real>;
  using S = Scalar<Real>;
  using Spectral = typename Spectra<Real>::Quantity;
  static constexpr int packs = divide_up(g_points, V::width);
  static constexpr int slots = 144;  // g-points, padded for the widest pack and for the last band's overhang

  /// Narrow bands use narrow vectors, so that their rows take less cache.
  static constexpr int lanes_of(int band) {
    return std::clamp<int>(std::bit_ceil<unsigned>(g_points_in(band)), 16 / sizeof(Real), V::width);
  }
  static constexpr int row_width(int band) { return divide_up(g_points_in(band), lanes_of(band)) * lanes_of(band); }

 public:
  CpuDriver(const Problem<Real>& problem, const Arena<Real>& /*unused*/)
      : layers_(problem.layers()),
        pitch_(divide_up(layers_ + V::width, 16) * 16),
        scratch_("rrtm::columns", workers(), (+quantities + fluxes) * pitch_ + 4 * layers_ * slots) {
    for (int band = 0; band < bands; ++band) {
      std::vector<Real> rows;
      append_gas_rows(band, 0, row_width(band), rows);
      gas_tables_[band] = to_device("rrtm::gas_table", rows);
    }
    // Spreading each band's value over its g-points here saves a permutation for every use.
    const std::vector<double> by_band = band_rows();
    std::vector<Real> spread(BandRows::count * slots);
    for (int row = 0; row < BandRows::count; ++row) {
      spread_bands(&spread[row * slots], [&](int band) { return S(by_band[row * bands + band]); });
    }
    band_table_ = to_device("rrtm::band_table", spread);
  }

  void run(const Problem<Real>& problem) const {
    // Neighbours share the cache lines of the caller's fields, so a thread takes a run of them.
    const int inputs_and_outputs = 16 * problem.cells.nz;
    for_each_task({"rrtm::columns", sizeof(Real) * inputs_and_outputs}, problem.last_column - problem.first_column, 16,
                  [&](int column, int worker) {
                    Worker(*this, problem, problem.first_column + column, &scratch_(worker, 0)).run();
                  });
  }

 private:
  template <class Function>
  static void spread_bands(Real* to, const Function& of_band) {
    for (int band = 0; band < bands; ++band)
      std::fill_n(to + first_g_point[band], g_points_in(band), of_band(band).raw);
  }

  /// The state of one layer, or of a pack of layers.
  template <class P>
  struct Layers {
    const Real* first;
    int pitch;
    P operator()(int quantity) const { return P::load(first + quantity * pitch); }
  };

  /// The terms of gas optics that take N consecutive rows, for a pack of layers. Their number is known once inlined.
  template <int N>
  struct Runs {
    static constexpr int capacity = 12;
    Real (*values)[N + 1][V::width];  // the row, then its weights
    int count = 0;

    template <class... Weights>
    void operator()(V row, Weights... weights) {
      int n = 0;
      for (const V& value : {row, weights...}) value.store(values[count][n++]);
      ++count;
    }

    template <class P, int Parts>
    void sum(const Real* table, int lane, P (&total)[Parts]) const {
      GRAPES_UNROLL(12)
      for (int run = 0; run < count; ++run) {
        const Real* row = table + static_cast<std::ptrdiff_t>(values[run][0][lane]) * (Parts * P::width);
        for (int part = 0; part < Parts; ++part) {
          P term = values[run][1][lane] * P::load(row + part * P::width);
          for (int n = 1; n < N; ++n) term += values[run][n + 1][lane] * P::load(row + (n * Parts + part) * P::width);
          total[part] += term;
        }
      }
    }
  };

  struct RecipeStorage {
    alignas(64) Real singles[Runs<1>::capacity][2][V::width], pairs[Runs<2>::capacity][3][V::width],
        triples[Runs<3>::capacity][4][V::width];
  };

  struct Recipe {
    Runs<1> singles;
    Runs<2> pairs;
    Runs<3> triples;

    explicit Recipe(RecipeStorage& storage)
        : singles{storage.singles}, pairs{storage.pairs}, triples{storage.triples} {}
    void operator()(V row, V a) { singles(row, a); }
    void operator()(V row, V a, V b) { pairs(row, a, b); }
    void operator()(V row, V a, V b, V c) { triples(row, a, b, c); }

    /// Writes a whole row. What hangs over the band's end is overwritten by the next band.
    template <int Band>
    void sum(const Real* table, int lane, Real* to) const {
      using P = Pack<Real, lanes_of(Band)>;
      P total[row_width(Band) / P::width];
      for (P& part : total) part = -0.0;  // adding to this costs nothing
      singles.sum(table, lane, total);
      pairs.sum(table, lane, total);
      triples.sum(table, lane, total);
      for (const P& part : total) part.store(std::exchange(to, to + P::width));
    }
  };

  class Worker {
   public:
    Worker(const CpuDriver& driver, const Problem<Real>& problem, int column, Real* scratch)
        : driver_(driver),
          problem_(problem),
          column_(problem, column),
          layers_(driver.layers_),
          pitch_(driver.pitch_),
          state_(scratch),
          totals_(state_ + quantities * pitch_),
          depth_(totals_ + fluxes * pitch_),
          fraction_(depth_ + layers_ * slots),
          cloud_transmittance_(fraction_ + layers_ * slots),
          cloud_source_(cloud_transmittance_ + layers_ * slots) {}

    void run() {
      if (!describe()) return;
      gas_optics(std::make_integer_sequence<int, bands>());
      problem_.wants_spectra() ? transfer<true>() : transfer<false>();
      for (int k = 0; k <= problem_.cells.nz; ++k)
        column_.publish(k, [&](Flux flux, int at) { return total(flux, at); });
    }

   private:
    [[nodiscard]] Layers<S> layer(int k) const { return {state_ + k, pitch_}; }
    [[nodiscard]] Real& total(Flux flux, int k) const { return totals_[flux * pitch_ + k]; }

    /// `table(row)` for the pack of g-points from g.
    [[nodiscard]] auto band_table(int g) const {
      return [first = driver_.band_table_.data() + g](int row) { return V::load(first + row * slots); };
    }

    bool describe() {
      bool usable = true;
      S vapour = 0, dry = 0;
      for (int k = 0; k < layers_; ++k) {
        usable &= column_.describe_layer(k, [&](int quantity, S value) { state_[quantity * pitch_ + k] = value.raw; });
        vapour += layer(k)(h2o);
        dry += layer(k)(dry_air);
        if (layer(k)(level) < first_upper_level) first_upper_ = k + 1;
      }
      const S water = column_.precipitable_water(vapour, dry);
      spread_bands(secant_, [&](int band) { return diffusivity(band, water); });
      return usable;
    }

    template <int... Band>
    void gas_optics(std::integer_sequence<int, Band...> /*unused*/) const {
      ((region<Band, false>(0, first_upper_), region<Band, true>(first_upper_, layers_)), ...);
    }

    template <int Band, bool Upper>
    __attribute__((noinline)) GRAPES_FLATTEN void region(int begin, int end) const {
      const Real* table = driver_.gas_tables_[Band].data();
      RecipeStorage depth_storage, fraction_storage;
      for (int first = begin; first < end; first += V::width) {
        const Layers<V> layers{state_ + first, pitch_};
        const GasOptics<Band, Upper, V, Layers<V>> optics(layers, problem_.reference);
        Recipe depth(depth_storage), fraction(fraction_storage);
        optics.optical_depth(depth);
        optics.planck_fraction(fraction);
        Real *depths = depth_ + first * slots + first_g_point[Band],
             *fractions = fraction_ + first * slots + first_g_point[Band];
        for (int lane = 0, lanes = std::min(end - first, +V::width); lane < lanes; ++lane) {
          depth.template sum<Band>(table, lane, depths + lane * slots);
          fraction.template sum<Band>(table, lane, fractions + lane * slots);
        }
      }
    }

    template <bool Record>
    void record(Spectral what, int k, int g, V value) const {
      if constexpr (Record) {
        Real values[V::width];
        value.store(values);
        column_.record(what, k, g, std::min(g_points - g, +V::width), values);
      }
    }

    /// Calls `advance(beam, g)` for each pack of g-points, and sums the beams at the interface that they then reach.
    template <bool Record, class Advance>
    void step(bool upward, int interface, const Advance& advance) {
      V all_sky = 0, clear_sky = 0;
      for (int n = 0; n < packs; ++n) {
        advance(beams_[n], n * V::width);
        all_sky += beams_[n].all_sky;
        clear_sky += beams_[n].clear_sky;
        record<Record>(upward ? Spectral::flux_up : Spectral::flux_down, interface, n * V::width, beams_[n].all_sky);
      }
      total(upward ? all_up : all_down, interface) = all_sky.sum();
      total(upward ? clear_up : clear_down, interface) = clear_sky.sum();
    }

    [[nodiscard]] bool opens_block(int before) const {
      return problem_.options.overlap == Overlap::random || before < 0 || before == layers_ ||
             layer(before)(cloud_cover) == 0;
    }

    /// Also leaves the layer's transmittance and upward source in place of its depth and Planck fraction.
    template <bool Record>
    void descend(int k) {
      Real *depth = depth_ + k * slots, *fraction = fraction_ + k * slots;
      Real *cloud_transmittance = cloud_transmittance_ + k * slots, *cloud_source = cloud_source_ + k * slots;
      const S cover = layer(k)(cloud_cover);

      // The exponentials get loops of their own, short enough for a core to overlap several of them.
      V slant[packs], cloudy_slant[packs];
      for (int n = 0, g = 0; n < packs; ++n, g += V::width) {
        record<Record>(Spectral::gas_depth, k, g, V::load(depth + g));
        record<Record>(Spectral::planck_fraction, k, g, V::load(fraction + g));
        slant[n] = max(V::load(secant_ + g) * V::load(depth + g), 0);
        Slab<V>::transmittance(slant[n]).store(depth + g);
      }
      if (cover > 0) {
        const Cloud<Real> cloud(layer(k));
        for (int n = 0, g = 0; n < packs; ++n, g += V::width) {
          const V cloud_depth = cloud.optical_depth(band_table(g));
          record<Record>(Spectral::cloud_depth, k, g, cloud_depth);
          cloudy_slant[n] = slant[n] + V::load(secant_ + g) * cloud_depth;
          Slab<V>::transmittance(cloudy_slant[n]).store(cloud_transmittance + g);
        }
      }

      const auto inside = BandNode<Real>::planck(layer(k)(temperature));
      const auto below = BandNode<Real>::planck(layer(k)(floor_temperature));
      // Calls `cross(beam, through)`, where `through` gives the downward passage of the clear or the cloudy part.
      const auto for_each_beam = [&](const auto& cross) {
        step<Record>(false, k, [&](Beam<V>& beam, int g) {
          const V planck = inside(band_table(g)), floor = below(band_table(g)), ceiling = V::load(ceiling_planck_ + g);
          const V share = V::load(fraction + g);
          floor.store(ceiling_planck_ + g);
          cross(beam, [&](const V* slants, const Real* transmittance, Real* upward_source) {
            const Slab<V> slab(slants[g / V::width], V::load(transmittance + g));
            slab.passage(share, planck, ceiling - planck).source.store(upward_source + g);
            return slab.passage(share, planck, floor - planck);
          });
        });
      };
      if (cover == 0)
        return for_each_beam([&](Beam<V>& beam, const auto& through) { beam.cross(through(slant, depth, fraction)); });
      const auto overlap = OverlapTerms<V>::of(layer(k), false);
      const bool opens = opens_block(k + 1);
      for_each_beam([&](Beam<V>& beam, const auto& through) {
        beam.cross(through(slant, depth, fraction), through(cloudy_slant, cloud_transmittance, cloud_source), cover.raw,
                   overlap, opens);
      });
    }

    template <bool Record>
    void ascend(int k) {
      const auto stored = [k](const Real* transmittance, const Real* source, int g) {
        return Passage<V>{V::load(transmittance + k * slots + g), V::load(source + k * slots + g)};
      };
      const S cover = layer(k)(cloud_cover);
      if (cover == 0)
        return step<Record>(true, k + 1, [&](Beam<V>& beam, int g) { beam.cross(stored(depth_, fraction_, g)); });
      const auto overlap = OverlapTerms<V>::of(layer(k), true);
      const bool opens = opens_block(k - 1);
      step<Record>(true, k + 1, [&](Beam<V>& beam, int g) {
        beam.cross(stored(depth_, fraction_, g), stored(cloud_transmittance_, cloud_source_, g), cover.raw, overlap,
                   opens);
      });
    }

    template <bool Record>
    __attribute__((noinline)) GRAPES_FLATTEN void transfer() {
      alignas(64) Real emissivity[slots] = {}, ground_fraction[slots];
      spread_bands(emissivity, [&](int band) { return column_.emissivity(band); });
      std::copy_n(fraction_, slots, ground_fraction);

      const auto top = BandNode<Real>::planck(layer(layers_ - 1)(ceiling_temperature));
      step<Record>(false, layers_, [&](Beam<V>&, int g) { top(band_table(g)).store(ceiling_planck_ + g); });
      for (int k = layers_ - 1; k >= 0; --k) descend<Record>(k);
      const auto skin = BandNode<Real>::planck(column_.skin_temperature());
      step<Record>(true, 0, [&](Beam<V>& beam, int g) {
        beam.reflect(V::load(emissivity + g), V::load(ground_fraction + g) * skin(band_table(g)));
      });
      for (int k = 0; k < layers_; ++k) ascend<Record>(k);
    }

    const CpuDriver& driver_;
    const Problem<Real>& problem_;
    Column<Real> column_;
    int layers_, pitch_, first_upper_ = 0;
    Real *state_, *totals_;                                           // [quantity or flux][layer]
    Real *depth_, *fraction_, *cloud_transmittance_, *cloud_source_;  // [layer][g-point]
    alignas(64) Real secant_[slots] = {}, ceiling_planck_[slots] = {};
    Beam<V> beams_[packs];
  };

  int layers_, pitch_;
  Kokkos::View<Real**, Kokkos::LayoutRight, Device> scratch_;
  Buffer<Real> gas_tables_[bands], band_table_;
};

}  // namespace grapes::radiation
