// An atmosphere with a closed form, which the tests write in each format, and the initial state that comes back.
#pragma once

#include <fmt/ranges.h>

#include "io/air.hpp"
#include "io/atomic_file.hpp"
#include "tests/support.hpp"

namespace grapes::tests {

/// An isothermal column. Each later `time` is 2 K warmer.
struct Analytic {
  double lon, lat;
  int time = 0;

  [[nodiscard]] double wave() const { return std::sin(lon * constants::radians_per_degree); }
  [[nodiscard]] double t() const { return 260 + 5 * wave() + 0.2 * lat + 2 * time; }
  [[nodiscard]] double scale_height() const { return constants::r_dry * t() / constants::gravity; }
  [[nodiscard]] double z(double p) const { return scale_height() * std::log(101000 / p); }
  [[nodiscard]] double p(double z) const { return 101000 * std::exp(-z / scale_height()); }
  [[nodiscard]] double terrain() const { return 1500 + 900 * wave() + 10 * lat; }
  [[nodiscard]] double u(double p) const { return 10 + z(p) / 1000 + 0.1 * lat; }
  [[nodiscard]] double v() const { return 3 + 4 * wave(); }
  [[nodiscard]] static double vapour(double p) { return 1e-3 * p / 1e5; }
};

inline std::vector<double> usual_levels() {
  return {1000, 925, 850, 700, 600, 500, 400, 300, 250, 200, 150, 100, 70, 50, 30};
}

inline std::vector<double> steps_from(double first, double step, int count) {
  std::vector<double> values(count);
  for (int n = 0; n < count; ++n) values[n] = first + n * step;
  return values;
}

/// Whether the state from `arguments` is the analytic one, in the middle of a grid whose corners are given.
inline testing::AssertionResult is_analytic(const std::string& arguments, double west, double east, double south,
                                            double north, int time = 0) {
  const Arrays state = initial_state(arguments);
  const Extent n = state.at("u").extent;
  for (const auto& [i, j] : {std::pair{1, 1}, std::pair{n.nx / 2, n.ny / 2}, std::pair{n.nx - 2, n.ny - 2}}) {
    const Analytic air{west + (east - west) * i / (n.nx - 1), south + (north - south) * j / (n.ny - 1), time};
    constexpr double z = 6000;
    const double p = air.p(z);
    const std::tuple<const char*, double, double> expected[] = {{"theta", air.t() / io::exner_of(p), 0.3},
                                                                {"pressure", p, 60},
                                                                {"u", air.u(p), 0.02},
                                                                {"v", air.v(), 0.02},
                                                                {"qv", air.vapour(p), 1e-5},
                                                                {"terrain", air.terrain(), 6}};
    for (const auto& [name, value, tolerance] : expected) {
      if (const double got = at_height(state, name, i, j, z); !(std::abs(got - value) <= tolerance))
        return testing::AssertionFailure()
               << fmt::format("{} is {} at ({}, {}), not {}, for {}", name, got, i, j, value, arguments);
    }
  }
  return testing::AssertionSuccess();
}

/// A netCDF file, made by ncgen.
struct Cdl {
  std::map<std::string, int> sizes;
  struct Variable {
    std::string type;
    std::vector<std::string> dimensions, attributes;
    std::vector<double> values;
  };
  std::map<std::string, Variable> variables;
  std::string globals;

  using Index = std::map<std::string, int>;
  void add(const std::string& name, const std::vector<std::string>& dimensions, const std::string& units,
           const std::function<double(Index&)>& value) {
    Variable& variable = variables[name] = {"float", dimensions, {fmt::format("units = \"{}\"", units)}};
    int count = 1;
    for (const std::string& dimension : dimensions) count *= sizes.at(dimension);
    for (int n = 0; n < count; ++n) {
      Index index;
      int rest = n;
      for (auto d = dimensions.rbegin(); d != dimensions.rend(); ++d)
        index[*d] = rest % sizes.at(*d), rest /= sizes.at(*d);
      variable.values.push_back(value(index));
    }
  }

  void axis(const std::string& name, const std::string& units, const std::vector<double>& values) {
    sizes[name] = static_cast<int>(values.size());
    add(name, {name}, units, [&](Index& at) { return values[at[name]]; });
  }

  void pack(const std::string& name) {
    Variable& variable = variables.at(name);
    const auto [least, most] = std::minmax_element(variable.values.begin(), variable.values.end());
    const double offset = (*least + *most) / 2, scale = (*most - *least + 1e-9) / 65000;
    for (double& value : variable.values) value = std::round((value - offset) / scale);
    variable.type = "short";
    variable.attributes.insert(variable.attributes.end(),
                               {fmt::format("scale_factor = {:e}", scale), fmt::format("add_offset = {:.12e}", offset),
                                "_FillValue = -32767s"});
  }

  /// `kind` is one of ncgen's.
  [[nodiscard]] std::string write(const std::string& path, const std::string& kind = "classic") const {
    std::string head = "netcdf a {\ndimensions:\n", data = "data:\n";
    for (const auto& [name, size] : sizes) head += fmt::format("{} = {};\n", name, size);
    head += "variables:\n";
    for (const auto& [name, variable] : variables) {
      head += variable.dimensions.empty()
                  ? fmt::format("{} {};\n", variable.type, name)
                  : fmt::format("{} {}({});\n", variable.type, name, fmt::join(variable.dimensions, ","));
      for (const std::string& attribute : variable.attributes) head += fmt::format("{}:{};\n", name, attribute);
      if (variable.values.empty()) continue;
      data += name + " = ";
      for (const double value : variable.values) data += std::isnan(value) ? "NaN," : fmt::format("{:.9g},", value);
      data.back() = ';';
    }
    io::write_text(path + ".cdl", head + globals + data + "}");
    const Outcome made = shell(fmt::format("ncgen -x -k {} -o '{}' '{}.cdl'", kind, path, path));
    EXPECT_EQ(made.status, 0) << made.text;
    return path;
  }
};

}  // namespace grapes::tests
