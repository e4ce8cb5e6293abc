#include "io/sounding.hpp"

#include <fmt/format.h>

namespace grapes::io {
namespace {

using namespace constants;

/// Takes rising heights, and remembers the air at the top of the data.
auto continued(const Sounding::Observed& o) {
  return [&o, top = Level{}, top_height = 0.0](double z, double exner) mutable {
    Air air{.theta = o.theta(z), .u = o.u(z), .v = o.v(z)};
    if (z <= o.theta.heights.back() || top.exner == 0) top = {air.theta, exner}, top_height = z;
    air.theta = continued_aloft(z, top_height, top).theta;
    air.water[vapour] = vapour_aloft(o.vapour(z), std::max(z - o.vapour.heights.back(), 0.0));
    return air;
  };
}

}  // namespace

double Sounding::Series::operator()(double z) const {
  if (values.empty()) return 0;
  const std::size_t above = std::upper_bound(heights.begin(), heights.end(), z) - heights.begin();
  if (above == 0 || above == values.size()) return above == 0 ? values.front() : values.back();
  return std::lerp(values[above - 1], values[above], (z - heights[above - 1]) / (heights[above] - heights[above - 1]));
}

Sounding::Sounding(const Observed& observed)
    : Sounding(observed.ground, observed.ground_pressure, continued(observed)) {
  const auto note_top = [&](const Series& series, const char* what) {
    if (series.heights.back() < 0.9 * model_lid)
      notes.push_back(fmt::format("{} above {:.1f} km", what, series.heights.back() / 1000));
  };
  note_top(observed.theta, "a standard atmosphere added");
  note_top(observed.vapour, "vapour decays");
  if (observed.u.values.empty()) notes.emplace_back("no wind, so 0");
  notes.emplace_back("ozone from a standard profile; skin temperature from the lowest level");
}

Sounding::Sounding(double ground, double ground_pressure, const std::function<Air(double, double)>& air_at)
    : ground_(ground) {
  double exner = exner_of(ground_pressure);
  for (int n = 0; ground + n * step <= model_lid + 2 * step; ++n) {
    const Air& air = air_.emplace_back(air_at(ground + n * step, exner));
    exner_.push_back(exner);
    exner = std::max(exner - gravity * step / (cp_dry * density_temperature(air.theta, air.water[vapour])), 0.01);
  }
}

Air Sounding::air(double z) const {
  const double place = std::clamp((z - ground_) / step, 0.0, static_cast<double>(air_.size()) - 2);
  const Air &below = air_[static_cast<std::size_t>(place)], &above = (&below)[1];
  const auto mix = [share = place - std::floor(place)](double a, double b) { return std::lerp(a, b, share); };
  return {.theta = mix(below.theta, above.theta) - underground_stability * std::max(ground_ - z, 0.0),
          .u = mix(below.u, above.u),
          .v = mix(below.v, above.v),
          .water = {mix(below.water[vapour], above.water[vapour])}};
}

double Sounding::exner(double z) const {
  const double place = (z - ground_) / step;
  const auto below = static_cast<std::size_t>(std::clamp(place, 0.0, static_cast<double>(exner_.size()) - 2));
  return std::lerp(exner_[below], exner_[below + 1], place - static_cast<double>(below));
}

}  // namespace grapes::io
