// The GPU's driver. A thread takes four g-points of one band through one column, down and up again, and neighbouring
// threads take neighbouring columns, so that they run the same band's code and read mostly the same table rows. The
// optics are computed again on the way up, which costs less than keeping them: no g-point ever leaves the registers.
#pragma once

#include <vector>

#include "core/launch.hpp"
#include "radiation/gas_optics.hpp"
#include "radiation/problem.hpp"

namespace grapes::radiation {

inline constexpr int group_width = 4;
inline constexpr int tile_width = 32;  ///< columns whose scratch is interleaved

/// The g-points of one thread.
struct Group {
  int band, first_point, points;
  int first_row;  ///< in the table of all groups
};

/// One table row of a group, which a single instruction loads.
template <class Real>
struct alignas(16) Row {
  Real point[group_width];
};

/// A run of columns and its scratch.
template <class Real>
struct Chunk {
  using S = Scalar<Real>;
  Problem<Real> problem;
  Buffer<Real> state;    // [tile][layer][quantity][column]
  Buffer<Real> partial;  // [tile][group][interface][flux][column]; group 0 ends up with the totals
  Buffer<Real> water;    // [column]
  int groups;
  int first = 0, count = 0;

  struct Layer {
    const Real* first;
    GRAPES_INLINE S operator()(int quantity) const { return first[quantity * tile_width]; }
  };

  [[nodiscard]] GRAPES_INLINE Real* state_of(int column, int k) const {
    return &state((column / tile_width * problem.layers() + k) * quantities * tile_width + column % tile_width);
  }
  [[nodiscard]] GRAPES_INLINE Real& flux(int column, int group, int k, int which) const {
    const int interface = (column / tile_width * groups + group) * (problem.layers() + 1) + k;
    return partial((interface * fluxes + which) * tile_width + column % tile_width);
  }
};

template <class Real>
struct DescribeLayers : Chunk<Real> {
  KOKKOS_FUNCTION void operator()(int column, int /*unused*/, int k) const {
    Real* layer = this->state_of(column, k);
    Column<Real>(this->problem, this->first + column).describe_layer(k, [&](int quantity, Scalar<Real> value) {
      layer[quantity * tile_width] = value.raw;
    });
  }
};

template <class Real>
struct SumWater : Chunk<Real> {
  KOKKOS_FUNCTION void operator()(int column, int /*unused*/, int /*unused*/) const {
    Scalar<Real> vapour = 0, dry = 0;
    GRAPES_UNROLL(10)
    for (int k = 0; k < this->problem.layers(); ++k) {
      const typename Chunk<Real>::Layer layer{this->state_of(column, k)};
      vapour += layer(h2o);
      dry += layer(dry_air);
    }
    this->water(column) = Column<Real>(this->problem, this->first + column).precipitable_water(vapour, dry).raw;
  }
};

template <class Real, bool Record>
struct Sweep : Chunk<Real> {
  using S = Scalar<Real>;
  using Layer = typename Chunk<Real>::Layer;
  using Spectral = typename Spectra<Real>::Quantity;
  Buffer<Group> group_list;
  Buffer<const Real> gas_table;   // [group][row][g-point]
  Buffer<const Real> band_table;  // [band][row]

  /// Adds up weighted rows as gas optics names them.
  struct RowSum {
    const Row<Real>* rows;
    Real value[group_width] = {};

    template <class... Weights>
    GRAPES_INLINE void operator()(S first, Weights... weights) {
      const Row<Real>* next = rows + static_cast<int>(first.raw);
      const auto add = [&](S weight) {
        const Row<Real> row = *next++;
        for (int g = 0; g < group_width; ++g) value[g] += weight.raw * row.point[g];
      };
      (add(weights), ...);
    }
  };

  /// Finds the code of `band` among those from `First` to before `Last`.
  template <int First, int Last>
  GRAPES_INLINE void gas_optics(int band, const Layer& layer, RowSum& depth, RowSum& fraction) const {
    if constexpr (Last - First > 1) {
      constexpr int middle = (First + Last) / 2;
      band < middle ? gas_optics<First, middle>(band, layer, depth, fraction)
                    : gas_optics<middle, Last>(band, layer, depth, fraction);
    } else {
      const auto sum = [&](const auto& optics) {
        optics.optical_depth(depth);
        optics.planck_fraction(fraction);
      };
      if (layer(level) < first_upper_level) {
        sum(GasOptics<First, false, S, Layer>(layer, this->problem.reference));
      } else {
        sum(GasOptics<First, true, S, Layer>(layer, this->problem.reference));
      }
    }
  }

  KOKKOS_FUNCTION void operator()(int slot, int number, int /*unused*/) const {
    const int layers = this->problem.layers();
    const Column<Real> column(this->problem, this->first + slot);
    const Group group = group_list(number);
    const auto* rows = reinterpret_cast<const Row<Real>*>(gas_table.data()) + group.first_row;
    const auto table = [&](int row) { return S(band_table(group.band * BandRows::count + row)); };
    const auto planck = [&](S t) { return BandNode<Real>::planck(t)(table); };
    const S secant = diffusivity(group.band, S(this->water(slot)));

    Beam<S> beams[group_width];
    const auto record = [&](Spectral what, int k, const auto& value_of) {
      if constexpr (Record) {
        Real values[group_width];
        for (int g = 0; g < group_width; ++g) values[g] = S(value_of(g)).raw;
        column.record(what, k, group.first_point, group.points, values);
      }
    };
    const auto arrive = [&](bool upward, int interface) {
      Real* flux = &this->flux(slot, number, interface, upward ? all_up : all_down);
      flux[0] = (beams[0].all_sky + beams[1].all_sky + beams[2].all_sky + beams[3].all_sky).raw;
      flux[tile_width] = (beams[0].clear_sky + beams[1].clear_sky + beams[2].clear_sky + beams[3].clear_sky).raw;
      record(upward ? Spectral::flux_up : Spectral::flux_down, interface, [&](int g) { return beams[g].all_sky; });
    };

    arrive(false, layers);
    bool opens = true;
    // One loop for both ways, so that the code of the 16 bands exists once.
    for (int step = 0; step < 2 * layers; ++step) {
      const bool upward = step >= layers;
      const int k = upward ? step - layers : layers - 1 - step;
      const Layer layer{this->state_of(slot, k)};
      const S cover = layer(cloud_cover), t_inside = layer(temperature);
      const S t_exit = layer(upward ? ceiling_temperature : floor_temperature);
      RowSum depth{rows}, fraction{rows};
      gas_optics<0, bands>(group.band, layer, depth, fraction);
      record(Spectral::gas_depth, k, [&](int g) { return depth.value[g]; });
      record(Spectral::planck_fraction, k, [&](int g) { return fraction.value[g]; });

      if (step == layers) {
        const S emissivity = column.emissivity(group.band), skin = planck(column.skin_temperature());
        for (int g = 0; g < group_width; ++g) beams[g].reflect(emissivity, fraction.value[g] * skin);
        arrive(true, 0);
        opens = true;
      }

      const S inside = planck(t_inside), change = planck(t_exit) - inside;
      const auto through = [&](int g, S more) {
        return Slab<S>(max(secant * depth.value[g], 0) + more).passage(fraction.value[g], inside, change);
      };
      Passage<S> air[group_width];
      for (int g = 0; g < group_width; ++g) air[g] = through(g, -0.0);
      if (cover == 0) {
        for (int g = 0; g < group_width; ++g) beams[g].cross(air[g]);
      } else {
        const S cloud_depth = Cloud<Real>(layer).optical_depth(table);
        const auto overlap = OverlapTerms<S>::of(layer, upward);
        for (int g = 0; g < group_width; ++g)
          beams[g].cross(air[g], through(g, secant * cloud_depth), cover, overlap, opens);
        record(Spectral::cloud_depth, k, [&](int) { return cloud_depth; });
      }
      opens = cover == 0 || this->problem.options.overlap == Overlap::random;
      arrive(upward, upward ? k + 1 : k);
    }
  }
};

template <class Real>
struct SumGroups : Chunk<Real> {
  KOKKOS_FUNCTION void operator()(int column, int which, int k) const {
    Real total = 0;
    GRAPES_UNROLL(19)
    for (int group = 0; group < this->groups; ++group) total += this->flux(column, group, k, which);
    this->flux(column, 0, k, which) = total;
  }
};

template <class Real>
struct Publish : Chunk<Real> {
  KOKKOS_FUNCTION void operator()(int column, int /*unused*/, int k) const {
    Column<Real>(this->problem, this->first + column).publish(k, [&](Flux which, int at) {
      return this->flux(column, 0, at, which);
    });
  }
};

template <class Real>
class GpuDriver {
 public:
  explicit GpuDriver(const Problem<Real>& problem) {
    std::vector<Group> groups;
    std::vector<Real> gas, by_band;
    const std::vector<double> rows = band_rows();
    for (int band = 0; band < bands; ++band) {
      for (int g = 0; g < g_points_in(band); g += group_width) {
        const int points = std::min(g_points_in(band) - g, +group_width);
        groups.push_back({band, first_g_point[band] + g, points, static_cast<int>(gas.size() / group_width)});
        append_gas_rows(band, g, group_width, gas);
      }
      for (int row = 0; row < BandRows::count; ++row) by_band.push_back(static_cast<Real>(rows[row * bands + band]));
    }
    groups_ = to_device("rrtm::groups", groups);
    gas_table_ = to_device("rrtm::gas_table", gas);
    band_table_ = to_device("rrtm::band_table", by_band);

    // Columns go through in equal chunks, so that the scratch does not grow with the grid.
    constexpr std::int64_t layers_per_chunk = 1'500'000;
    const std::int64_t columns = problem.cells.columns(), layers = problem.layers();
    chunk_ = divide_up(divide_up(columns, divide_up(columns * layers, layers_per_chunk)), tile_width) * tile_width;
    state_ = allocate<Real>("rrtm::layers", chunk_ * layers * quantities);
    partial_ = allocate<Real>("rrtm::partial_fluxes", chunk_ * (layers + 1) * groups.size() * fluxes);
    water_ = allocate<Real>("rrtm::precipitable_water", chunk_);
  }

  void run(const Problem<Real>& problem) const {
    const int columns = static_cast<int>(problem.cells.columns()), interfaces = problem.cells.nz + 1;
    for (Chunk<Real> chunk{problem, state_, partial_, water_, groups_.extent_int(0)}; chunk.first < columns;
         chunk.first += chunk_) {
      chunk.count = std::min(columns - chunk.first, chunk_);
      launch<4>("rrtm::describe_layers", {chunk.count, 1, problem.layers()}, DescribeLayers<Real>{chunk});
      launch("rrtm::sum_water", {chunk.count, 1, 1}, SumWater<Real>{chunk});
      problem.wants_spectra() ? sweep<true>(chunk) : sweep<false>(chunk);
      launch("rrtm::sum_groups", {chunk.count, fluxes, interfaces}, SumGroups<Real>{chunk}, tile_width);
      launch("rrtm::publish", {chunk.count, 1, interfaces}, Publish<Real>{chunk});
    }
  }

 private:
  /// Columns are the fast index, so the whole GPU works on a few bands at a time: all 16 overflow its instruction
  /// cache.
  template <bool Record>
  void sweep(const Chunk<Real>& chunk) const {
    launch<sizeof(Real) == 4 ? 6 : 4>("rrtm::sweep", {chunk.count, chunk.groups, 1},
                                      Sweep<Real, Record>{chunk, groups_, gas_table_, band_table_}, tile_width);
  }

  Buffer<Group> groups_;
  Buffer<Real> gas_table_, band_table_, state_, partial_, water_;
  int chunk_;
};

}  // namespace grapes::radiation
