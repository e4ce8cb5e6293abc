#include "core/halo.hpp"

#include "core/courier.hpp"

namespace grapes {
namespace {

enum class Rule { keep, wrap, repeat };

/// One horizontal direction of a field, with `halo` points before its n cells and `halo` + 1 after them.
struct Axis {
  int n, halo;
  Rule rule;

  [[nodiscard]] GRAPES_INLINE int outside() const { return 2 * halo + 1; }
  [[nodiscard]] GRAPES_INLINE int outside_point(int m) const { return m < halo ? m - halo : n + m - halo; }

  /// The point whose value `index` takes.
  [[nodiscard]] GRAPES_INLINE int source(int index) const {
    if (rule == Rule::wrap) return (index % n + n) % n;
    if (rule == Rule::repeat) return index < 0 ? 0 : (index < n ? index : n - 1);
    return index;
  }
};

/// Does what needs no other rank.
template <class T>
void fill_sides(const Field<T>& field, const Edges& edges, int width, Rule closed) {
  const Layout& layout = field.layout();
  const Axis x{layout.cells.nx, width, edges.x.wraps != 0 ? Rule::wrap : closed};
  const Axis y{layout.cells.ny, width, edges.y.wraps != 0 ? Rule::wrap : closed};
  const int levels = layout.cells.nz + layout.vertical_halo;
  if (x.rule != Rule::keep) {
    for_each_cell(
        "halo::west_east", {x.outside(), y.n + y.outside(), levels}, KOKKOS_LAMBDA(int m, int row, int k) {
          const int i = x.outside_point(m), j = row - y.halo;
          field(i, j, k) = field(x.source(i), j, k);
        });
  }
  if (y.rule != Rule::keep) {
    for_each_cell(
        "halo::south_north", {x.n + x.outside(), y.outside(), levels}, KOKKOS_LAMBDA(int column, int m, int k) {
          const int i = column - x.halo, j = y.outside_point(m);
          field(i, j, k) = field(i, y.source(j), k);
        });
  }
}

}  // namespace

template <class T>
HaloExchange::HaloExchange(const std::vector<Field<T>>& fields, const Edges& edges, int width) {
  for (const Field<T>& field : fields) fill_sides(field, edges, width, Rule::keep);
  if (edges.shared() && !fields.empty())
    delivery_ = std::make_unique<Delivery>(edges.courier->halo(width), fields, fields);
}

HaloExchange::~HaloExchange() = default;

void HaloExchange::finish_rows() {
  if (delivery_) delivery_->finish_rows();
}

void HaloExchange::finish() {
  if (delivery_) delivery_->finish();
}

template <class T>
void extend_halo(const Field<T>& field, const Edges& edges) {
  const Extent cells = field.layout().cells;
  if (field.layout().vertical_halo > 0) {
    for_each_cell(
        "halo::ground_lid", cells.surface(), KOKKOS_LAMBDA(int i, int j, int) {
          field(i, j, -1) = field(i, j, 0);
          field(i, j, cells.nz) = field(i, j, cells.nz - 1);
        });
  }
  fill_sides(field, edges, field.layout().halo, Rule::repeat);
  if (edges.shared()) exchange_halos<T>({field}, edges, field.layout().halo);
}

template <class T>
void gather(const ConstField<T>& own, const Edges& edges, const Field<T>& whole) {
  Delivery(edges.courier->everything(), std::vector{own}, std::vector{whole}).finish();
}

template HaloExchange::HaloExchange(const std::vector<Field<std::uint32_t>>&, const Edges&, int);
template HaloExchange::HaloExchange(const std::vector<Field<float>>&, const Edges&, int);
template HaloExchange::HaloExchange(const std::vector<Field<double>>&, const Edges&, int);
template void extend_halo(const Field<float>&, const Edges&);
template void extend_halo(const Field<double>&, const Edges&);
template void gather(const ConstField<std::uint32_t>&, const Edges&, const Field<std::uint32_t>&);
template void gather(const ConstField<float>&, const Edges&, const Field<float>&);

}  // namespace grapes
