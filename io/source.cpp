#include "io/source.hpp"

#include <algorithm>

#include "core/collect.hpp"
#include "core/world.hpp"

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

    // Each sample is θ at those heights, and then the height and the Exner pressure of the ground.
    constexpr int samples_per_side = 64;
    const Extent whole = grid.whole().extent;
    const Block own = grid.block();
    const int step_x = whole.nx / samples_per_side + 1, step_y = whole.ny / samples_per_side + 1;
    const int levels = static_cast<int>(heights.size());
    Array table({levels + 2, (whole.nx - 1) / step_x + 1, (whole.ny - 1) / step_y + 1});
    std::vector<Air> air(levels);
    for (int b = (own.j + step_y - 1) / step_y; b * step_y < own.j + own.ny; ++b) {
      for (int a = (own.i + step_x - 1) / step_x; a * step_x < own.i + own.nx; ++a) {
        const Ground ground = source.ground(a * step_x, b * step_y);
        source.column(a * step_x, b * step_y, heights, air);
        for (int n = 0; n < levels; ++n) table(n, a, b) = air[n].theta;
        table(levels, a, b) = ground.height, table(levels + 1, a, b) = ground.exner;
      }
    }
    world::reduce(table.values, world::Join::sum);  // exact, as only one rank has each

    std::vector<Ground> grounds;
    theta_.resize(levels);
    for (auto sample = table.values.begin(); sample != table.values.end(); sample += levels + 2) {
      for (int n = 0; n < levels; ++n) theta_[n] += sample[n];
      grounds.push_back({sample[levels], sample[levels + 1]});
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
    for (const Ground& ground : grounds) offset += (ground.exner - (*this)(ground.height).exner) / samples;
    for (double& exner : exner_) exner += offset;
  }

  Level operator()(double z) const {
    const double place = (z - bottom) * (1 / spacing);
    const int n = std::clamp(static_cast<int>(place), 0, static_cast<int>(theta_.size()) - 2);
    const double theta = mix(theta_[n], theta_[n + 1], place - n);
    return {theta, exner_[n] - 2 * gravity * spacing / cp_dry * (place - n) / (theta_[n] + theta)};
  }

 private:
  static constexpr double bottom = -1000, spacing = 100;
  std::vector<double> theta_, exner_;
};

/// The mean of the two cells beside each face in the direction (di, dj, dk). Closed end faces take the end cell.
Array stagger(const Array& own, const Grid& grid, int di, int dj, int dk) {
  const bool widen = grid.is_part() && dk == 0;
  const Array wider = widen ? with_surroundings(own, grid, 1) : Array();
  const Array& centred = widen ? wider : own;
  const Block around = widen ? surroundings(grid, 1) : Block{0, 0, own.extent.nx, own.extent.ny};
  const Periodic wraps = grid.cut(around).periodic;
  const auto cell = [](int index, int size, bool periodic) {
    if (index >= 0 && index < size) return index;
    return periodic ? (index + size) % size : std::clamp(index, 0, size - 1);
  };
  Array faces = Array::unset({own.extent.nx + di, own.extent.ny + dj, own.extent.nz + dk});
  for_each_host_row(faces.extent.ny, [&](int j) {
    for (int k = 0; k < faces.extent.nz; ++k) {
      const auto row = [&](int b, int c) {
        return row_of(centred, cell(b - around.j, around.ny, wraps.y), cell(c, own.extent.nz, false));
      };
      const std::span before = row(j - dj, k - dk), after = row(j, k);
      for (int i = di; i < own.extent.nx; ++i) faces(i, j, k) = (before[i - di - around.i] + after[i - around.i]) / 2;
      const auto at = [&](int i) { return after[cell(i - around.i, around.nx, wraps.x)]; };
      for (int i = 0; i <= own.extent.nx && di > 0; i += own.extent.nx) faces(i, j, k) = (at(i - 1) + at(i)) / 2;
    }
  });
  return faces;
}

/// Fills everything, with the winds and θ′ still at centres, and π′ in the lowest layer only.
void sample_row(const Source& source, const Profile& reference, int j, Domain& domain, Weather& weather) {
  const Grid& grid = domain.grid;
  constexpr int batch = 64;  // columns, so that each array is written in whole cache lines
  std::vector heights(batch, std::vector<double>(grid.extent.nz));
  std::vector columns(batch, std::vector<Air>(grid.extent.nz));
  const bool ozone = source.has_ozone();
  const Block own = grid.block();
  for (int first = 0; first < grid.extent.nx; first += batch) {
    const int count = std::min(batch, grid.extent.nx - first);
    for (int n = 0, i = first; n < count; ++n, ++i) {
      const Ground ground = source.ground(own.i + i, own.j + j);
      domain.terrain(i, j) = ground.height;
      domain.skin_temperature(i, j) = ground.temperature;
      domain.emissivity(i, j) = ground.emissivity;
      weather.pi(i, j, 0) = ground.exner - reference(ground.height).exner;
      for (int k = 0; k < grid.extent.nz; ++k) heights[n][k] = grid.centre_height(k, ground.height);
      source.column(own.i + i, own.j + j, heights[n], columns[n]);
    }
    for (int k = 0; k < grid.extent.nz; ++k) {
      for (int n = 0, i = first; n < count; ++n, ++i) {
        const Level level = reference(heights[n][k]);
        const Air& air = columns[n][k];
        domain.theta_ref(i, j, k) = level.theta, domain.exner_ref(i, j, k) = level.exner;
        weather.u(i, j, k) = air.u, weather.v(i, j, k) = air.v, weather.w(i, j, k) = air.w;
        weather.theta(i, j, k) = air.theta - level.theta;
        for (int c = 0; c < water_classes; ++c) weather.water[c](i, j, k) = air.water[c];
        if (ozone) domain.ozone(i, j, k) = air.ozone;
      }
    }
  }
}

/// θ′ on the interfaces. At the ground and the lid it continues the line through the next two.
Array theta_on_interfaces(const Array& centred, const Grid& grid) {
  Array theta = stagger(centred, grid, 0, 0, 1);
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
  const Block own = grid.block();
  for (int k = 0; k <= grid.extent.nz; ++k) {
    for (int i = 0; i < grid.extent.nx; ++i) {
      const double ground = domain.terrain(i, j);
      weather.theta(i, j, k) += source.warmth(own.i + i, own.j + j, grid.interface_height(k, ground));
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
  const Extent whole = grid.whole().extent;
  const Block own = grid.block();
  // Calls `visit(place round the domain, wind, sign of outward, flux of ρθ for a unit wind)`, up to a constant factor.
  const auto for_each_side_face = [&](const auto& visit) {
    for (int k = 0; k < n.nz; ++k) {
      const auto flux = [&](int i, int j) {
        return grid.thickness(k, domain.terrain(i, j)) *
               std::pow(domain.exner_ref(i, j, k), constants::cv_dry / constants::r_dry);
      };
      for (const int end : {0, 1}) {
        const int first = end * (whole.nx + whole.ny), outward = 2 * end - 1;
        for (int j = 0; j < n.ny && !grid.periodic.x && own.i + end * n.nx == end * whole.nx; ++j)
          visit(first + own.j + j, weather.u(end * n.nx, j, k), outward, grid.dy * flux(end * (n.nx - 1), j));
        for (int i = 0; i < n.nx && !grid.periodic.y && own.j + end * n.ny == end * whole.ny; ++i) {
          visit(first + whole.ny + own.i + i, weather.v(i, end * n.ny, k), outward,
                grid.dx_face[end * n.ny] * flux(i, end * (n.ny - 1)));
        }
      }
    }
  };
  Array sums({2 * (whole.nx + whole.ny), 2, 1});  // by place, so that they are added in one order on any ranks
  for_each_side_face([&](int place, double wind, int outward, double flux) {
    sums(place, 0) += outward * wind * flux, sums(place, 1) += flux;
  });
  world::reduce(sums.values, world::Join::sum);
  double outflow = 0, capacity = 0;
  for (int place = 0; place < sums.extent.nx; ++place) outflow += sums(place, 0), capacity += sums(place, 1);
  for_each_side_face([&](int /*place*/, double& wind, int outward, double /*flux*/) {
    wind -= capacity > 0 ? outward * outflow / capacity : 0;
  });
}

}  // namespace

Atmosphere build_atmosphere(const Source& source, Split split) {
  Atmosphere atmosphere{.domain = Domain{.grid = source.grid().part(split), .coordinates = source.coordinates()},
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
  weather.u = stagger(weather.u, domain.grid, 1, 0, 0);
  weather.v = stagger(weather.v, domain.grid, 0, 1, 0);
  weather.w = stagger(weather.w, domain.grid, 0, 0, 1);
  weather.theta = theta_on_interfaces(weather.theta, domain.grid);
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
