#include "helmholtz/coarsening.hpp"

#include <algorithm>
#include <numeric>

#include "core/world.hpp"

namespace grapes::helmholtz {
namespace {

/// What the choice of a coarsening depends on: the sums of a level's masses and conductances over each row.
struct Outline {
  std::vector<int> width_x, width_y;  ///< of its columns and rows, in cells of the finest level
  std::vector<double> mass, x;        ///< by row
  std::vector<double> y;              ///< by y-face

  /// The squared acoustic Courant numbers of a row.
  [[nodiscard]] double coupling_x(int j) const { return x[j] / mass[j]; }
  [[nodiscard]] double coupling_y(int j) const { return (y[j] + y[j + 1]) / 2 / mass[j]; }
};

Outline outline_of(const Lines& lines) {
  const Extent cells = lines.cells;
  const Kokkos::View<double* [3], Kokkos::LayoutLeft, Device> sums("multigrid::row_sums", cells.ny);
  Kokkos::parallel_for(
      "multigrid::row_sums", Kokkos::TeamPolicy<Device>(3 * cells.ny, on_gpu ? 8 : 1, on_gpu ? 32 : 1),
      KOKKOS_LAMBDA(const Kokkos::TeamPolicy<Device>::member_type& team) {
        const int j = team.league_rank() / 3, which = team.league_rank() % 3;
        const auto add_level = [&](int k, double& total) {
          float level = 0;
          const auto add = [&](const auto& term) {
            Kokkos::parallel_reduce(
                Kokkos::ThreadVectorRange(team, cells.nx), [&](int i, float& sum) { sum += term(i); }, level);
          };
          if (which == 0) add([&](int i) { return lines.mass(i, j, k); });
          if (which == 1) add([&](int i) { return lines.x(i, j, k); });
          if (which == 2) add([&](int i) { return lines.y(i, j, k); });
          total += static_cast<double>(level);
        };
        double total = 0;
        Kokkos::parallel_reduce(Kokkos::TeamThreadRange(team, cells.nz), add_level, total);
        Kokkos::single(Kokkos::PerTeam(team), [&] { sums(j, which) = total; });
      });
  const auto host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), sums);
  const Partition all = lines.edges.partition(cells);
  const int rows = all.y.cells(), first = all.own().j;
  const auto column = [&](int which) {
    std::vector<double> totals(rows);
    std::copy_n(&host(0, which), cells.ny, &totals[first]);
    if (lines.edges.shared()) world::reduce(totals, world::Join::sum);
    return totals;
  };
  Outline outline{std::vector(all.x.cells(), 1), std::vector(rows, 1), column(0), column(1), column(2)};
  outline.y.push_back(outline.y.front());  // the same face, or both are closed
  return outline;
}

/// The centres of cells of given widths. Beyond the ends they go on periodically.
class Centres {
 public:
  explicit Centres(const std::vector<int>& widths) : edges_(widths.size() + 1) {
    std::partial_sum(widths.begin(), widths.end(), edges_.begin() + 1);
  }

  double operator()(int n) const {
    const int count = static_cast<int>(edges_.size()) - 1, laps = n < 0 ? -1 : n / count, cell = n - laps * count;
    return laps * edges_.back() + (edges_[cell] + edges_[cell + 1]) / 2;
  }

 private:
  std::vector<double> edges_;
};

/// Cells along one direction, merged into groups.
class Groups {
 public:
  /// `first` lists the first fine cell of each group, and then the number of fine cells.
  Groups(std::vector<int> first, const std::vector<int>& fine_widths)
      : first_(std::move(first)), fine_centre_(fine_widths), coarse_centre_(sums(fine_widths)) {}

  [[nodiscard]] int count() const { return static_cast<int>(first_.size()) - 1; }
  [[nodiscard]] int first(int n) const { return first_[n]; }

  template <class T>
  [[nodiscard]] std::vector<T> sums(const std::vector<T>& fine) const {
    std::vector<T> coarse(count());
    for (int n = 0; n < count(); ++n) coarse[n] = std::reduce(fine.begin() + first(n), fine.begin() + first(n + 1));
    return coarse;
  }

  /// What the conductance of coarse face n is multiplied by.
  [[nodiscard]] double ratio(int n) const {
    if (n < 0 || count() == 1) return 0;
    return (fine_centre_(first(n)) - fine_centre_(first(n) - 1)) / (coarse_centre_(n) - coarse_centre_(n - 1));
  }

  /// The same cuts, counted in groups.
  [[nodiscard]] Cuts coarsened(Cuts cuts) const {
    for (int& at : cuts.at) at = group_of(at);
    return cuts;
  }

  /// For `cells` fine cells from `start`, which begins a group. With `regular`, fine cell n of them is interpolated
  /// from (n - 1)/2, so that a row can be vectorised. That differs from the general rule only in the middle of a group
  /// of three.
  [[nodiscard]] Merging on_device(int start, int cells, bool periodic, bool regular) const;

 private:
  [[nodiscard]] int group_of(int n) const {
    return static_cast<int>(std::upper_bound(first_.begin(), first_.end(), n) - first_.begin()) - 1;
  }

  std::vector<int> first_;
  Centres fine_centre_, coarse_centre_;
};

Merging Groups::on_device(int start, int cells, bool periodic, bool regular) const {
  const int before = group_of(start), coarse = group_of(start + cells) - before;
  const auto below = [&](int n) {
    if (regular) return (n + 1) / 2 - 1;
    const int parent = group_of(start + n);
    return (fine_centre_(start + n) < coarse_centre_(parent) ? parent - 1 : parent) - before;
  };
  const auto weight = [&](int n) {
    if (n < 0 || n >= cells) return 0.0;
    const int low = before + below(n);
    if (!periodic && (low < 0 || low + 1 == count())) return low < 0 ? 1.0 : 0.0;
    return std::max((fine_centre_(start + n) - coarse_centre_(low)) / (coarse_centre_(low + 1) - coarse_centre_(low)),
                    0.0);
  };
  return {coarse,
          {"multigrid::first", coarse, [&](int n) { return first(before + std::max(n, 0)) - start; }},
          {"multigrid::ratio", coarse, [&](int n) { return ratio(before + n); }},
          {"multigrid::below", cells - 1, [&](int n) { return below(std::max(n, 0)); }},
          {"multigrid::weight", cells, weight}};
}

/// The first cell of each group, and then the number of cells. `size(n, end)` gives the cells of the group that starts
/// at n, in a part that ends at `end`.
template <class Size>
std::vector<int> group_starts(const Cuts& cuts, const Size& size) {
  std::vector<int> first;
  for (int part = 0; part < cuts.parts(); ++part) {
    for (int n = cuts.at[part]; n < cuts.at[part + 1]; n += size(n, cuts.at[part + 1])) first.push_back(n);
  }
  first.push_back(cuts.cells());
  return first;
}

bool is_starved(const Partition& partition) {
  constexpr std::int64_t least_columns = 64;
  const auto has_a_single_cell = [](const Cuts& cuts) {
    return cuts.parts() > 1 &&
           std::adjacent_find(cuts.at.begin(), cuts.at.end(), [](int a, int b) { return b - a < 2; }) != cuts.at.end();
  };
  return has_a_single_cell(partition.x) || has_a_single_cell(partition.y) ||
         std::int64_t{partition.x.cells()} * partition.y.cells() < least_columns * partition.ranks();
}

/// The next level's outline. Its x is exact where the conductances do not vary along a row.
Outline coarsened(const Outline& fine, const Groups& columns, const Groups& rows, bool periodic_x) {
  Outline coarse{columns.sums(fine.width_x), rows.sums(fine.width_y), rows.sums(fine.mass), rows.sums(fine.x)};
  const int closed = periodic_x ? 0 : 1, open_faces = static_cast<int>(fine.width_x.size()) - closed;
  double kept = 0;
  for (int n = closed; n < columns.count(); ++n) kept += columns.ratio(n) / open_faces;
  for (double& x : coarse.x) x *= kept;
  for (int n = 0; n <= rows.count(); ++n) coarse.y.push_back(fine.y[rows.first(n)] * rows.ratio(n));
  return coarse;
}

}  // namespace

std::vector<Coarsening> plan_coarsening(const Lines& finest) {
  constexpr double weak = 0.25;  // two sweeps are enough below this
  std::vector<Coarsening> maps;
  Partition shares = finest.edges.partition(finest.cells);
  for (Outline level = outline_of(finest);;) {
    const int nx = static_cast<int>(level.width_x.size()), ny = static_cast<int>(level.width_y.size());
    bool strong = false, pairs_in_x = false;
    for (int j = 0; j < ny; ++j) {
      strong |= std::max(level.coupling_x(j), level.coupling_y(j)) > weak;
      pairs_in_x |= nx > 1 && level.coupling_x(j) >= level.coupling_y(j) / 2;
    }
    if (!strong) return maps;
    if (shares.ranks() > 1 && is_starved(shares)) {
      maps.push_back({.gathers = true});
      shares = Partition::of({nx, ny, 1}, {shares.x.periodic, shares.y.periodic}, 1);
    }
    const auto coupled_in_y = [&](int j) { return level.coupling_y(j) >= level.coupling_x(j) / 2; };
    const auto columns_from = [&](int i, int end) { return pairs_in_x ? (end - i == 3 ? 3 : 2) : 1; };
    const auto rows_from = [&](int j, int end) {
      return j + 1 < end && coupled_in_y(j) && coupled_in_y(j + 1) ? 2 : 1;
    };
    const Groups columns(group_starts(shares.x, columns_from), level.width_x),
        rows(group_starts(shares.y, rows_from), level.width_y);
    if (!pairs_in_x && rows.count() == ny) return maps;

    const Block own = shares.own();
    shares = {columns.coarsened(shares.x), rows.coarsened(shares.y)};
    maps.push_back({columns.on_device(own.i, own.nx, shares.x.periodic, pairs_in_x),
                    rows.on_device(own.j, own.ny, shares.y.periodic, false), pairs_in_x, Edges(shares)});
    level = coarsened(level, columns, rows, shares.x.periodic);
  }
}

Lines coarsen(const Lines& fine, const Coarsening& map) {
  const Merging x = map.x, y = map.y;
  return Lines::tabulate(
      {x.coarse_cells, y.coarse_cells, fine.cells.nz}, map.edges, KOKKOS_LAMBDA(int i, int j, int k) {
        Conductances sum{};
        for (int b = y.first(j); b < y.first(j + 1); ++b) {
          sum.x += fine.x(x.first(i), b, k);
          for (int a = x.first(i); a < x.first(i + 1); ++a) sum.mass += fine.mass(a, b, k), sum.z += fine.z(a, b, k);
        }
        for (int a = x.first(i); a < x.first(i + 1); ++a) sum.y += fine.y(a, y.first(j), k);
        return Conductances{sum.mass, sum.x * x.ratio(i), sum.y * y.ratio(j), sum.z};
      });
}

}  // namespace grapes::helmholtz
