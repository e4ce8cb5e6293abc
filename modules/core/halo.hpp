// The one place where a field learns of its neighbours: beyond the edge of the domain, and on other ranks.
#pragma once

#include <memory>

#include "core/edges.hpp"
#include "core/field.hpp"
#include "core/launch.hpp"

namespace grapes {

class Delivery;

/// Fills `width` points of the halos of up to six fields, corners included, on the open sides. That also makes the last
/// face repeat the first one beyond it. Closed sides are left alone, so on a whole regional grid this launches nothing.
///
/// Between the constructor and `finish`, messages are in flight. The fields' own points may be read meanwhile.
class HaloExchange {
 public:
  template <class T>
  HaloExchange(const std::vector<Field<T>>& fields, const Edges& edges, int width = 1);
  ~HaloExchange();

  /// Finishes only the western and eastern sides.
  void finish_rows();
  void finish();

 private:
  std::unique_ptr<Delivery> delivery_;
};

template <class T>
void exchange_halos(const std::vector<Field<T>>& fields, const Edges& edges, int width = 1) {
  HaloExchange(fields, edges, width).finish();
}

template <class T>
void exchange_halo(const Field<T>& field, const Edges& edges) {
  exchange_halos<T>({field}, edges);
}

/// For a field at cell centres: the same for its whole halo, which repeats the end cell on closed sides and vertically.
template <class T>
void extend_halo(const Field<T>& field, const Edges& edges);

/// Exchanges the halo for a kernel that reads one point into it. `launch(zone)` is called for the interior while the
/// messages travel, and then for the rest. A CPU works in whole rows, so it waits for their ends first.
template <class T, class Launch>
void with_halo(const Field<T>& field, const Edges& edges, const Launch& launch) {
  HaloExchange exchange(std::vector{field}, edges);
  Zone zone{on_gpu ? edges.x.remote(0) : 0, on_gpu ? edges.x.remote(1) : 0, edges.y.remote(0), edges.y.remote(1)};
  if (!on_gpu) exchange.finish_rows();
  launch(zone);
  exchange.finish();
  if (zone.is_last()) return;
  zone.border = true;
  launch(zone);
}

/// Gives every rank the cells of all, in `whole`.
template <class T>
void gather(const ConstField<T>& own, const Edges& edges, const Field<T>& whole);

}  // namespace grapes
