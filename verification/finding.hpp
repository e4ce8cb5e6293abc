// One comparison of a result with what it should be.
#pragma once

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <string>
#include <vector>

#include "core/array.hpp"

namespace grapes::verification {

struct Finding {
  std::string name;
  double error = 0, tolerance = 0;

  /// False for a NaN.
  [[nodiscard]] bool passed() const { return error <= tolerance; }

  /// The share of the tolerance that is used; infinite for a NaN.
  [[nodiscard]] double severity() const { return std::isnan(error) ? HUGE_VAL : (error == 0 ? 0 : error / tolerance); }
};

using Findings = std::vector<Finding>;

inline const Finding& worst(const Findings& findings) {
  return *std::max_element(findings.begin(), findings.end(),
                           [](const Finding& a, const Finding& b) { return a.severity() < b.severity(); });
}

/// The larger of two errors. Unlike std::max, it never drops a NaN.
inline double worse(double a, double b) { return std::isnan(a) || a > b ? a : b; }

/// The largest `error(got, expected)` over two arrays of one size.
template <class Error>
double largest(const Array& got, const Array& expected, const Error& error) {
  if (got.values.size() != expected.values.size()) throw std::logic_error("arrays of different sizes were compared");
  double result = 0;
  for (std::size_t n = 0; n < got.values.size(); ++n) result = worse(result, error(got.values[n], expected.values[n]));
  return result;
}

inline double largest_difference(const Array& got, const Array& expected) {
  return largest(got, expected, [](double a, double b) { return std::abs(a - b); });
}

inline double largest_magnitude(const Array& array) {
  return largest(array, array, [](double a, double /*same*/) { return std::abs(a); });
}

/// max|got - expected|/max|expected|. A field that should be zero must be zero.
inline double relative_difference(const Array& got, const Array& expected) {
  const double difference = largest_difference(got, expected);
  return difference == 0 ? 0 : difference / largest_magnitude(expected);
}

}  // namespace grapes::verification
