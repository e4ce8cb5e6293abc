#include "helmholtz/stored_operator.hpp"

#include <fmt/format.h>

#include "core/fault.hpp"
#include "grapes/error.hpp"

namespace grapes::helmholtz {
namespace {

constexpr int straight_down = 2, straight_up = 16;
static_assert(stencil_offset(straight_down).dk == -1 && stencil_offset(straight_up).dk == 1);

// The causes of a fault. Those below stencil_points name a coefficient that points outside.
constexpr int bad_sum = stencil_points, bad_column = stencil_points + 1, bad_mass = stencil_points + 2;

/// In words, which hold for any order of the coefficients and of the levels.
std::string bearing(int s) {
  constexpr const char* words[3][3] = {{" west", "", " east"}, {" south", "", " north"}, {" below", "", " above"}};
  const Offset to = stencil_offset(s);
  return fmt::format("{}{}{}", words[1][to.dj + 1], words[0][to.di + 1], words[2][to.dk + 1]);
}

[[noreturn]] void refuse(const Fault& fault) {
  constexpr const char* rules[] = {"a row must have finite coefficients and a sum other than 0",
                                   "the coefficients straight up and down must have the sign opposite to the row's sum",
                                   "the mass of a column must be finite and positive"};
  const std::string rule =
      fault.cause < stencil_points
          ? fmt::format("the coefficient{} points outside the domain and must be 0", bearing(fault.cause))
          : rules[fault.cause - bad_sum];
  throw InputError(fmt::format("helmholtz: at cell ({}, {}, {}), {}", fault.i, fault.j, fault.k, rule));
}

template <class Real>
struct Normalise {
  Kokkos::Array<ConstField<double>, stencil_points> given;
  Kokkos::Array<Field<Real>, stencil_points> points;
  Field<Real> inverse_sum;

  GRAPES_INLINE void operator()(int i, int j, int k) const {
    double sum = given[+stencil_centre](i, j, k);
    for_each_neighbour([&](int s, Offset) { sum += given[s](i, j, k); });
    const double inverse = 1 / sum;
    inverse_sum(i, j, k) = static_cast<Real>(inverse);
    for_each_neighbour([&](int s, Offset) { points[s](i, j, k) = static_cast<Real>(inverse * given[s](i, j, k)); });
  }
};

template <class Real>
void check_values(const StoredOperator<Real>& a) {
  const FaultFlag faults("helmholtz::faults");
  for_each_cell(
      "helmholtz::check_coefficients", a.cells, KOKKOS_LAMBDA(int i, int j, int k) {
        const auto finite_and_positive = [](auto x) { return x > 0 && x - x == 0; };  // NOLINT(misc-redundant-*)
        if (k == 0 && !finite_and_positive(a.column_mass(i, j))) faults.raise({i, j, k, bad_mass});
        if (!finite_and_positive(math::fabs(a.inverse_sum(i, j, k)))) return faults.raise({i, j, k, bad_sum});
        if ((k > 0 && a.points[+straight_down](i, j, k) >= 0) ||
            (k + 1 < a.cells.nz && a.points[+straight_up](i, j, k) >= 0)) {
          faults.raise({i, j, k, bad_column});
        }
        const auto outside = [](int n, int size, bool wraps) { return !wraps && (n < 0 || n >= size); };
        for_each_neighbour([&](int s, Offset to) {
          const bool leaves = outside(i + to.di, a.cells.nx, a.edges.x.wraps != 0) ||
                              outside(j + to.dj, a.cells.ny, a.edges.y.wraps != 0) ||
                              outside(k + to.dk, a.cells.nz, false);
          if (leaves && a.points[s](i, j, k) != 0) faults.raise({i, j, k, s});
        });
      });
  if (const auto fault = faults.take()) refuse(*fault);
}

/// The masses that make each column symmetric.
template <class Real>
ConstField<float> masses(const StoredOperator<Real>& a) {
  const Field<float> mass("helmholtz::mass", Layout::volume(a.cells));
  for_each_strip(
      "helmholtz::masses", a.cells, KOKKOS_LAMBDA(const Strip& strip) {
        const int j = strip.j, nz = a.cells.nz;
        strip.each([&](int i) { mass(i, j, nz) = mass(i, j, 0) = 1; });  // the halo holds the column's sum
        for (int k = 1; k < nz; ++k) {
          strip.each([&](int i) {
            const auto ratio =
                static_cast<float>(a.points[+straight_up](i, j, k - 1) / a.points[+straight_down](i, j, k));
            mass(i, j, nz) += mass(i, j, k) = mass(i, j, k - 1) * ratio;
          });
        }
        // Only ratios matter, and this keeps any unit within the range of float.
        for (int k = 0; k < nz; ++k) {
          strip.each([&](int i) {
            mass(i, j, k) *= static_cast<float>(a.column_mass(i, j) / a.column_mass(0, 0)) / mass(i, j, nz);
          });
        }
      });
  return mass;
}

/// -m times the sum of the five coefficients on one side of a cell.
template <int Offset::*Direction, int Sign, class Real>
GRAPES_INLINE float pull(const StoredOperator<Real>& a, const ConstField<float>& mass, int i, int j, int k) {
  Real sum = 0;
  for_each_neighbour([&](int s, Offset to) {
    if (to.*Direction == Sign) sum += a.points[s](i, j, k);
  });
  return -mass(i, j, k) * static_cast<float>(sum);
}

template <class Real>
Lines lines_of(const StoredOperator<Real>& a) {
  const ConstField<float> mass = masses(a);
  const Field<float> east("helmholtz::east", Layout::volume(a.cells)),
      north("helmholtz::north", Layout::volume(a.cells));
  for_each_cell(
      "helmholtz::pulls", a.cells, KOKKOS_LAMBDA(int i, int j, int k) {
        east(i, j, k) = pull<&Offset::di, 1>(a, mass, i, j, k);
        north(i, j, k) = pull<&Offset::dj, 1>(a, mass, i, j, k);
      });
  exchange_halo(east, a.edges);
  exchange_halo(north, a.edges);
  Lines lines = Lines::tabulate(
      a.cells, a.edges, KOKKOS_LAMBDA(int i, int j, int k) {
        const auto mean = [](float one, float other) { return one + other > 0 ? (one + other) / 2 : 0; };
        return Conductances{mass(i, j, k), mean(east(i - 1, j, k), pull<&Offset::di, -1>(a, mass, i, j, k)),
                            mean(north(i, j - 1, k), pull<&Offset::dj, -1>(a, mass, i, j, k)),
                            mean(pull<&Offset::dk, 1>(a, mass, i, j, k), pull<&Offset::dk, -1>(a, mass, i, j, k + 1))};
      });
  fence();
  return lines;
}

ConstField<double> own_copy(const ConstField<double>& surface) {
  const Field<double> result("helmholtz::column_mass", Layout::surface(surface.layout().cells));
  for_each_cell(
      "helmholtz::copy_mass", surface.layout().cells,
      KOKKOS_LAMBDA(int i, int j, int) { result(i, j) = surface(i, j); });
  return result;
}

}  // namespace

template <class Real>
StoredOperator<Real>::StoredOperator(const Coefficients& given) : cells(given.cells), edges(given.periodic) {
  const Layout volume = Layout::volume(cells);
  require_extent("column_mass", given.column_mass.layout(), cells.surface());
  Normalise<Real> normalise{{}, {}, {"helmholtz::inverse_sum", volume}};
  for (int s = 0; s < stencil_points; ++s) {
    const std::string name = fmt::format("coefficient {}", s);
    require_extent(name.c_str(), given.points[s].layout(), cells);
    normalise.given[s] = given.points[s];
    if (s != stencil_centre) points[s] = normalise.points[s] = {"helmholtz::" + name, volume};
  }
  for_each_cell<stencil_blocks<Real>>("helmholtz::normalise", cells, normalise);
  inverse_sum = normalise.inverse_sum;
  column_mass = own_copy(given.column_mass);
  check_values(*this);
}

template <class Real>
Lines StoredOperator<Real>::lines() const {
  return lines_of(*this);
}

template struct StoredOperator<float>;
template struct StoredOperator<double>;

}  // namespace grapes::helmholtz
