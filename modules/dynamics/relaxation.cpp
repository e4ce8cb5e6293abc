#include "dynamics/relaxation.hpp"

#include "core/launch.hpp"
#include "grapes/error.hpp"

namespace grapes::dynamics {
namespace {

template <class Real>
struct Relax {
  Buffer<typename Relaxation<Real>::Column> columns;
  ConstField<Real> target;
  State<Real> state;

  GRAPES_INLINE void operator()(int n, int /*unused*/, int k) const {
    const auto column = columns(n);
    const Real in_cell = k < state.x.pi.layout().cells.nz ? 1 : 0;
    Real* values[variables] = {state.x.u.address(column.i, column.j, k), state.x.v.address(column.i, column.j, k),
                               state.x.w.address(column.i, column.j, k), state.x.theta.address(column.i, column.j, k),
                               state.x.pi.address(column.i, column.j, k)};
    GRAPES_UNROLL(6)
    for (int c = 0; c < water_classes; ++c)
      values[variables - water_classes + c] = state.water[c].address(column.i, column.j, k);
    Real relaxed[variables];  // a GPU loads them all before it stores one
    GRAPES_UNROLL(11)
    for (int v = 0; v < variables; ++v) {
      const Real weight = (v == 0 ? column.u : (v == 1 ? column.v : column.centre)) * (v == 2 || v == 3 ? 1 : in_cell);
      relaxed[v] = *values[v] + weight * (target(n, v, k) - *values[v]);
    }
    GRAPES_UNROLL(11)
    for (int v = 0; v < variables; ++v) *values[v] = relaxed[v];
  }
};

}  // namespace

template <class Real>
Relaxation<Real>::Relaxation(const Setup& setup) {
  std::vector<Column> columns;
  for (const RimColumn& c : rim_columns(setup.grid, setup.options))
    columns.push_back({c.i, c.j, static_cast<Real>(c.u), static_cast<Real>(c.v), static_cast<Real>(c.centre)});
  if (columns.empty()) return;
  const Extent extent{static_cast<int>(columns.size()), variables, setup.grid.extent.nz + 1};
  if (setup.boundary.extent != extent) throw InputError("dynamics: the boundary data does not fit the rim");
  columns_ = to_device("dynamics::rim", columns);
  target_ = make_field<Real>("dynamics::boundary", Layout::volume(extent, 0), setup.boundary);
}

template <class Real>
void Relaxation<Real>::apply(const State<Real>& state) const {
  const Extent extent = target_.layout().cells;
  for_each_cell({"dynamics::relax", 3 * variables * sizeof(Real)}, {extent.nx, 1, extent.nz},
                Relax<Real>{columns_, target_, state});
}

template class Relaxation<float>;
template class Relaxation<double>;

}  // namespace grapes::dynamics
