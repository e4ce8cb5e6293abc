// Finds the columns that need work, and how high up. Most of the sky is clear, and costs no more than this.
#pragma once

#include "core/launch.hpp"
#include "core/plain_launch.hpp"
#include "microphysics/column.hpp"
#include "microphysics/wsm6.hpp"

namespace grapes::microphysics {

/// The 3-D fields of a call. They share their strides, so one offset finds a cell in all of them.
template <class Real>
struct Fields {
  Real* origin[variables];
  int stride_j, stride_k;

  Fields(const State<Real>& s, const Air<Real>& air)
      : origin{s.t.address(0, 0),  s.qv.address(0, 0), s.qc.address(0, 0), s.qi.address(0, 0), s.qr.address(0, 0),
               s.qs.address(0, 0), s.qg.address(0, 0), writable(air.rho),  writable(air.p),    writable(air.dz)},
        stride_j(s.t.layout().stride_j),
        stride_k(s.t.layout().stride_k) {}

 private:
  // The stages write only the first `updated_variables`.
  static Real* writable(const ConstField<Real>& field) { return const_cast<Real*>(field.address(0, 0)); }
};

struct ActiveColumn {
  int i, j;
  int top;  ///< its highest cell that needs work
};

/// Looks down each column for the first cell that needs work.
template <class Real>
struct FindTops {
  using V = Pack<Real>;
  Fields<Real> fields;
  Field<Real> cells_to_work;  // top + 1
  int levels;

  KOKKOS_FUNCTION void operator()(const Strip& strip) const {
    V found[divide_up(Strip::max_width, V::width)];
    const int packs = on_gpu ? 1 : divide_up(strip.last - strip.first, V::width);
    for (int n = 0; n < packs; ++n) found[n] = 0;
    for (int k = levels - 1, searching = packs; k >= 0 && searching > 0; --k) {
      searching = 0;
      for (int n = 0; n < packs; ++n) {
        if (all(found[n] > 0)) continue;
        const int i = strip.first + n * V::width, offset = strip.j * fields.stride_j + k * fields.stride_k + i;
        const auto get = [&](Variable v) { return V::load(fields.origin[v] + offset, strip.last - i); };
        const Cell<V> cell{get(temperature), get(vapour), get(cloud), get(ice), get(rain), get(snow), get(graupel)};
        found[n] = max(found[n], where(needs_work(cell, get(pressure)), V(k + 1)));
        ++searching;
      }
    }
    for (int n = 0; n < packs; ++n) found[n].store(cells_to_work.address(strip.first + n * V::width, strip.j));
  }
};

/// Lists the columns that need work, in order.
template <class Real>
struct ListColumns {
  using value_type = int;
  Field<Real> cells_to_work;
  Kokkos::View<ActiveColumn*, Device> list;
  Kokkos::View<int, Device> count;

  KOKKOS_FUNCTION void operator()(int column, int& slot, bool final) const {
    const int nx = cells_to_work.layout().cells.nx, i = column % nx, j = column / nx;
    const int top = static_cast<int>(cells_to_work(i, j)) - 1;
    if (top >= 0) {
      if (final) list(slot) = {i, j, top};
      ++slot;
    }
    if (final && column + 1 == list.extent_int(0)) count() = slot;
  }
};

/// The count stays on the device, so that a GPU's host need not wait for it.
template <class Real>
struct Survey : ListColumns<Real> {
  explicit Survey(Extent cells)
      : ListColumns<Real>{Field<Real>("wsm6::cells_to_work", Layout::surface(cells)),
                          Kokkos::View<ActiveColumn*, Device>("wsm6::active_columns", cells.columns()),
                          Kokkos::View<int, Device>("wsm6::active_count")} {}

  void run(const Fields<Real>& fields, Extent cells) const {
    // It reads the cells that are left out, and one more. They are known only afterwards, so this counts the last
    // call's.
    const double unread = (cells_worked() - static_cast<double>(cells.columns())) / static_cast<double>(cells.cells());
    for_each_strip({"wsm6::find_tops", 8 * sizeof(Real) * std::min(1 - unread, 1.0)}, cells,
                   FindTops<Real>{fields, this->cells_to_work, cells.nz});
    const Launching launching("wsm6::list_columns", cells.surface());
    Kokkos::parallel_scan("wsm6::list_columns", Kokkos::RangePolicy<Device>(0, this->list.extent_int(0)),
                          static_cast<const ListColumns<Real>&>(*this));
  }

  /// The cells up to the tops of all columns, for a profile's count of bytes; 0 without one.
  [[nodiscard]] double cells_worked() const {
    if (!Launching::counted()) return 0;
    const ConstField<Real> tops = this->cells_to_work;
    return sum_columns(
        "profile::count", tops.layout().cells, KOKKOS_LAMBDA(int i, int j, double& sum) { sum += double{tops(i, j)}; });
  }
};

}  // namespace grapes::microphysics
