// What it costs to share a grid among ranks. Every rank must make the same calls.
#pragma once

#include "core/grid.hpp"
#include "core/world.hpp"
#include "perf/results.hpp"

namespace grapes::perf {

/// Adds up what the calls that it times spend on communication.
class Stopwatch {
 public:
  /// The seconds of `work` on this rank.
  double time(const std::function<void()>& work);
  /// The same on the slowest rank, from a common start.
  double time_together(const std::function<void()>& work);

  /// For each of the calls so far.
  [[nodiscard]] Communication communication(const Partition& partition) const;

 private:
  world::Tally total_;
  double seconds_ = 0, calls_ = 0;
};

/// Times halo exchanges of several sizes between neighbours in a ring, and a global sum. Empty on a single rank.
Network measure_network();

}  // namespace grapes::perf
