// The stages of a call for a chunk of columns, as kernels of scalar code. A thread takes a group of four g-points of
// one band. The GPU's driver and the lower rungs of the ladder compose these.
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
  int groups = 0;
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
    const int layers = this->problem.layers();
    GRAPES_UNROLL(10)
    for (int k = 0; k < layers; ++k) {
      const typename Chunk<Real>::Layer layer{this->state_of(column, k)};
      vapour += layer(h2o);
      dry += layer(dry_air);
    }
    this->water(column) = Column<Real>(this->problem, this->first + column).precipitable_water(vapour, dry).raw;
  }
};

/// The gas optics of a group in one layer.
template <class Real>
struct Optics {
  Row<Real> depth, fraction;
};

/// Works them out from the tables.
template <class Real>
struct ComputedOptics {
  using S = Scalar<Real>;
  using Layer = typename Chunk<Real>::Layer;
  Buffer<const Real> gas_table;  // [group][row][g-point]

  GRAPES_INLINE Optics<Real> operator()(const Chunk<Real>& chunk, const Group& group, int column, int /*number*/,
                                        int k) const {
    const auto* rows = reinterpret_cast<const Row<Real>*>(gas_table.data()) + group.first_row;
    RowSum depth{rows}, fraction{rows};
    gas_optics<0, bands>(group.band, Layer{chunk.state_of(column, k)}, chunk.problem.reference, depth, fraction);
    return {depth.value, fraction.value};
  }

  /// Adds up weighted rows as gas optics names them.
  struct RowSum {
    const Row<Real>* rows;
    Row<Real> value = {};

    template <class... Weights>
    GRAPES_INLINE void operator()(S first, Weights... weights) {
      const Row<Real>* next = rows + static_cast<int>(first.raw);
      const auto add = [&](S weight) {
        const Row<Real> row = *next++;
        for (int g = 0; g < group_width; ++g) value.point[g] += weight.raw * row.point[g];
      };
      (add(weights), ...);
    }
  };

  /// Finds the code of `band` among those from `First` to before `Last`.
  template <int First, int Last>
  static GRAPES_INLINE void gas_optics(int band, const Layer& layer, const ReferenceAtmosphere<Real>& reference,
                                       RowSum& depth, RowSum& fraction) {
    if constexpr (Last - First > 1) {
      constexpr int middle = (First + Last) / 2;
      band < middle ? gas_optics<First, middle>(band, layer, reference, depth, fraction)
                    : gas_optics<middle, Last>(band, layer, reference, depth, fraction);
    } else {
      const auto sum = [&](const auto& optics) {
        optics.optical_depth(depth);
        optics.planck_fraction(fraction);
      };
      if (layer(level) < first_upper_level) {
        sum(GasOptics<First, false, S, Layer>(layer, reference));
      } else {
        sum(GasOptics<First, true, S, Layer>(layer, reference));
      }
    }
  }
};

/// Takes a group through a column, down and up again. `Source` gives the Optics.
template <class Real, bool Record, class Source>
struct Sweep : Chunk<Real> {
  using S = Scalar<Real>;
  using Layer = typename Chunk<Real>::Layer;
  using Spectral = typename Spectra<Real>::Quantity;
  Buffer<Group> group_list;
  Source optics;
  Buffer<const Real> band_table;

  KOKKOS_FUNCTION void operator()(int slot, int number, int /*unused*/) const {
    const int layers = this->problem.layers();
    const Column<Real> column(this->problem, this->first + slot);
    const Group group = group_list(number);
    const auto table = [&](int row) { return S(band_table(group.band * BandRows::count + row)); };
    const auto planck = [&](S t) { return BandNode<Real>::planck(t)(table); };
    const S secant = diffusivity(group.band, S(this->water(slot)));

    Beam<S> beams[group_width];
    const auto record = [&]([[maybe_unused]] Spectral what, [[maybe_unused]] int k,
                            [[maybe_unused]] const auto& value_of) {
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
      const Optics<Real> gas = optics(*this, group, slot, number, k);
      record(Spectral::gas_depth, k, [&](int g) { return gas.depth.point[g]; });
      record(Spectral::planck_fraction, k, [&](int g) { return gas.fraction.point[g]; });

      if (step == layers) {
        const S emissivity = column.emissivity(group.band), skin = planck(column.skin_temperature());
        for (int g = 0; g < group_width; ++g) beams[g].reflect(emissivity, gas.fraction.point[g] * skin);
        arrive(true, 0);
        opens = true;
      }

      const S inside = planck(t_inside), change = planck(t_exit) - inside;
      const auto through = [&](int g, S more) {
        return Slab<S>(max(secant * gas.depth.point[g], 0) + more).passage(gas.fraction.point[g], inside, change);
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

/// The stages run on these.
template <class Real>
struct Workings {
  Chunk<Real> chunk;
  Buffer<Group> groups;
  ComputedOptics<Real> optics;
  Buffer<const Real> band_table;  // [band][row]
  int capacity;                   ///< the columns of a chunk

  /// Columns go through in equal chunks of about `most_layers`.
  Workings(const Problem<Real>& problem, std::int64_t most_layers, const Arena<Real>& arena = {}) : chunk{problem} {
    std::vector<Group> list;
    std::vector<Real> gas, by_band;
    const std::vector<double> rows = band_rows();
    for (int band = 0; band < bands; ++band) {
      for (int g = 0; g < g_points_in(band); g += group_width) {
        const int points = std::min(g_points_in(band) - g, +group_width);
        list.push_back({band, first_g_point[band] + g, points, static_cast<int>(gas.size() / group_width)});
        append_gas_rows(band, g, group_width, gas);
      }
      for (int row = 0; row < BandRows::count; ++row) by_band.push_back(static_cast<Real>(rows[row * bands + band]));
    }
    groups = to_device("rrtm::groups", list);
    optics.gas_table = to_device("rrtm::gas_table", gas);
    band_table = to_device("rrtm::band_table", by_band);

    const std::int64_t columns = problem.cells.columns(), layers = problem.layers();
    capacity = divide_up(divide_up(columns, divide_up(columns * layers, most_layers)), tile_width) * tile_width;
    chunk.groups = groups.extent_int(0);
    const std::int64_t state = capacity * layers * quantities,
                       all = state + capacity * (layers + 1) * chunk.groups * fluxes;
    const Buffer<Real> scratch = arena.lend("rrtm::scratch", all);
    chunk.state = Kokkos::subview(scratch, std::pair(std::int64_t{0}, state));
    chunk.partial = Kokkos::subview(scratch, std::pair(state, all));
    chunk.water = allocate<Real>("rrtm::precipitable_water", capacity);
  }

  /// Runs all stages on each chunk. `launch(label, box, kernel)` launches a simple one, and `transfer(chunk)` the rest.
  template <class Launch, class Transfer>
  void run(const Problem<Real>& problem, const Launch& launch, const Transfer& transfer) const {
    const int layers = problem.layers(), interfaces = problem.cells.nz + 1;
    constexpr int word = sizeof(Real), inputs = 10, outputs = 6;
    Chunk<Real> part = chunk;
    part.problem = problem;
    for (part.first = problem.first_column; part.first < problem.last_column; part.first += capacity) {
      part.count = std::min(problem.last_column - part.first, capacity);
      launch(Label{"rrtm::describe_layers", word * (inputs + cloud_cover + 1)}, Extent{part.count, 1, layers},
             DescribeLayers<Real>{part});
      launch(Label{"rrtm::sum_water", word * 2 * layers}, Extent{part.count, 1, 1}, SumWater<Real>{part});
      transfer(part);
      launch(Label{"rrtm::sum_groups", word * (part.groups + 1)}, Extent{part.count, fluxes, interfaces},
             SumGroups<Real>{part});
      launch(Label{"rrtm::publish", word * (fluxes + 1 + outputs)}, Extent{part.count, 1, interfaces},
             Publish<Real>{part});
    }
  }

  /// What a sweep writes for a group of a column, and its share of the layers' state if it reads `per_layer` values.
  [[nodiscard]] double sweep_bytes(int per_layer) const {
    return sizeof(Real) * chunk.problem.layers() * (int{fluxes} + 1.0 * per_layer / chunk.groups);
  }
};

}  // namespace grapes::radiation
