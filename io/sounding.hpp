// One column of air, as the environment of an idealised storm.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "io/source.hpp"

namespace grapes::io {

class Sounding {
 public:
  /// Values at rising heights above sea level. Each variable has its own, as a radiosonde's gaps differ.
  struct Series {
    std::vector<double> heights, values;

    void add(double z, double value) { heights.push_back(z), values.push_back(value); }
    /// Linear between the values, and constant beyond them. 0 if there are none.
    double operator()(double z) const;
  };

  struct Observed {
    double ground, ground_pressure;
    Series theta, vapour, u, v;
  };

  /// Continues the data to the lid.
  explicit Sounding(const Observed& observed);

  /// Finds the air from the ground up. `air_at(z, exner)` gives θ, the winds and the vapour.
  Sounding(double ground, double ground_pressure, const std::function<Air(double z, double exner)>& air_at);

  [[nodiscard]] double ground() const { return ground_; }
  [[nodiscard]] Air air(double z) const;
  [[nodiscard]] double exner(double z) const;

  std::vector<std::string> notes;

 private:
  static constexpr double step = 10;
  double ground_;
  std::vector<Air> air_;
  std::vector<double> exner_;
};

}  // namespace grapes::io
