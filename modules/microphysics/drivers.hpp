// Two compositions of the stages in column.hpp over the listed columns.
//
// A CPU gathers a pack of columns into its cache and runs the whole call on it. A GPU has no cache to hold a column,
// but needs many threads with few registers, so it launches each stage over all columns, in place.
#pragma once

#include "microphysics/survey.hpp"

namespace grapes::microphysics {

/// What has landed so far in a call, by class, at each column.
template <class Real>
struct LandedFields {
  Field<Real> ice, rain, snow, graupel;

  GRAPES_INLINE void add(int i, int j, const Landed<Scalar<Real>>& landed) const {
    const auto to = [&](const Field<Real>& field, Scalar<Real> amount) {
      if (amount > 0) field(i, j) += amount.raw;  // the other falls own the other fields
    };
    to(ice, landed.ice), to(rain, landed.rain), to(snow, landed.snow), to(graupel, landed.graupel);
  }
};

/// The most that the falls and the processes move for a cell. Both skip the classes that it lacks.
template <class Real>
inline constexpr std::size_t fall_bytes = 11 * sizeof(Real);
template <class Real>
inline constexpr std::size_t process_bytes = (variables + updated_variables) * sizeof(Real);

template <class Real>
class PackDriver {
  using V = Pack<Real>;
  static constexpr int profiles = variables + scratch_profiles;

  /// One thread's copy of a pack of columns: [level][profile][lane].
  struct Storage {
    Real* data;
    [[nodiscard]] Profile<V> variable(int v) const { return {data + v * V::width, profiles * V::width}; }
    [[nodiscard]] Profile<V> scratch(Scratch s) const { return variable(variables + s); }
  };

 public:
  PackDriver(Extent cells, const Arena<Real>& /*unused*/)
      : storage_("wsm6::packs", workers(), cells.nz * profiles * V::width) {}

  void run(const Fields<Real>& fields, const Survey<Real>& survey, const SubStep<Real>& first,
           const LandedFields<Real>& ground) const {
    const int count = survey.count();
    const int packs = divide_up(count, V::width);
    for_each_task({"wsm6::columns", process_bytes<Real> * survey.cells_worked() / std::max(packs, 1)}, packs, 8,
                  [&](int pack, int worker) {
                    const ActiveColumn* columns = &survey.list(pack * V::width);
                    const int lanes = std::min(count - pack * V::width, +V::width);
                    int offsets[V::width], top = 0;
                    for (int lane = 0; lane < V::width; ++lane) {
                      const ActiveColumn& column =
                          columns[std::min(lane, lanes - 1)];  // spare lanes repeat the last column
                      offsets[lane] = column.j * fields.stride_j + column.i;
                      top = std::max(top, column.top);
                    }
                    const Column<V, Storage> column{{&storage_(worker, 0)}, top};

                    // Sedimentation looks one cell above the top.
                    transfer<true>(fields, offsets, lanes, column.storage, std::min(top + 2, first.levels));
                    Landed<V> landed;
                    for (SubStep<Real> step = first; step.number < step.count; ++step.number) {
                      Span spans[falls];
                      for (int what = 0; what < falls; ++what)
                        spans[what] = column.fall(static_cast<Fall>(what), step, landed);
                      for (int k = 0; k <= top; ++k) column.update(k, step, spans);
                    }
                    transfer<false>(fields, offsets, lanes, column.storage, top + 1);

                    const auto scatter = [&](V amount, const Field<Real>& field) {
                      Real values[V::width];
                      amount.store(values);
                      for (int lane = 0; lane < lanes; ++lane) field(columns[lane].i, columns[lane].j) = values[lane];
                    };
                    scatter(landed.ice, ground.ice);
                    scatter(landed.rain, ground.rain);
                    scatter(landed.snow, ground.snow);
                    scatter(landed.graupel, ground.graupel);
                  });
  }

 private:
  /// Copies the lowest `levels` cells into the pack, or back out of it.
  template <bool In>
  static void transfer(const Fields<Real>& fields, const int* offsets, int lanes, const Storage& storage, int levels) {
    const bool adjacent = lanes == V::width && offsets[lanes - 1] - offsets[0] == lanes - 1;
    for (int k = 0; k < levels; ++k) {
      for (int v = 0; v < (In ? variables : updated_variables); ++v) {
        Real* level = fields.origin[v] + k * fields.stride_k;
        Real* pack = storage.variable(v).ground + k * profiles * V::width;
        if (adjacent) {
          In ? V::load(level + offsets[0]).store(pack) : V::load(pack).store(level + offsets[0]);
        } else {
          for (int lane = 0; lane < V::width; ++lane)
            In ? pack[lane] = level[offsets[lane]] : level[offsets[lane]] = pack[lane];
        }
      }
    }
  }

  Kokkos::View<Real**, Kokkos::LayoutRight, Device> storage_;
};

/// The kernels of a GPU. A thread owns the column in one slot of the list.
template <class Real>
struct Stages {
  using V = Scalar<Real>;
  static constexpr int slots_per_tile = 32;
  static constexpr int threads_per_column = 8;  // when cells are updated

  struct Storage {
    const Stages& stages;
    int offset;
    Real* tile;  // [level][profile][slot]

    [[nodiscard]] GRAPES_INLINE Profile<V> variable(Variable v) const {
      return {stages.fields.origin[v] + offset, stages.fields.stride_k};
    }
    [[nodiscard]] GRAPES_INLINE Profile<V> scratch(Scratch s) const {
      return {tile + s * slots_per_tile, scratch_profiles * slots_per_tile};
    }
  };

  Fields<Real> fields;
  ListColumns<Real> active;
  Buffer<Real> scratch;
  Kokkos::View<Span* [falls], Kokkos::LayoutLeft, Device> spans;
  LandedFields<Real> ground;
  SubStep<Real> step;

  [[nodiscard]] GRAPES_INLINE Column<V, Storage> column(int slot) const {
    const ActiveColumn at = active.list(slot);
    const std::int64_t tile = slot / slots_per_tile;
    Real* first = &scratch(tile * step.levels * scratch_profiles * slots_per_tile + slot % slots_per_tile);
    return {{*this, at.j * fields.stride_j + at.i, first}, at.top};
  }
};

template <class Real>
struct FallKernel : Stages<Real> {
  KOKKOS_FUNCTION void operator()(int thread, int what, int block) const {
    const int slot = block * block_size + thread;  // the falls of a column run together, and share its air in the cache
    if (slot >= this->active.count()) return;
    Landed<Scalar<Real>> landed;
    const auto fall = static_cast<Fall>(what);
    this->spans(slot, what) = this->column(slot).fall(fall, this->step, landed);
    const ActiveColumn at = this->active.list(slot);
    this->ground.add(at.i, at.j, landed);
  }
};

template <class Real>
struct UpdateKernel : Stages<Real> {
  KOKKOS_FUNCTION void operator()(int slot, int /*unused*/, int first) const {
    if (slot >= this->active.count()) return;
    const auto column = this->column(slot);
    const Span spans[falls] = {this->spans(slot, 0), this->spans(slot, 1), this->spans(slot, 2)};
    for (int k = first; k <= column.top; k += Stages<Real>::threads_per_column) column.update(k, this->step, spans);
  }
};

template <class Real>
class StageDriver {
  static constexpr int tile = Stages<Real>::slots_per_tile;

 public:
  StageDriver(Extent cells, const Arena<Real>& arena)
      : scratch_(arena.lend("wsm6::scratch",
                            std::int64_t{divide_up(cells.columns(), tile)} * tile * cells.nz * scratch_profiles)),
        spans_("wsm6::spans", cells.columns()) {}

  void run(const Fields<Real>& fields, const Survey<Real>& survey, const SubStep<Real>& first,
           const LandedFields<Real>& ground) const {
    const int slots = survey.list.extent_int(0);
    const Extent fall_box{block_size, falls, divide_up(slots, block_size)},
        update_box{slots, 1, Stages<Real>::threads_per_column};
    const double cells = survey.cells_worked();
    constexpr int blocks = sizeof(Real) == 4 ? 6 : 3;
    for (Stages<Real> stages{fields, survey, scratch_, spans_, ground, first}; stages.step.number < first.count;
         ++stages.step.number) {
      launch<blocks>({"wsm6::sedimentation", fall_bytes<Real> * cells / static_cast<double>(fall_box.cells())},
                     fall_box, FallKernel<Real>{stages});
      launch<blocks>({"wsm6::processes", process_bytes<Real> * cells / static_cast<double>(update_box.cells())},
                     update_box, UpdateKernel<Real>{stages});
    }
  }

 private:
  Buffer<Real> scratch_;
  decltype(Stages<Real>::spans) spans_;
};

}  // namespace grapes::microphysics
