#include "miniapp/summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "perf/platform.hpp"
#include "perf/table.hpp"

namespace grapes::miniapp {
namespace {

double sum(std::span<const double> values) { return std::reduce(values.begin(), values.end()); }
double mean(const std::vector<double>& values) {
  return values.empty() ? 0 : sum(values) / static_cast<double>(values.size());
}

std::array<double, 2> over_all_ranks(std::array<double, 2> extremes) {
  std::array both{-extremes[0], extremes[1]};
  world::reduce(both, world::Join::max);
  return {-both[0], both[1]};
}

std::string span(std::array<double, 2> extremes, const char* unit) {
  const auto [least, most] = over_all_ranks(extremes);
  return fmt::format("{:.4g} to {:.4g} {}", least, most, unit);
}

void print_times(const History& history, double columns) {
  const std::pair<const char*, const std::vector<double>&> parts[] = {
      {"radiation", history.radiation}, {"microphysics", history.microphysics}, {"helmholtz", history.helmholtz},
      {"dynamics", history.dynamics},   {"coupling", history.coupling},         {"step", history.step}};
  std::vector<perf::Row> rows{{"module", "calls", "per call", "total", "share", "columns/s"}};
  for (const auto& [name, calls] : parts) {
    if (calls.empty()) continue;
    rows.push_back({name, std::to_string(calls.size()), perf::format_seconds(mean(calls)),
                    perf::format_seconds(sum(calls)), fmt::format("{:.1f} %", 100 * sum(calls) / sum(history.step)),
                    perf::format_rate(columns / mean(calls))});
  }
  fmt::print("\n{}\n", perf::format_table(rows, 1));
}

/// In millimetres over the domain. What is left over comes from the microphysics, and from any loss that the fixer let
/// be.
void print_water_budget(const History& history, const Grid& part, const Array& rainfall) {
  const Grid& grid = part.whole();
  const WaterBudget& water = history.water;
  const double area = grid.extent.nx * sum(grid.dx) * grid.dy,
               rain = total_rainfall(part, rainfall) - history.rain_before;
  fmt::print(
      "water budget       {:.6g} mm at first {:+.4g} through the sides {:+.4g} as rain {:+.2g} left over = {:.6g} mm\n",
      water.start / area, water.inflow / area, -rain / area, (water.now - water.start - water.inflow + rain) / area,
      water.now / area);
  fmt::print("water fixer        {:+.2g} mm\n", -water.fixed / area);
}

}  // namespace

void History::add(const StepRecord& record) {
  if (record.radiation) radiation.push_back(*record.radiation);
  if (record.microphysics) microphysics.push_back(*record.microphysics);
  helmholtz.insert(helmholtz.end(), record.helmholtz.begin(), record.helmholtz.end());
  iterations.insert(iterations.end(), record.iterations.begin(), record.iterations.end());
  dynamics.push_back(record.dynamics);
  step.push_back(record.total);
  step_without_radiation.push_back(record.total - record.radiation.value_or(0));
  coupling.push_back(step_without_radiation.back() - record.microphysics.value_or(0) - record.dynamics -
                     std::reduce(record.helmholtz.begin(), record.helmholtz.end()));
}

void History::join_ranks(const Grid& grid) {
  if (!grid.is_part()) return;
  communication = stopwatch.communication(grid.partition());
  for (auto* calls : {&radiation, &microphysics, &helmholtz, &dynamics, &coupling, &step, &step_without_radiation}) {
    world::reduce(*calls, world::Join::sum);
    for (double& seconds : *calls) seconds /= world::ranks();
  }
}

double total_rainfall(const Grid& grid, const Array& rainfall) {
  const auto kilograms = [&](int i, int j, int) { return rainfall(i, j) * grid.dx[j] * grid.dy; };
  return world::sum(sum(tabulate(grid.extent.surface(), kilograms).values));
}

void print_summary(const History& history, const Start& start, const Outlook& end) {
  const Grid& grid = start.atmosphere.domain.grid;
  const auto columns = static_cast<double>(grid.whole().extent.columns());
  print_times(history, columns);
  if (const perf::Communication& c = history.communication; c.ranks() > 1) {
    fmt::print(
        "ranks              {}x{}, with {:.1f} % of the time in communication and a load imbalance of {:.1f} %\n",
        c.split[0], c.split[1], 100 * c.seconds / mean(history.step), 100 * c.imbalance);
  }
  fmt::print("forecast           {:g} s, at {:.4g} times real time\n", end.seconds,
             start.atmosphere.dt / mean(history.step));
  fmt::print("solver             {}, {:.1f} iterations a solve, last true residual {:.1e}\n",
             name_of(start.solver.method), mean(history.iterations), history.residual);
  fmt::print("winds              u {}, v {}, w {}\n", span(end.u, "m/s"), span(end.v, "m/s"), span(end.w, "m/s"));
  fmt::print("theta - reference  {}\n", span(end.theta, "K"));
  if (!start.atmosphere.treatment.physics) return;

  print_water_budget(history, grid, end.rainfall);
  const auto describe = [&](const Array& map, const char* unit) {
    const auto [low, high] = std::minmax_element(map.values.begin(), map.values.end());
    const auto [least, most] = over_all_ranks({*low, *high});
    return fmt::format("mean {:.4g} {}, from {:.4g} to {:.4g}", world::sum(sum(map.values)) / columns, unit, least,
                       most);
  };
  fmt::print("rain               {}\n", describe(end.rainfall, "mm"));
  fmt::print("outgoing longwave  {}\n", describe(end.outgoing_longwave, "W/m2"));
  fmt::print("longwave to ground {}\n", describe(end.ground_longwave, "W/m2"));
}

perf::Results results_of(const History& history, const Start& start, double setup_seconds, const perf::Costs& costs) {
  // Every step bears its share of the radiation. The median of the steps as they ran would have none.
  std::vector<double> steps = history.step_without_radiation;
  for (double& step : steps) step += mean(history.radiation) / history.radiation_interval;
  const std::pair<std::string, const std::vector<double>&> parts[] = {{"radiation", history.radiation},
                                                                      {"microphysics", history.microphysics},
                                                                      {"helmholtz", history.helmholtz},
                                                                      {"step", steps}};

  perf::Results results{perf::this_build(), perf::this_machine()};
  const std::string work = fmt::format("{} steps of {} with transport, dt {:g} s, to a residual of {:g}", steps.size(),
                                       start.origin, start.atmosphere.dt, start.solver.tolerance);
  for (const auto& [name, calls] : parts) {
    if (calls.empty()) continue;
    perf::Result result{.module = name,
                        .precision = name_of(start.precision),
                        .grid = start.atmosphere.domain.grid.whole().extent,
                        .work = work,
                        .seconds = perf::Spread::of(calls),
                        .threads = results.machine.threads};
    if (name == "helmholtz" || name == "step") {
      result.solver = name_of(start.solver.method);
      result.iterations = static_cast<int>(std::lround(mean(history.iterations)));
      result.residual = history.residual;
    }
    result.communication.split = history.communication.split;
    if (name == "step")
      result.setup_seconds = setup_seconds, result.costs = costs, result.communication = history.communication;
    results.results.push_back(result);
  }
  return results;
}

}  // namespace grapes::miniapp
