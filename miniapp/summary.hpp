// What a run reports: where its time went, its water budget and its weather.
#pragma once

#include "miniapp/model.hpp"
#include "miniapp/start.hpp"
#include "perf/ranks.hpp"

namespace grapes::miniapp {

/// The seconds of every call of each part.
struct History {
  std::vector<double> radiation, microphysics, helmholtz, dynamics, coupling;
  std::vector<double> step, step_without_radiation;
  std::vector<double> iterations;  ///< of each solve
  int radiation_interval = 1;
  double residual = 0;
  WaterBudget water;
  double rain_before = 0;  ///< kg

  perf::Stopwatch stopwatch;
  perf::Communication communication;  ///< of a step

  void add(const StepRecord& record);
  /// Makes each time the mean over the ranks, and sets `communication`.
  void join_ranks(const Grid& grid);
};

/// Kilograms on the whole domain.
double total_rainfall(const Grid& grid, const Array& rainfall);

void print_summary(const History& history, const Start& start, const Outlook& end);

perf::Results results_of(const History& history, const Start& start, double setup_seconds, const perf::Costs& costs);

}  // namespace grapes::miniapp
