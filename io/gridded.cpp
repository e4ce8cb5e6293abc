#include "io/gridded.hpp"

#include <fmt/ranges.h>

#include <atomic>
#include <numeric>
#include <utility>

#include "core/world.hpp"
#include "io/source.hpp"

namespace grapes::io {
namespace {

using constants::gravity;
using constants::r_dry;
using Q = Quantity;

/// One level of a variable. `order` falls with height: it is the pressure, or a count of a model's levels from the top.
struct Rung {
  double order;
  int k;
};

/// A variable on the common levels. Beyond those from `lowest` to `highest`, it repeats its last value.
struct Covered {
  Array values;
  int lowest, highest;
};

class Gatherer {
 public:
  Gatherer(const Catalogue& file, const Reading& reading) : file_(file), reading_(reading) {
    data_.notes = file.notes;
    if (file.has(Q::cloud_water) && file.variables.at(Q::cloud_water).name == "clwmr" && !file.has(Q::cloud_ice))
      frozen_below_ = constants::freezing_point - 15;  // NCEP's older models have one class for all cloud
  }

  Gridded gather() && {
    read_structure();
    read_water();
    read_winds();
    read_ozone();
    read_surface();
    if (!absent_.empty()) data_.notes.push_back(fmt::format("no {}, so 0", fmt::join(absent_, ", ")));
    if (const double top = probe(data_.height, cells_.nz - 1); top < 0.9 * model_lid)
      data_.notes.push_back(fmt::format("a standard atmosphere added above {:.1f} km", top / 1000));
    return std::move(data_);
  }

 private:
  /// One value on level k, the same on every rank.
  [[nodiscard]] double probe(const Array& array, int k) const {
    return world::sum(world::is_root() ? array(reading_.i, reading_.j, k) : 0);
  }

  [[nodiscard]] bool rises(const Array& array) const {
    const double first = probe(array, 0);
    return first < probe(array, array.extent.nz - 1);
  }

  /// The first of `choices` that the file has.
  [[nodiscard]] Quantity need(std::initializer_list<Quantity> choices, const char* what) const {
    const auto* found = std::find_if(choices.begin(), choices.end(), [&](Quantity q) { return file_.has(q); });
    if (found == choices.end()) file_.fail(fmt::format("has no {} on levels", what));
    return *found;
  }

  /// From the ground up.
  [[nodiscard]] std::vector<Rung> rungs_of(Quantity quantity, int levels) const {
    const Variable& variable = file_.variables.at(quantity);
    std::vector<Rung> rungs;
    rungs.reserve(levels);
    for (int k = 0; k < levels; ++k)
      rungs.push_back({variable.pressures.empty() ? (from_the_top_ ? k + 1 : levels - k) : variable.pressures[k], k});
    std::sort(rungs.begin(), rungs.end(), [](const Rung& a, const Rung& b) { return a.order > b.order; });
    for (int n = 0; n < levels; ++n) {
      if (!Range{1e-3, 1.2e5}.holds(rungs[n].order) || (n > 0 && rungs[n].order == rungs[n - 1].order))
        file_.fail(fmt::format("{} has a level at {:g} hPa, which is impossible or there twice", variable.name,
                               rungs[n].order / 100));
    }
    return rungs;
  }

  template <class Visit>
  void for_each_column(const Visit& visit) const {
    for_each_host_row(window_.ny, [&](int j) {
      for (int i = 0; i < window_.nx; ++i) visit(i, j);
    });
  }

  /// Replaces each value by `changed(value, i, j, k)`. New pages would cost more than the work.
  template <class Changed>
  void change(Array& array, const Changed& changed) const {
    for_each_host_row(window_.ny, [&](int j) {
      for (int k = 0; k < cells_.nz; ++k) {
        for (int i = 0; i < window_.nx; ++i) array(i, j, k) = changed(array(i, j, k), i, j, k);
      }
    });
  }

  /// The lowest common level that is above the ground.
  [[nodiscard]] int first(int i, int j) const { return static_cast<int>(first_(i, j)); }

  /// Checks `raw` above the ground, and interpolates it to the common levels in the logarithm of pressure.
  [[nodiscard]] Covered regrid(Quantity quantity, Array raw, const std::vector<Rung>& rungs) const {
    std::vector<double> order(raw.extent.nz, HUGE_VAL);
    for (const Rung& rung : rungs) order[rung.k] = rung.order;
    const auto in_air = [&](int i, int j, int k) { return order[k] <= orders_[first(i, j)]; };
    file_.check(quantity, raw, window_, in_air);
    for_each_column([&](int i, int j) {
      if (!in_air(i, j, rungs.back().k))
        file_.fail(file_.variables.at(quantity).name + " has no level above the ground" + place(i, j));
    });

    struct Bracket {
      std::size_t below, above;
      double weight;
    };
    std::vector<Bracket> brackets;
    Covered covered{{}, cells_.nz, -1};
    for (const double target : orders_) {
      const std::size_t under =
          std::count_if(rungs.begin(), rungs.end(), [&](const Rung& r) { return r.order >= target; });
      const std::size_t below = std::max<std::size_t>(under, 1) - 1, above = std::min(under, rungs.size() - 1);
      const double span = std::log(rungs[below].order / rungs[above].order);
      const int k = static_cast<int>(brackets.size());
      brackets.push_back({below, above, span > 0 ? std::log(rungs[below].order / target) / span : 0});
      if (under > 0 && target >= rungs.back().order) covered.lowest = std::min(covered.lowest, k), covered.highest = k;
    }
    if (order == orders_) {  // only the levels under the ground change
      for_each_column([&](int i, int j) {
        for (int k = 0; k < first(i, j); ++k) raw(i, j, k) = raw(i, j, first(i, j));
      });
      covered.values = std::move(raw);
      return covered;
    }
    covered.values = tabulate(cells_, [&](int i, int j, int k) {
      const Bracket& b = brackets[std::max(k, first(i, j))];
      const double above = raw(i, j, rungs[b.above].k);
      return in_air(i, j, rungs[b.below].k) ? mix(raw(i, j, rungs[b.below].k), above, b.weight) : above;
    });
    return covered;
  }

  /// A level that is all fill values is one that the variable does not have.
  [[nodiscard]] Covered volume(Quantity quantity) const {
    Array raw = file_.read(quantity, window_);
    const std::vector<Rung> all = rungs_of(quantity, raw.extent.nz);
    std::vector<Rung> filled;
    std::copy_if(all.begin(), all.end(), std::back_inserter(filled), [&](const Rung& rung) {
      const auto level = raw.values.begin() + rung.k * cells_.columns();
      return world::max(std::any_of(level, level + cells_.columns(), [](double value) { return value != missing; })
                            ? 1
                            : 0) > 0;
    });
    return regrid(quantity, std::move(raw),
                  filled.empty() || file_.variables.at(quantity).pressures.empty() ? all : filled);
  }

  /// 0 where the file has none, and under the ground.
  Array optional_volume(Quantity quantity, const char* name) {
    if (!file_.has(quantity)) {
      absent_.push_back(name);
      return Array(cells_);
    }
    Covered c = volume(quantity);
    change(c.values, [&](double value, int i, int j, int k) {
      return k >= std::max(c.lowest, first(i, j)) && k <= c.highest ? value : 0;
    });
    return std::move(c.values);
  }

  [[nodiscard]] std::string place(int i, int j) const {
    return fmt::format(" at (i, j) = ({}, {})", (window_.i + i) % file_.nx, window_.j + j);
  }
  [[nodiscard]] double exner(int i, int j, int k) const {
    return isobaric_exner_.empty() ? exner_of(data_.pressure(i, j, k)) : isobaric_exner_[k];
  }
  [[nodiscard]] double temperature(int i, int j, int k) const { return data_.theta(i, j, k) * exner(i, j, k); }

  /// The levels, which of them are under the ground, and their pressure, height and temperature.
  void read_structure() {
    const Quantity heat = need({Q::temperature, Q::theta}, "temperature (such as t)");
    const Variable& heights = file_.variables.at(need({Q::height}, "geopotential or height (such as z, gh or h)"));
    const bool isobaric = !heights.pressures.empty();
    const Quantity load = isobaric ? Q::pressure : need({Q::pressure, Q::exner}, "pressure");
    Array raw_pressure = isobaric ? Array() : file_.read(load, window_), raw_height = file_.read(Q::height, window_);
    from_the_top_ = !isobaric && probe(raw_pressure, 0) > 0 && rises(raw_pressure);

    std::vector<Rung> rungs = rungs_of(Q::height, raw_height.extent.nz);
    const std::vector<double>& with_heat = file_.variables.at(heat).pressures;
    std::erase_if(
        rungs, [&](const Rung& r) { return isobaric && std::count(with_heat.begin(), with_heat.end(), r.order) == 0; });
    if (rungs.size() < 2) file_.fail("has fewer than two levels with both a height and a temperature");
    for (const Rung& rung : rungs) orders_.push_back(rung.order);
    if (isobaric) std::transform(orders_.begin(), orders_.end(), std::back_inserter(isobaric_exner_), exner_of);
    cells_ = {window_.nx, window_.ny, static_cast<int>(rungs.size())};

    if (file_.has(Q::terrain)) data_.terrain = file_.checked(Q::terrain, window_);
    const Array ground_pressure =
        isobaric && file_.has(Q::surface_pressure) ? file_.checked(Q::surface_pressure, window_) : Array();
    find_ground(raw_height, rungs, ground_pressure);

    data_.pressure = isobaric ? tabulate(cells_, [&](int, int, int k) { return orders_[k]; })
                              : regrid(load, std::move(raw_pressure), rungs).values;
    if (load == Q::exner) for_each_value(data_.pressure.values, [](double& value) { value = pressure_of(value); });
    data_.height = regrid(Q::height, std::move(raw_height), rungs).values;
    Array raw_heat = file_.read(heat, window_);
    const std::vector<Rung> heat_rungs = rungs_of(heat, raw_heat.extent.nz);
    data_.theta = regrid(heat, std::move(raw_heat), heat_rungs).values;
    if (heat != Q::theta) change(data_.theta, [&](double t, int i, int j, int k) { return t / exner(i, j, k); });

    require_rising(heights, rungs);
    for_each_column([&](int i, int j) { continue_underground(i, j, isobaric); });
    while (heat != Q::theta && data_.anchor + 1 < cells_.nz && probe(data_.pressure, data_.anchor) > 45000)
      ++data_.anchor;
    if (!file_.has(Q::terrain)) make_terrain(ground_pressure, rungs.front().k);
  }

  /// No air that a range lets through has a scale height outside these limits, so this also finds wrong units.
  void require_rising(const Variable& heights, const std::vector<Rung>& rungs) const {
    for_each_host_row(window_.ny, [&](int j) {
      for (int k = 1; k < cells_.nz; ++k) {
        double ratio = 1, depth = 0;  // on pressure levels, a row needs one logarithm
        for (int i = 0; i < window_.nx; ++i) {
          if (k <= first(i, j)) continue;
          if (const double here = data_.pressure(i, j, k - 1) / data_.pressure(i, j, k); here != ratio)
            ratio = here, depth = std::log(here);
          const double rise = data_.height(i, j, k) - data_.height(i, j, k - 1);
          if (!(rise > 0 && rise > 2000 * depth && rise < 20000 * depth))
            file_.fail(fmt::format("{}: height does not rise as pressure falls{}, on level {}", heights.name,
                                   place(i, j), rungs[k].k + heights.first_level));
        }
      }
    });
  }

  /// A level is under the ground by the surface pressure, or else by the terrain.
  void find_ground(const Array& height, const std::vector<Rung>& rungs, const Array& ground_pressure) {
    first_ = Array(cells_.surface());
    for_each_column([&](int i, int j) {
      const auto in_air = [&](int k) {
        if (!ground_pressure.values.empty()) return orders_[k] <= ground_pressure(i, j);
        if (data_.terrain.values.empty()) return true;
        const double z = height(i, j, rungs[k].k);
        if (z != missing || k + 1 == cells_.nz) return !(z < data_.terrain(i, j) && z != missing);
        constexpr double scale_height = 8500;  // a fill value is an error, unless the level would lie in the ground
        return height(i, j, rungs[k + 1].k) - scale_height * std::log(orders_[k] / orders_[k + 1]) >
               data_.terrain(i, j) + 50;
      };
      int k = cells_.nz;
      while (k > 0 && in_air(k - 1)) --k;
      if (k == cells_.nz) file_.fail("has no level above the ground" + place(i, j));
      first_(i, j) = k;
    });
  }

  /// What a file holds under the ground is not used.
  void continue_underground(int i, int j, bool isobaric) {
    for (int k = first(i, j) - 1; k >= 0; --k) {
      if (!isobaric) data_.pressure(i, j, k) = 1.03 * data_.pressure(i, j, k + 1);
      const double depth =
          constants::cp_dry / gravity * data_.theta(i, j, k + 1) * (exner(i, j, k) - exner(i, j, k + 1));
      data_.height(i, j, k) = data_.height(i, j, k + 1) - depth;
      data_.theta(i, j, k) = data_.theta(i, j, k + 1) - underground_stability * depth;
    }
  }

  /// Over the whole window, of which each rank adds up some rows.
  [[nodiscard]] double mean_height(int level) const {
    const Window& all = reading_.whole;
    const auto row = [&](int rank) { return static_cast<int>(std::int64_t{all.ny} * rank / world::ranks()); };
    const int first = row(world::rank()), rows = row(world::rank() + 1) - first;
    Array heights = rows > 0 ? file_.read(Q::height, {all.i, all.j + first, all.nx, rows}) : Array();
    std::vector<double> sums(all.ny);
    for (int j = 0; j < rows; ++j) sums[first + j] = std::reduce(&heights(0, j, level), &heights(0, j, level) + all.nx);
    world::reduce(sums, world::Join::sum);
    return std::reduce(sums.begin(), sums.end()) / all.nx / all.ny;
  }

  void make_terrain(const Array& ground_pressure, int lowest_level) {
    if (ground_pressure.values.empty()) {
      const double mean = mean_height(lowest_level);
      data_.terrain = Array(cells_.surface(), mean);
      data_.notes.push_back(fmt::format("no terrain, so flat ground at the lowest level, {:.0f} m", mean));
    } else {
      data_.terrain = tabulate(cells_.surface(), [&](int i, int j, int) {
        const int k = first(i, j);
        return data_.height(i, j, k) -
               r_dry * temperature(i, j, k) / gravity * std::log(ground_pressure(i, j) / orders_[k]);
      });
      data_.notes.emplace_back("terrain from the surface pressure");
    }
    if (const auto fault = find_outside("the ground that the levels imply", data_.terrain, plausible::terrain, window_))
      file_.fail(*fault);
  }

  [[nodiscard]] double vapour_of(Quantity kind, double value, int i, int j, int k) const {
    if (kind == Q::mixing_ratio) return value;
    if (kind == Q::specific_humidity) return value / (1 - value);
    const double t = temperature(i, j, k), p = data_.pressure(i, j, k);
    const double frozen = file_.humidity_over_ice ? std::clamp((constants::freezing_point - t) / 23, 0.0, 1.0) : 0;
    const double vapour =
        mixing_ratio_of(value * std::lerp(saturation_pressure(t), saturation_pressure(t, true), frozen), p);
    return std::min(
        vapour, p < 8000 ? 1e-5 : plausible::water.high);  // a whole per cent is far too coarse for the stratosphere
  }

  void read_water() {
    const Quantity kind =
        need({Q::mixing_ratio, Q::specific_humidity, Q::relative_humidity}, "humidity (such as q or r)");
    const Covered humidity = volume(kind);
    data_.water[vapour] = tabulate(cells_, [&](int i, int j, int k) {
      const int known = std::max(std::min(k, humidity.highest), first(i, j));
      const double value = vapour_of(kind, humidity.values(i, j, known), i, j, known);
      return k > known ? vapour_aloft(value, data_.height(i, j, k) - data_.height(i, j, known)) : value;
    });
    for (int c = cloud_water; c < water_classes; ++c) {
      const bool from_liquid = frozen_below_ > 0 && (c == cloud_ice || c == snow) && file_.has(condensates[c - 2]);
      data_.water[c] = from_liquid && !file_.has(condensates[c - 1])
                           ? Array(cells_)
                           : optional_volume(condensates[c - 1], water_names[c]);
    }

    std::atomic<std::int64_t> clipped = 0;
    for (Array& water : data_.water) {
      for_each_host_run(water.values.size(), [&](std::size_t first, std::size_t last) {
        const std::span run(&water.values[first], last - first);
        if (Range{0}.holds(run)) return;
        clipped += std::count_if(run.begin(), run.end(), [](double q) { return q < 0; });
        for (double& q : run) q = q < 0 ? 0 : q;
      });
    }
    if (const double all = world::sum(static_cast<double>(clipped)); all > 0)  // the ranks' windows overlap
      data_.notes.push_back(
          fmt::format("{}{:.0f} negative mixing ratios set to 0", world::ranks() > 1 ? "up to " : "", all));
    if (frozen_below_ == 0) return;
    data_.notes.push_back(
        fmt::format("condensate below {:g} C taken as frozen", frozen_below_ - constants::freezing_point));
    for_each_column([&](int i, int j) {
      for (int k = 0; k < cells_.nz; ++k) {
        if (temperature(i, j, k) >= frozen_below_) continue;
        data_.water[cloud_ice](i, j, k) += std::exchange(data_.water[cloud_water](i, j, k), 0);
        data_.water[snow](i, j, k) += std::exchange(data_.water[rain](i, j, k), 0);
      }
    });
  }

  void read_winds() {
    if (file_.has(Q::u) != file_.has(Q::v))
      file_.fail(file_.has(Q::u) ? "has the wind u but no v" : "has the wind v but no u");
    if (!file_.has(Q::u)) absent_.push_back("wind");
    data_.u = file_.has(Q::u) ? volume(Q::u).values : Array(cells_);
    data_.v = file_.has(Q::v) ? volume(Q::v).values : Array(cells_);
    data_.w = optional_volume(Q::w, "w");
    if (!file_.has(Q::w) || !find_conversion(file_.variables.at(Q::w).units, Measure::omega)) return;
    change(data_.w, [&](double omega, int i, int j, int k) {
      return -omega * r_dry * temperature(i, j, k) / (gravity * data_.pressure(i, j, k));
    });
  }

  /// Below its lowest level it falls to the troposphere's. Ozone that does not reach the stratosphere is of no use.
  void read_ozone() {
    constexpr double troposphere = 6e-8, stratosphere = 5000;
    const Covered ozone = file_.has(Q::ozone) ? volume(Q::ozone) : Covered{{}, 0, -1};
    if (ozone.highest < 0 || probe(data_.pressure, ozone.highest) > stratosphere) {
      data_.notes.emplace_back("ozone from a standard profile");
      return;
    }
    data_.ozone = tabulate(cells_, [&](int i, int j, int k) {
      const double value = std::max(ozone.values(i, j, k), 0.0),
                   ratio = data_.pressure(i, j, ozone.lowest) / data_.pressure(i, j, k);
      return k < ozone.lowest ? std::max(value * ratio * ratio, troposphere) : value;
    });
  }

  void read_surface() {
    if (file_.has(Q::skin_temperature)) {
      data_.skin_temperature = file_.checked(Q::skin_temperature, window_);
    } else if (file_.has(Q::screen_temperature)) {
      data_.skin_temperature = file_.checked(Q::screen_temperature, window_);
      data_.notes.push_back("skin temperature from " + file_.variables.at(Q::screen_temperature).name);
    } else {
      data_.skin_temperature =
          tabulate(cells_.surface(), [&](int i, int j, int) { return temperature(i, j, first(i, j)); });
      data_.notes.emplace_back("skin temperature from the lowest level");
    }
    data_.emissivity = file_.has(Q::emissivity) ? file_.checked(Q::emissivity, window_) : Array(cells_.surface(), 0.98);
    if (!file_.has(Q::emissivity)) data_.notes.emplace_back("emissivity 0.98");
  }

  const Catalogue& file_;
  Reading reading_;
  const Window& window_ = reading_.window;
  double frozen_below_ = file_.frozen_below;
  bool from_the_top_ = false;
  std::vector<double> orders_;          // of the common levels
  std::vector<double> isobaric_exner_;  // on those, if they are pressure levels
  Extent cells_;
  Array first_;
  std::vector<const char*> absent_;
  Gridded data_;
};

}  // namespace

Gridded gather(const Catalogue& file, const Reading& reading) { return Gatherer(file, reading).gather(); }

}  // namespace grapes::io
