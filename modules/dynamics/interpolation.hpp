// Lagrange interpolation in index space, for a pack of neighbouring arrival points and any number of fields.
//
// A CPU's gather instructions are slow, but neighbours mostly depart from neighbouring cells. So the lanes are grouped
// by how many columns they have come, and each group is served by plain vector loads. A GPU thread is one such group.
#pragma once

#include "core/edges.hpp"
#include "core/field.hpp"
#include "core/pack.hpp"
#include "dynamics/state.hpp"

namespace grapes::dynamics {

template <class T>
struct Vector {
  T x, y, z;
};

/// The nodes of a field along one direction.
template <class Real>
struct Axis {
  Real first, last;             ///< departure points are held between these
  Real last_interval;           ///< the node at its lower end
  Real period, inverse_period;  ///< 0 if closed

  /// Towards another rank, the nodes end one short of the halo.
  Axis(int cells, int stagger, const Beyond& beyond, int halo) {
    constexpr int far = 1 << 22;  // floats still count in halves here
    const bool wraps = beyond.wraps != 0;
    const int low = wraps ? -far : -std::min(beyond.before, halo - 1);
    const int high = wraps ? far - 1 : cells + stagger - 1 + std::clamp(halo - 1 - stagger, 0, beyond.after);
    first = low, last = high, last_interval = std::max(high - 1, low);
    period = wraps ? cells : 0, inverse_period = wraps ? Real(1) / cells : 0;
  }
};

/// The `Order` nodes of an Axis around a point.
template <class V, int Order>
struct Nodes {
  V offset;  ///< from the arrival point to the node just below the departure point
  V weights[Order];

  GRAPES_INLINE Nodes(const Axis<typename V::Real>& axis, V index, V shift) {
    const V least = axis.first - index;
    shift = min(select(shift > least, shift, least), axis.last - index);  // even a NaN stays inside
    const V whole = min(floor(shift), axis.last_interval - index), t = shift - whole, node = index + whole;
    offset = whole - axis.period * floor((node + 0.5) * axis.inverse_period);
    if constexpr (Order == 2) {
      weights[0] = 1 - t, weights[1] = t;
    } else {
      // The linear weights, plus second differences that are left out in the end intervals.
      const V curvature = where(node > axis.first && node < axis.last_interval, (1.0 / 6) * t * (t - 1));
      weights[0] = curvature * (2 - t), weights[3] = curvature * (1 + t);
      weights[1] = (1 - t) + (weights[3] - 2 * weights[0]), weights[2] = t + (weights[0] - 2 * weights[3]);
    }
  }
};

/// All the points of one kind on a grid.
template <class Real>
struct Lattice {
  Vector<Axis<Real>> axes;
  Extent points;
  int stride_j, stride_k;

  Lattice(const Layout& layout, const Edges& edges, Stagger stagger)
      : axes{{layout.cells.nx, stagger.x, edges.x, layout.halo},
             {layout.cells.ny, stagger.y, edges.y, layout.halo},
             {layout.cells.nz, stagger.z, {}, 1}},
        points(stagger.points(layout.cells)),
        stride_j(layout.stride_j),
        stride_k(layout.stride_k) {}
};

/// The points from (i, j, k) eastward, and where they depart from. `Order` is 2 for linear and 4 for cubic weights.
/// Fields must be finite in their halos and padding, and have their halos filled on the open sides.
template <class Real, int Order>
class Stencil {
 public:
  using V = Pack<Real>;

  GRAPES_INLINE Stencil(const Lattice<Real>& lattice, int i, int j, int k, const Vector<V>& shift)
      : i_(i),
        j_(j),
        k_(k),
        stride_j_(lattice.stride_j),
        stride_k_(lattice.stride_k),
        x_(lattice.axes.x, V::lane_numbers() + i, shift.x),
        y_(lattice.axes.y, j, shift.y),
        z_(lattice.axes.z, k, shift.z) {
    Mask pending = V::lane_numbers() < lattice.points.nx - i;
    const auto least = [](Mask lanes, V value) {
      return V::width == 1 ? value.least() : select(lanes, value, 1e9).least();
    };
    const Real lowest = least(pending, z_.offset);
    if constexpr (V::width > 1) {
      rise_ = z_.offset - lowest;
      while (any(pending && rise_ > spread_)) ++spread_;
    }
    do {
      const Real dj = least(pending, y_.offset), di = least(pending && y_.offset == dj, x_.offset);
      const Mask lanes = y_.offset == dj && x_.offset == di;
      groups_[count_++] = {
          static_cast<int>(dj) * stride_j_ + static_cast<int>(lowest) * stride_k_ + static_cast<int>(di), lanes};
      pending = pending && !lanes;
    } while (V::width > 1 && any(pending));
  }

  /// `field` at the departure points.
  GRAPES_INLINE V operator()(const ConstField<Real>& field) const {
    constexpr int back = Order / 2 - 1;
    V result = 0;
    for (int g = 0; g < count_; ++g) {
      const Real* corner = field.address(i_, j_, k_) + (groups_[g].offset - back * (stride_j_ + stride_k_ + 1));
      V sum = 0;
      for_levels<Order>([&](int level) {
        V plane = 0, weight = 0;
        GRAPES_UNROLL(4)
        for (int b = 0; b < Order; ++b) {
          const Real* row = corner + (level * stride_k_ + b * stride_j_);
          V line = x_.weights[0] * V::load(row);
          GRAPES_UNROLL(3)
          for (int a = 1; a < Order; ++a) line += x_.weights[a] * V::load(row + a);
          plane = b == 0 ? y_.weights[0] * line : plane + y_.weights[b] * line;
          weight = select(rise_ == level - b, z_.weights[b], weight);
        }
        sum += weight * plane;
      });
      result = g == 0 ? sum : select(groups_[g].lanes, sum, result);
    }
    return result;
  }

  /// The same, held within the values at the eight nearest nodes (Bermejo and Staniforth 1992). That makes no new
  /// extremes, and so no negative water. Clear air costs only those eight loads.
  [[nodiscard]] GRAPES_INLINE V monotone(const ConstField<Real>& field) const {
    constexpr Real huge = 1e30;
    V low = huge, high = -huge;
    for (int g = 0; g < count_; ++g) {
      for_levels<2>([&](int level) {
        const Real* row = field.address(i_, j_, k_) + (groups_[g].offset + level * stride_k_);
        const V a = V::load(row), b = V::load(row + 1), c = V::load(row + stride_j_), d = V::load(row + stride_j_ + 1);
        const Mask near = groups_[g].lanes && rise_ <= level && rise_ >= level - 1;
        low = select(near, min(low, min(min(a, b), min(c, d))), low);
        high = select(near, max(high, max(max(a, b), max(c, d))), high);
      });
    }
    return any(low < high) ? clamp((*this)(field), low, high) : low;
  }

 private:
  using Mask = typename V::Mask;
  struct Group {
    int offset;  ///< from the first arrival point to the node just below its departure point, on the lowest level
    Mask lanes;
  };

  /// Calls `body(level)` for enough levels, from the lowest lane's, to give each lane `Depth` of them.
  template <int Depth, class Body>
  GRAPES_INLINE void for_levels(const Body& body) const {
    GRAPES_UNROLL(4)
    for (int level = 0; level < Depth; ++level) body(level);
    for (int level = Depth; level < Depth + spread_; ++level) body(level);
  }

  int i_, j_, k_, stride_j_, stride_k_;
  Nodes<V, Order> x_, y_, z_;
  V rise_ = 0;      // of each lane's departure level over the lowest
  int spread_ = 0;  // the largest rise
  int count_ = 0;
  Group groups_[V::width];
};

}  // namespace grapes::dynamics
