#include "helmholtz/coarsening.hpp"

#include <algorithm>
#include <numeric>

namespace grapes::helmholtz {
namespace {

/// For each row, the squared acoustic Courant numbers in x (0) and in y (1).
Array row_coupling(const Conductances<float>& c) {
  const Extent cells = c.cells;
  const Field<double> column_sums("multigrid::column_sums", Layout::volume({cells.nx, cells.ny, 3}));
  for_each_strip(
      "multigrid::column_sums", cells, KOKKOS_LAMBDA(const Strip& strip) {
        const int j = strip.j;
        for (int k = 0; k < cells.nz; ++k) {
          strip.each([&](int i) {
            column_sums(i, j, 0) += static_cast<double>(c.x(i, j, k) + c.x(i + 1, j, k));
            column_sums(i, j, 1) += static_cast<double>(c.y(i, j, k) + c.y(i, j + 1, k));
            column_sums(i, j, 2) += static_cast<double>(2 * c.mass(i, j, k));
          });
        }
      });
  const Field<double> coupling("multigrid::coupling", Layout::surface({cells.ny, 2, 1}));
  for_each_cell(
      "multigrid::row_sums", {cells.ny, 2, 1}, KOKKOS_LAMBDA(int j, int direction, int) {
        double conductance = 0, mass = 0;
        for (int i = 0; i < cells.nx; ++i) conductance += column_sums(i, j, direction), mass += column_sums(i, j, 2);
        coupling(j, direction) = conductance / mass;
      });
  return download(coupling);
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

/// `first` lists the first fine cell of each group, and then the number of fine cells. Sets `coarse_widths`.
/// With `regular`, fine cell n is interpolated from (n - 1)/2, so that a row of them can be vectorised. That differs
/// from the general rule only in the middle of a group of three.
Merging merge(const std::vector<int>& first, const std::vector<int>& widths, bool periodic, bool regular,
              std::vector<int>& coarse_widths) {
  const int coarse = static_cast<int>(first.size()) - 1, fine = first.back();
  for (int n = 0; n < coarse; ++n)
    coarse_widths.push_back(std::accumulate(widths.begin() + first[n], widths.begin() + first[n + 1], 0));
  const Centres fine_centre(widths), coarse_centre(coarse_widths);

  const auto below = [&](int n) {
    if (regular) return (n + 1) / 2 - 1;
    const int parent = static_cast<int>(std::upper_bound(first.begin(), first.end(), n) - first.begin()) - 1;
    return fine_centre(n) < coarse_centre(parent) ? parent - 1 : parent;
  };
  const auto weight = [&](int n) {
    if (n < 0 || n >= fine) return 0.0;
    const int low = below(n);
    if (!periodic && (low < 0 || low + 1 == coarse)) return low < 0 ? 1.0 : 0.0;
    return std::max((fine_centre(n) - coarse_centre(low)) / (coarse_centre(low + 1) - coarse_centre(low)), 0.0);
  };
  const auto ratio = [&](int n) {
    if (n < 0 || coarse == 1) return 0.0;
    return (fine_centre(first[n]) - fine_centre(first[n] - 1)) / (coarse_centre(n) - coarse_centre(n - 1));
  };
  return {coarse,
          {"multigrid::first", coarse, [&](int n) { return first[std::max(n, 0)]; }},
          {"multigrid::ratio", coarse, ratio},
          {"multigrid::below", fine - 1, [&](int n) { return below(std::max(n, 0)); }},
          {"multigrid::weight", fine, weight}};
}

}  // namespace

std::optional<Coarsening> choose_coarsening(const Conductances<float>& fine, const Widths& widths, Periodic periodic) {
  const int nx = fine.cells.nx, ny = fine.cells.ny;
  const Array s = row_coupling(fine);
  if (std::all_of(s.values.begin(), s.values.end(), [](double value) { return value <= 0.5; })) return std::nullopt;

  bool pairs_in_x = false;
  for (int j = 0; j < ny; ++j) pairs_in_x |= nx > 1 && s(j, 0) >= s(j, 1) / 2;
  std::vector<int> first_x(pairs_in_x ? nx / 2 : nx), first_y;
  for (int n = 0; n < std::ssize(first_x); ++n) first_x[n] = pairs_in_x ? 2 * n : n;
  first_x.push_back(nx);

  const auto coupled_in_y = [&](int j) { return j < ny && s(j, 1) >= s(j, 0) / 2; };
  for (int j = 0; j < ny; j += coupled_in_y(j) && coupled_in_y(j + 1) ? 2 : 1) first_y.push_back(j);
  if (!pairs_in_x && std::ssize(first_y) == ny) return std::nullopt;
  first_y.push_back(ny);

  Coarsening map{{}, {}, pairs_in_x, {}};
  map.x = merge(first_x, widths.x, periodic.x, pairs_in_x, map.widths.x);
  map.y = merge(first_y, widths.y, periodic.y, false, map.widths.y);
  return map;
}

Conductances<float> coarsen(const Conductances<float>& fine, const Coarsening& map, Periodic periodic) {
  const Merging x = map.x, y = map.y;
  Conductances<float> coarse({x.coarse_cells, y.coarse_cells, fine.cells.nz});
  for_each_cell(
      "multigrid::coarsen", coarse.cells, KOKKOS_LAMBDA(int i, int j, int k) {
        float mass = 0, across_x = 0, across_y = 0, across_z = 0;
        for (int b = y.first(j); b < y.first(j + 1); ++b) {
          across_x += fine.x(x.first(i), b, k);
          for (int a = x.first(i); a < x.first(i + 1); ++a) mass += fine.mass(a, b, k), across_z += fine.z(a, b, k);
        }
        for (int a = x.first(i); a < x.first(i + 1); ++a) across_y += fine.y(a, y.first(j), k);
        coarse.mass(i, j, k) = mass;
        coarse.x(i, j, k) = across_x * x.ratio(i);
        coarse.y(i, j, k) = across_y * y.ratio(j);
        coarse.z(i, j, k) = across_z;
      });
  coarse.exchange(periodic);
  return coarse;
}

}  // namespace grapes::helmholtz
