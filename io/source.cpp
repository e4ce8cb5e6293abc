#include "io/source.hpp"

#include <algorithm>

namespace grapes::io {
namespace {

using constants::cp_dry;
using constants::gravity;

/// One hydrostatic profile for the whole domain. It is the mean of the columns because the semi-implicit step is
/// accurate and stable only about a state like the air itself.
class ReferenceProfile {
 public:
  ReferenceProfile(const Source& source, const Grid& grid) {
    std::vector<double> heights(static_cast<int>((grid.zeta.back() - bottom) / spacing) + 2);
    for (int n = 0; n < std::ssize(heights); ++n) heights[n] = bottom + n * spacing;

    constexpr int samples_per_side = 64;
    std::vector<Ground> grounds;
    std::vector<Air> air(heights.size());
    theta_.resize(heights.size());
    for (int j = 0; j < grid.extent.ny; j += grid.extent.ny / samples_per_side + 1) {
      for (int i = 0; i < grid.extent.nx; i += grid.extent.nx / samples_per_side + 1) {
        grounds.push_back(source.ground(i, j));
        source.column(i, j, heights, air);
        for (std::size_t n = 0; n < air.size(); ++n) theta_[n] += air[n].theta;
      }
    }
    const auto samples = static_cast<double>(grounds.size());
    for (double& theta : theta_) theta /= samples;

    constexpr double least_rise = 5e-4 * spacing;  // a reference that is not stable would not restore anything
    exner_.resize(theta_.size());
    for (std::size_t n = 1; n < theta_.size(); ++n) {
      theta_[n] = std::max(theta_[n], theta_[n - 1] + least_rise);
      exner_[n] = exner_[n - 1] - gravity * spacing / (cp_dry * (theta_[n - 1] + theta_[n]) / 2);
    }
    double offset = 0;
    for (const Ground& ground : grounds) offset += (ground.exner - exner(ground.height)) / samples;
    for (double& exner : exner_) exner += offset;
  }

  Level operator()(double z) const { return {theta(z), exner(z)}; }

 private:
  static constexpr double bottom = -1000, spacing = 100;

  [[nodiscard]] double theta(double z) const {
    const int n = node(z);
    return std::lerp(theta_[n], theta_[n + 1], (z - bottom) / spacing - n);
  }

  [[nodiscard]] double exner(double z) const {
    const int n = node(z);
    return exner_[n] - gravity * (z - bottom - n * spacing) / (cp_dry * (theta_[n] + theta(z)) / 2);
  }

  [[nodiscard]] int node(double z) const {
    return std::clamp(static_cast<int>((z - bottom) / spacing), 0, static_cast<int>(theta_.size()) - 2);
  }

  std::vector<double> theta_, exner_;
};

/// The mean of the two cells beside each face in the direction (di, dj, dk). Closed end faces take the end cell.
Array stagger(const Array& centred, int di, int dj, int dk, bool periodic = false) {
  const Extent n = centred.extent;
  const auto cell = [&](int index, int size) {
    return periodic ? (index + size) % size : std::clamp(index, 0, size - 1);
  };
  return tabulate({n.nx + di, n.ny + dj, n.nz + dk}, [&](int i, int j, int k) {
    return (centred(cell(i - di, n.nx), cell(j - dj, n.ny), cell(k - dk, n.nz)) +
            centred(cell(i, n.nx), cell(j, n.ny), cell(k, n.nz))) /
           2;
  });
}

/// Fills everything, with the winds and θ′ still at centres, and π′ in the lowest layer only.
void sample_row(const Source& source, const Profile& reference, int j, Domain& domain, Weather& weather) {
  const Grid& grid = domain.grid;
  std::vector<double> heights(grid.extent.nz);
  std::vector<Air> air(grid.extent.nz);
  for (int i = 0; i < grid.extent.nx; ++i) {
    const Ground ground = source.ground(i, j);
    domain.terrain(i, j) = ground.height;
    domain.skin_temperature(i, j) = ground.temperature;
    domain.emissivity(i, j) = ground.emissivity;
    for (int k = 0; k < grid.extent.nz; ++k) heights[k] = grid.centre_height(k, ground.height);
    source.column(i, j, heights, air);
    for (int k = 0; k < grid.extent.nz; ++k) {
      const Level level = reference(heights[k]);
      domain.theta_ref(i, j, k) = level.theta, domain.exner_ref(i, j, k) = level.exner;
      weather.u(i, j, k) = air[k].u, weather.v(i, j, k) = air[k].v, weather.w(i, j, k) = air[k].w;
      weather.theta(i, j, k) = air[k].theta - domain.theta_ref(i, j, k);
      for (int n = 0; n < water_classes; ++n) weather.water[n](i, j, k) = air[k].water[n];
      if (source.has_ozone()) domain.ozone(i, j, k) = air[k].ozone;
    }
    weather.pi(i, j, 0) = ground.exner - reference(ground.height).exner;
  }
}

/// θ′ on the interfaces. At the ground and the lid it continues the line through the next two.
Array theta_on_interfaces(const Array& centred) {
  Array theta = stagger(centred, 0, 0, 1);
  const Extent n = centred.extent;
  for (int j = 0; j < n.ny; ++j) {
    for (int i = 0; i < n.nx; ++i) {
      theta(i, j, 0) += theta(i, j, 0) - theta(i, j, 1);
      theta(i, j, n.nz) += theta(i, j, n.nz) - theta(i, j, n.nz - 1);
    }
  }
  return theta;
}

/// Adds the source's warmth to θ′, and finds π′ from the ground up so that nothing accelerates vertically.
void balance_row(const Source& source, const Domain& domain, int j, Weather& weather) {
  const Grid& grid = domain.grid;
  for (int k = 0; k <= grid.extent.nz; ++k) {
    for (int i = 0; i < grid.extent.nx; ++i) {
      const double ground = domain.terrain(i, j);
      weather.theta(i, j, k) += source.warmth(i, j, grid.interface_height(k, ground));
      if (k == grid.extent.nz) continue;

      const int below = std::max(k - 1, 0);
      const auto mean = [&](const Array& field) { return (field(i, j, below) + field(i, j, k)) / 2; };
      double condensate = 0;
      for (int c = cloud_water; c < water_classes; ++c) condensate += mean(weather.water[c]);
      const double theta_w = mean(domain.theta_ref);
      const double theta_rho =
          density_temperature(theta_w + weather.theta(i, j, k), mean(weather.water[vapour]), condensate);
      const double dz = grid.centre_height(k, ground) - (k == 0 ? ground : grid.centre_height(below, ground));
      weather.pi(i, j, k) = weather.pi(i, j, below) + dz * gravity / cp_dry * (1 / theta_w - 1 / theta_rho);
    }
  }
}

/// The wind through the sides never changes, so any net inflow would raise the pressure without end. One speed, added
/// outward on every side, cancels it.
void cancel_net_inflow(const Domain& domain, Weather& weather) {
  const Grid& grid = domain.grid;
  const Extent n = grid.extent;
  // Calls `visit(wind, sign of outward, flux of ρθ for a unit wind)`, up to a constant factor.
  const auto for_each_side_face = [&](const auto& visit) {
    for (int k = 0; k < n.nz; ++k) {
      const auto flux = [&](int i, int j) {
        return grid.thickness(k, domain.terrain(i, j)) *
               std::pow(domain.exner_ref(i, j, k), constants::cv_dry / constants::r_dry);
      };
      for (const int end : {0, 1}) {
        for (int j = 0; j < n.ny && !grid.periodic.x; ++j)
          visit(weather.u(end * n.nx, j, k), 2 * end - 1, grid.dy * flux(end * (n.nx - 1), j));
        for (int i = 0; i < n.nx && !grid.periodic.y; ++i)
          visit(weather.v(i, end * n.ny, k), 2 * end - 1, grid.dx_face[end * n.ny] * flux(i, end * (n.ny - 1)));
      }
    }
  };
  double outflow = 0, capacity = 0;
  for_each_side_face(
      [&](double wind, int outward, double flux) { outflow += outward * wind * flux, capacity += flux; });
  for_each_side_face(
      [&](double& wind, int outward, double /*flux*/) { wind -= capacity > 0 ? outward * outflow / capacity : 0; });
}

}  // namespace

Atmosphere build_atmosphere(const Source& source) {
  Atmosphere atmosphere{.domain = {.grid = source.grid(), .coordinates = source.coordinates()},
                        .dt = source.time_step(),
                        .treatment = source.treatment()};
  Domain& domain = atmosphere.domain;
  Weather& weather = atmosphere.weather;
  const Extent cells = domain.grid.extent;
  for (Array* array : {&domain.terrain, &domain.skin_temperature, &domain.emissivity, &weather.rainfall,
                       &weather.outgoing_longwave, &weather.ground_longwave}) {
    *array = Array(cells.surface());
  }
  for (Array* array : {&domain.theta_ref, &domain.exner_ref, &weather.u, &weather.v, &weather.w, &weather.theta,
                       &weather.pi, &weather.heating}) {
    *array = Array(cells);
  }
  for (Array& water : weather.water) water = Array(cells);
  if (source.has_ozone()) domain.ozone = Array(cells);

  const Profile reference = source.reference() ? source.reference() : ReferenceProfile(source, domain.grid);
  for_each_host_row(cells.ny, [&](int j) { sample_row(source, reference, j, domain, weather); });
  weather.u = stagger(weather.u, 1, 0, 0, domain.grid.periodic.x);
  weather.v = stagger(weather.v, 0, 1, 0, domain.grid.periodic.y);
  weather.w = stagger(weather.w, 0, 0, 1);
  weather.theta = theta_on_interfaces(weather.theta);
  std::fill(weather.w.values.end() - cells.columns(), weather.w.values.end(), 0);
  for_each_host_row(cells.ny, [&](int j) { balance_row(source, domain, j, weather); });
  cancel_net_inflow(domain, weather);
  for (int k = 0; k < cells.nz; ++k) {
    for (const int j : {0, cells.ny}) {
      if (domain.grid.dx_face[j] == 0) std::fill_n(&weather.v(0, j, k), cells.nx, 0);  // nothing blows through a pole
    }
  }
  hold_boundary(atmosphere);
  return atmosphere;
}

}  // namespace grapes::io
