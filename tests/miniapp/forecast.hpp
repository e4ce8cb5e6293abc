// What the tests of the coupled model share.
#pragma once

#include "miniapp/cases.hpp"
#include "miniapp/model.hpp"
#include "tests/support.hpp"

namespace grapes::tests {

inline io::Atmosphere start_of(std::string_view name, std::optional<Extent> cells = {}) {
  const miniapp::Case& chosen = miniapp::find_case(name);
  return io::build_atmosphere(*chosen.source(cells.value_or(chosen.grid)));
}

inline io::Atmosphere advance(io::Atmosphere atmosphere, int steps, Precision precision) {
  const auto model = miniapp::make_model(atmosphere, {}, precision);
  for (int step = 0; step < steps; ++step) model->step();
  atmosphere.weather = model->weather();
  return atmosphere;
}

inline io::Weather after(const io::Atmosphere& start, double seconds, Precision precision = Precision::double_) {
  return advance(start, static_cast<int>(std::lround(seconds / start.dt)), precision).weather;
}

inline double least(const Array& a) { return *std::min_element(a.values.begin(), a.values.end()); }
inline double greatest(const Array& a) { return *std::max_element(a.values.begin(), a.values.end()); }

}  // namespace grapes::tests
