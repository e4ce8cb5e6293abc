// Interpolation at departure points that differ wildly from lane to lane.
#include <gtest/gtest.h>

#include <random>

#include "core/halo.hpp"
#include "dynamics/trajectories.hpp"

namespace grapes::tests {
namespace {

using namespace dynamics;

template <class Real>
struct Sample {
  ConstField<Real> from;
  Field<Real> cubic, monotone;

  GRAPES_INLINE void operator()(const Arrival<Real>& at, const Stencil<Real, 4>& departure) const {
    at.store(departure(from), cubic), at.store(departure.monotone(from), monotone);
  }
};

Array random_array(Extent cells, double reach, unsigned seed) {
  std::mt19937 random(seed);
  Array array(cells);
  for (double& value : array.values) value = static_cast<float>(std::uniform_real_distribution(-reach, reach)(random));
  return array;
}

/// The nodes around `position` and their weights, by Lagrange's own formula.
std::vector<std::pair<int, double>> lagrange(double position, int n, bool periodic, bool linear) {
  if (!periodic) position = std::clamp(position, 0.0, n - 1.0);
  int below = static_cast<int>(std::floor(position));
  if (!periodic) below = std::min(below, std::max(n - 2, 0));
  const int reach = linear || (!periodic && (below == 0 || below == n - 2)) ? 0 : 1;
  std::vector<std::pair<int, double>> nodes;
  for (int a = below - reach; a <= below + 1 + reach; ++a) {
    double weight = 1;
    for (int b = below - reach; b <= below + 1 + reach; ++b) weight *= a == b ? 1 : (position - b) / (a - b);
    nodes.emplace_back((a % n + n) % n, weight);
  }
  return nodes;
}

template <class Real>
std::pair<Array, Array> interpolate(const Array& values, const Vector<Array>& shift, Periodic periodic) {
  const Layout layout = Layout::volume(values.extent);
  const auto field = [&](const Array& array) { return make_field<Real>("test", layout, array); };
  const Vector<Field<Real>> shifts{field(shift.x), field(shift.y), field(shift.z)};
  const Field<Real> from = field(values), cubic("cubic", layout), monotone("monotone", layout);
  exchange_halo(from, periodic);
  Trajectories<Real>(shifts, shifts, periodic).for_each("test", centres, Sample<Real>{from, cubic, monotone});
  return {download(cubic), download(monotone)};
}

template <class Real>
void compare_with_lagrange(Extent n, Periodic periodic, double reach, double tolerance) {
  const Array values = random_array(n, 1, 1);
  const Vector<Array> shift{random_array(n, reach, 2), random_array(n, reach, 3), random_array(n, reach, 4)};
  const auto results = interpolate<Real>(values, shift, periodic);
  for (int cell = 0; cell < n.cells(); ++cell) {
    const int i = cell % n.nx, j = cell / n.nx % n.ny, k = cell / (n.nx * n.ny);
    const auto for_each_node = [&](bool linear, const auto& visit) {
      for (const auto& [a, x] : lagrange(i + shift.x(i, j, k), n.nx, periodic.x, linear)) {
        for (const auto& [b, y] : lagrange(j + shift.y(i, j, k), n.ny, periodic.y, linear)) {
          for (const auto& [c, z] : lagrange(k + shift.z(i, j, k), n.nz, false, linear))
            visit(values(a, b, c), x * y * z);
        }
      }
    };
    double sum = 0, low = 1, high = -1;
    for_each_node(false, [&](double value, double weight) { sum += weight * value; });
    for_each_node(true, [&](double value, double) { low = std::min(low, value), high = std::max(high, value); });
    ASSERT_NEAR(results.first(i, j, k), sum, tolerance) << i << " " << j << " " << k;
    ASSERT_NEAR(results.second(i, j, k), std::clamp(sum, low, high), tolerance) << i << " " << j << " " << k;
  }
}

}  // namespace

TEST(Dynamics, InterpolationIsLagrangesOnAnyGridAndAtAnyCourantNumber) {
  for (const Extent cells : {Extent{37, 7, 9}, Extent{2, 3, 4}, Extent{16, 2, 5}, Extent{70, 5, 4}}) {
    for (const Periodic periodic : {Periodic{}, Periodic{true, false}, Periodic{true, true}}) {
      for (const double reach : {0.9, 4.0, 100.0}) {
        compare_with_lagrange<double>(cells, periodic, reach, 1e-12);
        compare_with_lagrange<float>(cells, periodic, reach, 2e-6);
      }
    }
  }
  compare_with_lagrange<double>({1, 1, 6}, {true, true}, 3, 1e-12);
}

TEST(Dynamics, ADeparturePointThatIsNotFiniteStaysOnTheGrid) {
  const Extent cells{19, 3, 5};
  for (const double bad : {double{NAN}, HUGE_VAL, -HUGE_VAL, 1e30}) {
    for (const Periodic periodic : {Periodic{}, Periodic{true, true}}) {
      const Array shift(cells, bad),
          result = interpolate<float>(Array(cells, 7), {shift, shift, shift}, periodic).first;
      for (const double value : result.values) ASSERT_NEAR(value, 7, 1e-5) << bad;
    }
  }
}

}  // namespace grapes::tests
