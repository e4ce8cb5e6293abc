// Holds the approximate functions to the errors that their header states, on the device.
#include "core/fast_math.hpp"

#include <gtest/gtest.h>

#include <random>

#include "core/field.hpp"
#include "core/launch.hpp"
#include "verification/finding.hpp"

namespace grapes::tests {

enum Function { inverse, square_root, power_of_two, logarithm };

template <class Real>
Array evaluate(Function function, const Array& arguments) {
  using V = Pack<Real>;
  const Field<Real> x = make_field<Real>("x", Layout::surface(arguments.extent), arguments);
  for_each_strip(
      "test::evaluate", arguments.extent, KOKKOS_LAMBDA(const Strip& strip) {
        for (int i = strip.first; i < strip.last; i += V::width) {
          const V a = V::load(x.address(i, 0));
          const V results[] = {fast::inverse(a), fast::sqrt(a), fast::exp2(a), fast::log2(a)};
          results[function].store(x.address(i, 0));
        }
      });
  return download(x);
}

template <class Real>
void expect_errors_within(const std::array<double, 4>& bounds) {
  std::mt19937 random(1);
  for (const Function function : {inverse, square_root, power_of_two, logarithm}) {
    Array x({200000, 1, 1});
    for (std::size_t n = 0; n < x.values.size(); ++n) {
      const double exponent = std::uniform_real_distribution(-1.0, 1.0)(random) * (n % 2 == 0 ? 125 : 2);
      x.values[n] = static_cast<Real>(function == power_of_two ? exponent : std::exp2(exponent));
    }
    const double error = verification::largest(evaluate<Real>(function, x), x, [&](double got, double a) {
      const double exact = std::array{1 / a, std::sqrt(a), std::exp2(a), std::log2(a)}[function];
      return std::abs(got - exact) / std::max(std::abs(exact), function == logarithm ? 1.0 : 0.0);
    });
    EXPECT_LE(error, bounds[function]) << "function " << function;
  }
  EXPECT_LT(evaluate<Real>(power_of_two, Array({1, 1, 1}, -1e30))(0, 0), 2e-38);
  EXPECT_EQ(evaluate<Real>(power_of_two, Array({1, 1, 1}, 0))(0, 0), 1);
  EXPECT_EQ(evaluate<Real>(square_root, Array({1, 1, 1}, 0))(0, 0), 0);
}

TEST(CoreMath, FloatIsAsAccurateAsStated) { expect_errors_within<float>({3e-7, 3e-7, 3e-7, 4e-7}); }
TEST(CoreMath, DoubleIsAsAccurateAsStated) { expect_errors_within<double>({3e-16, 3e-16, 1e-14, 2e-15}); }

}  // namespace grapes::tests
