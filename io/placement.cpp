#include "io/placement.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <complex>
#include <numeric>

#include "grapes/error.hpp"
#include "io/source.hpp"

namespace grapes::io {
namespace {

using constants::radians_per_degree;
using Q = Quantity;

constexpr double slack = 0.01;  // of a cell: coordinates are often rounded

/// From 0 up to 360.
double eastward(double degrees) { return degrees - 360 * std::floor(degrees / 360); }

/// A file's latitudes or longitudes as a rising sequence, whatever their order and wherever the circle was cut.
class Axis {
 public:
  Axis(const Catalogue& file, bool longitude) : circular_(longitude) {
    const std::vector<double>& given = longitude ? file.longitudes : file.latitudes;
    const auto fail = [&](const char* cause) {
      file.fail(fmt::format("its {} {}", longitude ? "longitudes" : "latitudes", cause));
    };
    const Range range = longitude ? Range{-360, 720} : Range{-90.001, 90.001};
    if (given.size() < 2) fail("are fewer than two");
    if (!std::all_of(given.begin(), given.end(), [&](double x) { return range.holds(x); }))
      fail("are not all degrees on the Earth");

    size_ = static_cast<int>(given.size());
    const auto step = [&](int n) { return given[(n + 1) % size_] - given[n % size_]; };
    int rising = 0;
    for (int n = 0; n + 1 < size_; ++n) rising += (longitude ? std::remainder(step(n), 360) : step(n)) > 0 ? 1 : -1;
    sign_ = rising >= 0 ? 1 : -1;
    std::vector<double> steps(size_);
    for (int n = 0; n < size_; ++n) steps[n] = longitude ? eastward(sign_ * step(n)) : sign_ * step(n);

    if (longitude) {  // the data begins after its widest gap, and is a whole circle if it has none
      const bool closed =
          std::min(steps.back(), 360 - steps.back()) < slack * steps.front();  // the last repeats the first
      if (closed) steps.pop_back();
      const auto widest = std::max_element(steps.begin(), steps.end());
      whole_ = closed || *widest < 1.5 * 360 / size_;
      if (!whole_) start_ = static_cast<int>(widest + 1 - steps.begin()) % size_;
      std::rotate(steps.begin(), steps.begin() + start_, steps.end());
    }
    if (!whole_) steps.pop_back();
    values_.push_back(sign_ * given[start_]);
    for (const double distance : steps) {
      if (!(distance > 0) || values_.back() + distance > values_.front() + 360.01) fail("are not in order");
      values_.push_back(values_.back() + distance);
    }
  }

  [[nodiscard]] bool whole() const { return whole_; }
  [[nodiscard]] int intervals() const { return static_cast<int>(values_.size()) - 1; }
  [[nodiscard]] double spacing() const { return (values_.back() - values_.front()) / intervals(); }
  [[nodiscard]] double low() const { return sign_ > 0 ? values_.front() : -values_.back() + (whole_ ? 360 : 0); }
  [[nodiscard]] double high() const { return low() + (values_.back() - values_.front()); }

  /// The file's index at `degrees`, or nothing if that is outside. `reach` more cells beyond the ends count as the
  /// ends.
  [[nodiscard]] std::optional<double> index(double degrees, double reach = 0) const {
    const double margin = whole_ ? 0 : (slack + reach) * spacing();
    double x = sign_ * degrees;
    if (circular_) x = values_.front() - margin + eastward(x - values_.front() + margin);
    if (!whole_ && (x < values_.front() - margin || x > values_.back() + margin)) return std::nullopt;
    const auto above = std::upper_bound(values_.begin() + 1, values_.end() - 1, x);
    return start_ + static_cast<double>(above - 1 - values_.begin()) +
           std::clamp((x - above[-1]) / (above[0] - above[-1]), 0.0, 1.0);
  }

  /// Makes the indices of a run of rising longitudes go on past the cut, so that one window holds them.
  void unwrap(std::vector<double>& indices) const {
    if (!whole_ || intervals() != size_) return;
    if (sign_ < 0) std::reverse(indices.begin(), indices.end());
    for (std::size_t n = 1; n < indices.size(); ++n) indices[n] += indices[n] < indices[n - 1] - 1e-6 ? size_ : 0;
    if (sign_ < 0) std::reverse(indices.begin(), indices.end());
  }

 private:
  bool circular_, whole_ = false;
  int size_ = 0, start_ = 0, sign_ = 1;
  std::vector<double> values_;
};

bool has_axes(const Catalogue& file) { return !file.longitudes.empty(); }

Region whole_extent(const Catalogue& file) {
  const Axis x(file, true), y(file, false);
  return {x.low(), x.whole() ? x.low() + 360 : x.high(), y.low(), y.high()};
}

bool is_circle(const Region& region) { return region.east - region.west > 360 - 1e-6; }

/// A row that comes within its own width of a pole is stretched or squeezed to end there.
Placement on_sphere(const Region& r, Extent cells) {
  const auto spacing = [](double width, int count) { return width / std::max(count - 1, 1); };
  const double dlon = is_circle(r) ? 360.0 / cells.nx : spacing(r.east - r.west, cells.nx);
  const double step = spacing(r.north - r.south, cells.ny), half = cells.ny > 1 ? step / 2 : 0;
  const auto edge = [&](double latitude) {
    return latitude + half > 90 - 1e-6 - (is_circle(r) ? half : 0) ? 90 : latitude + half;
  };
  const double south = -edge(-r.south), north = edge(r.north), dlat = (north - south) / cells.ny;

  Placement p{Grid::regional(cells.nx, cells.ny, stretched_levels(cells.nz, model_lid), south, dlon, dlat)};
  p.grid.periodic.x = is_circle(r);
  if (south == -90) p.grid.dx_face.front() = 0;
  if (north == 90) p.grid.dx_face.back() = 0;
  for (int i = 0; i < cells.nx; ++i) p.longitudes.push_back(r.west + (cells.nx > 1 ? i : 0.5) * dlon);
  for (int j = 0; j < cells.ny; ++j) p.latitudes.push_back(south + (j + 0.5) * dlat);
  return p;
}

/// Makes the places, which are the file's, relative to the least window that holds them.
void fit_window(Placement& p) {
  const auto fit = [](Array& places, int& first, int& count) {
    for (double& place : places.values) place = std::abs(place - std::round(place)) < 1e-3 ? std::round(place) : place;
    const auto [least, most] = std::minmax_element(places.values.begin(), places.values.end());
    first = static_cast<int>(*least), count = static_cast<int>(std::ceil(*most)) - first + 1;
    for (double& place : places.values) place -= first;
  };
  fit(p.x, p.window.i, p.window.nx), fit(p.y, p.window.j, p.window.ny);
}

void locate_on_axes(const Catalogue& file, const Region& r, Placement& p) {
  const Axis x(file, true), y(file, false);
  const auto outside = [&] {
    file.fail(fmt::format(
        "covers {:g} to {:g} E and {:g} to {:g} N, and the region {:g},{:g},{:g},{:g} is not all inside that", x.low(),
        x.high(), y.low(), y.high(), r.west, r.east, r.south, r.north));
  };
  if (!y.index(r.south) || !y.index(r.north) ||
      (!x.whole() && r.east - r.west > x.high() - x.low() + 2 * slack * x.spacing()))
    outside();
  const auto indices = [&](const Axis& axis, const std::vector<double>& degrees, double reach) {
    std::vector<double> found;
    for (const double value : degrees) {
      if (!axis.index(value, reach)) outside();
      found.push_back(axis.index(value, reach).value_or(0));
    }
    return found;
  };
  indices(x, {r.west, r.east}, 0);
  std::vector<double> columns = indices(x, p.longitudes, 0);
  const std::vector<double> rows = indices(y, p.latitudes, HUGE_VAL);  // rows beside a pole have been moved
  x.unwrap(columns);
  p.x = tabulate(p.grid.extent.surface(), [&](int i, int, int) { return columns[i]; });
  p.y = tabulate(p.grid.extent.surface(), [&](int, int j, int) { return rows[j]; });
}

/// A projection is known only by the latitude and longitude of each column. Newton's method inverts those.
void locate_on_map(const Catalogue& file, Placement& p) {
  if (!file.has(Q::longitude) || !file.has(Q::latitude) || std::min(file.nx, file.ny) < 2)
    file.fail("has no longitudes and latitudes, which --region needs");
  const Window all{0, 0, file.nx, file.ny};
  const Array lon = file.checked(Q::longitude, all), lat = file.checked(Q::latitude, all);
  p.x = p.y = p.turn = Array(p.grid.extent.surface());
  for (int j = 0; j < p.grid.extent.ny; ++j) {
    double x = j > 0 ? p.x(0, j - 1) : file.nx / 2.0, y = j > 0 ? p.y(0, j - 1) : file.ny / 2.0;
    for (int i = 0; i < p.grid.extent.nx; ++i) {
      double moved = 1;
      for (int iteration = 0; iteration < 50 && moved > 1e-6 && moved < 1e7; ++iteration) {
        const int a = static_cast<int>(std::clamp(x, 0.0, file.nx - 2.0)),
                  b = static_cast<int>(std::clamp(y, 0.0, file.ny - 2.0));
        using Point = std::complex<double>;  // east and north of the target
        const auto at = [&](int da, int db) {
          const double turns =
              std::remainder(lon(a, b) - p.longitudes[i], 360) + std::remainder(lon(a + da, b + db) - lon(a, b), 360);
          return Point(turns * std::cos(p.latitudes[j] * radians_per_degree), lat(a + da, b + db) - p.latitudes[j]);
        };
        const double s = x - a, t = y - b;
        const Point twist = at(1, 1) - at(1, 0) - at(0, 1) + at(0, 0);
        const Point along_x = at(1, 0) - at(0, 0) + t * twist, along_y = at(0, 1) - at(0, 0) + s * twist;
        const Point miss = at(0, 0) + s * along_x + t * (at(0, 1) - at(0, 0));
        const auto cross = [](Point u, Point v) { return (std::conj(u) * v).imag(); };
        const double dx = cross(miss, along_y) / cross(along_x, along_y),
                     dy = cross(along_x, miss) / cross(along_x, along_y);
        x -= dx, y -= dy, moved = std::hypot(dx, dy);
        p.turn(i, j) = std::arg(along_x);
      }
      if (!(moved < slack && x > -slack && x < file.nx - 1 + slack && y > -slack && y < file.ny - 1 + slack))
        file.fail(fmt::format("does not cover {:g} E, {:g} N, so the region is not all inside the data",
                              p.longitudes[i], p.latitudes[j]));
      p.x(i, j) = std::clamp(x, 0.0, file.nx - 1.0), p.y(i, j) = std::clamp(y, 0.0, file.ny - 1.0);
    }
  }
}

int reflect(int index, int size) {
  const int folded = index % (2 * size);
  return folded < size ? folded : 2 * size - 1 - folded;
}

double mean(const Array& array) {
  return std::reduce(array.values.begin(), array.values.end()) / static_cast<double>(array.values.size());
}

/// The plane has the file's mean spacing, and each row its mean Coriolis parameter. The winds keep their direction in a
/// reflected tile, so that they do not collide at the seams.
Placement tile(const Catalogue& file, Extent cells) {
  const Window window{0, 0, std::min(file.nx, cells.nx), std::min(file.ny, cells.ny)};
  const double scale = file.has(Q::map_factor) ? mean(file.checked(Q::map_factor, window)) : 1;
  Placement p{.grid = Grid::cartesian(cells.nx, cells.ny, stretched_levels(cells.nz, model_lid), file.dx / scale,
                                      file.dy / scale, 0),
              .window = window,
              .x = tabulate(cells.surface(), [&](int i, int, int) { return reflect(i, file.nx); }),
              .y = tabulate(cells.surface(), [&](int, int j, int) { return reflect(j, file.ny); })};
  const bool given = file.has(Q::coriolis);
  if (!given && !file.has(Q::latitude)) file.fail("has neither the Coriolis parameter F nor latitudes");
  const Array field = file.checked(given ? Q::coriolis : Q::latitude, window);
  for (int j = 0; j < cells.ny; ++j) {
    for (int i = 0; i < window.nx; ++i) {
      const double value = field(i, reflect(j, file.ny));
      p.grid.coriolis[j] +=
          (given ? value : 2 * constants::earth_rotation * std::sin(value * radians_per_degree)) / window.nx;
    }
  }
  return p;
}

}  // namespace

Region Region::of(double west, double east, double south, double north) {
  if (!(std::abs(west) <= 360 && std::abs(east) <= 720 && east != west && std::abs(east - west) <= 360 &&
        south >= -90 && south < north && north <= 90)) {
    throw InputError(fmt::format(
        "--region {:g},{:g},{:g},{:g} must be WEST,EAST,SOUTH,NORTH in degrees, with two longitudes up to 360 "
        "apart, and the south below the north",
        west, east, south, north));
  }
  return {west, east > west ? east : west + 360 - std::fmod(west - east, 360), south, north};
}

Extent own_columns(const Catalogue& file, const std::optional<Region>& region) {
  if (!region && file.dx > 0) return {file.nx, file.ny, default_levels};
  const Region r = region ? *region : whole_extent(file);
  const double degree = constants::earth_radius * radians_per_degree;
  const double dlon = has_axes(file) ? Axis(file, true).spacing()
                                     : file.dx / (degree * std::cos((r.south + r.north) / 2 * radians_per_degree));
  const double dlat = has_axes(file) ? Axis(file, false).spacing() : file.dy / degree;
  const auto count = [](double intervals) { return static_cast<int>(std::clamp(std::round(intervals), 1.0, 1e7)); };
  return {count((r.east - r.west) / dlon) + (is_circle(r) ? 0 : 1), count((r.north - r.south) / dlat) + 1,
          default_levels};
}

Placement place(const Catalogue& file, const std::optional<Region>& region, Extent cells) {
  if (!region && file.dx > 0) return tile(file, cells);
  const Region r = region ? *region : whole_extent(file);
  Placement p = on_sphere(r, cells);
  if (has_axes(file)) {
    locate_on_axes(file, r, p);
  } else {
    locate_on_map(file, p);
  }
  fit_window(p);
  return p;
}

Reading narrow(Placement& p, Block columns) {
  const Window whole = p.window;
  const auto fit = [&](Array& places, int& first, int& count) {
    const Array own = crop(places, columns);
    const auto [least, most] = std::minmax_element(own.values.begin(), own.values.end());
    const int skipped = static_cast<int>(*least);
    first += skipped, count = static_cast<int>(std::ceil(*most)) - skipped + 1;
    for (double& place : places.values) place -= skipped;
  };
  fit(p.x, p.window.i, p.window.nx), fit(p.y, p.window.j, p.window.ny);
  return {p.window, whole, static_cast<int>(p.x(columns.i, columns.j)), static_cast<int>(p.y(columns.i, columns.j))};
}

}  // namespace grapes::io
