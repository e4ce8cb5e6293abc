#include "microphysics/ladder.hpp"

namespace grapes::microphysics {
namespace {

// What the staged kernels pass on, after the profiles of Scratch.
constexpr int amount_count = sizeof(Amounts<Scalar<float>>) / sizeof(float);
enum Intermediate {
  has_work = scratch_profiles,
  over_water,
  over_ice,
  first_amount,
  intermediates = first_amount + amount_count
};

/// The fields of a sub-step.
template <class Real>
struct Domain {
  using V = Scalar<Real>;
  Fields<Real> fields;
  typename UntunedDriver<Real>::Intermediates passed;
  typename UntunedDriver<Real>::Spans spans;
  LandedFields<Real> ground;
  SubStep<Real> step;

  struct Storage {
    const Domain& grid;
    int i, j;

    [[nodiscard]] GRAPES_INLINE Profile<V> variable(Variable v) const {
      return {grid.fields.origin[v] + j * grid.fields.stride_j + i, grid.fields.stride_k};
    }
    [[nodiscard]] GRAPES_INLINE Profile<V> scratch(int which) const {
      return {&grid.passed(i, 0, j, which), grid.passed.extent_int(0)};
    }
  };

  [[nodiscard]] GRAPES_INLINE Column<V, Storage> column(int i, int j) const { return {{*this, i, j}, step.levels - 1}; }
};

/// The falls from `first` to `last`.
template <class Real>
struct Sediment : Domain<Real> {
  int first, last;

  KOKKOS_FUNCTION void operator()(int i, int j) const {
    Landed<Scalar<Real>> landed;
    for (int what = first; what <= last; ++what)
      this->spans(i, j, what) = this->column(i, j).fall(static_cast<Fall>(what), this->step, landed);
    this->ground.add(i, j, landed);
  }
};

enum class Stage { all, ratios, humidities, melting, amounts, budget, condensation };

/// One of the stages that follow the falls, from memory to memory; or all of them at once.
template <class Real, Stage Which>
struct AtCell : Domain<Real> {
  using V = Scalar<Real>;

  KOKKOS_FUNCTION void operator()(int i, int j, int k) const {
    const auto column = this->column(i, j);
    const SubStep<Real>& step = this->step;
    const auto get = [&](Variable v) { return column.storage.variable(v)(k); };
    const auto passed = [&](int which) -> Real& { return this->passed(i, k, j, which); };
    const auto store = [&](const Cell<V>& cell) {
      const V values[] = {cell.t, cell.qv, cell.qc, cell.qi, cell.qr, cell.qs, cell.qg};
      for (int v = 0; v < updated_variables; ++v) column.storage.variable(static_cast<Variable>(v)).set(k, values[v]);
    };

    if constexpr (Which == Stage::all || Which == Stage::ratios) {
      const Span spans[falls] = {this->spans(i, j, 0), this->spans(i, j, 1), this->spans(i, j, 2)};
      if constexpr (Which == Stage::all) {
        column.update(k, step, spans);
      } else {
        const Cell<V> cell = column.after_fall(k, spans);
        if (step.number == 0) column.keep_heat(k, Heat<V>::of(cell.t, cell.qv));
        store(cell);
      }
    } else {
      if (Which != Stage::humidities && passed(has_work) == 0) return;
      Cell<V> cell{get(temperature), get(vapour), get(cloud), get(ice), get(rain), get(snow), get(graupel)};
      const Environment<V> air(get(density), get(pressure), column.kept_heat(k), step.seconds);
      using Values = Kokkos::Array<Real, amount_count>;
      if constexpr (Which == Stage::humidities) {
        Humidities<V> humidity{};
        passed(has_work) = Real(humidity.find(cell, air.p));
        passed(over_water) = humidity.water.saturated.raw, passed(over_ice) = humidity.ice.saturated.raw;
      } else if constexpr (Which == Stage::melting) {
        melt_and_freeze(cell, air, step.species);
        store(cell);
      } else if constexpr (Which == Stage::amounts) {
        const auto humidity = [&](int which) { return Humidity<V>::of(cell.qv, passed(which)); };
        const auto values = grapes::bit_cast<Values>(
            Processes<V>(cell, air, step.species).amounts(humidity(over_water), humidity(over_ice)));
        for (int n = 0; n < amount_count; ++n) passed(first_amount + n) = values[n];
      } else if constexpr (Which == Stage::budget) {
        Values values;
        for (int n = 0; n < amount_count; ++n) values[n] = passed(first_amount + n);
        apply_amounts(grapes::bit_cast<Amounts<V>>(values), cell, air.heat);
        store(cell);
      } else {
        condense(cell, air, step.rain_flush);
        store(cell);
      }
    }
  }
};

}  // namespace

template <class Real>
UntunedDriver<Real>::UntunedDriver(Extent cells, bool staged)
    : cells_(cells),
      staged_(staged),
      intermediates_("wsm6::intermediates", cells.nx, cells.nz, cells.ny, staged ? +intermediates : scratch_profiles),
      spans_("wsm6::spans", cells.nx, cells.ny) {}

template <class Real>
void UntunedDriver<Real>::run(const Fields<Real>& fields, const SubStep<Real>& first,
                              const LandedFields<Real>& ground) const {
  constexpr int word = sizeof(Real), state = updated_variables;
  for (Domain<Real> grid{fields, intermediates_, spans_, ground, first}; grid.step.number < first.count;
       ++grid.step.number) {
    if (!staged_) {
      for_each_column({"wsm6::sedimentation", fall_bytes<Real>}, cells_, Sediment<Real>{grid, 0, falls - 1});
      for_each_point({"wsm6::processes", process_bytes<Real>}, cells_, AtCell<Real, Stage::all>{grid});
      continue;
    }
    for_each_column({"wsm6::snow_and_graupel_fall", 7 * word}, cells_, Sediment<Real>{grid, 0, 0});
    for_each_column({"wsm6::rain_fall", 4 * word}, cells_, Sediment<Real>{grid, 1, 1});
    for_each_column({"wsm6::ice_fall", 4 * word}, cells_, Sediment<Real>{grid, 2, 2});
    for_each_point({"wsm6::ratios", (2 * state + 4) * word}, cells_, AtCell<Real, Stage::ratios>{grid});
    for_each_point({"wsm6::humidities", (state + 4) * word}, cells_, AtCell<Real, Stage::humidities>{grid});
    for_each_point({"wsm6::melting", (2 * state + 5) * word}, cells_, AtCell<Real, Stage::melting>{grid});
    for_each_point({"wsm6::amounts", (state + 7 + amount_count) * word}, cells_, AtCell<Real, Stage::amounts>{grid});
    for_each_point({"wsm6::budget", (2 * state + 3 + amount_count) * word}, cells_, AtCell<Real, Stage::budget>{grid});
    for_each_point({"wsm6::condensation", (2 * state + 4) * word}, cells_, AtCell<Real, Stage::condensation>{grid});
  }
}

template class UntunedDriver<float>;
template class UntunedDriver<double>;

}  // namespace grapes::microphysics
