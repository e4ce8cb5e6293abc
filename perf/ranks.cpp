#include "perf/ranks.hpp"

#include "core/halo.hpp"

namespace grapes::perf {
namespace {

double median_seconds(const std::function<void()>& work) {
  constexpr int batches = 9, calls = 10;
  std::vector<double> samples(batches);
  for (double& sample : samples) {
    sample = Stopwatch().time_together([&] {
      for (int n = 0; n < calls; ++n) work();
    }) / calls;
  }
  return Spread::of(samples).median;
}

}  // namespace

double Stopwatch::time(const std::function<void()>& work) {
  const world::Tally before = world::tally;
  const double seconds = timed(work);
  for (const auto count : {&world::Tally::seconds, &world::Tally::exchanges, &world::Tally::messages,
                           &world::Tally::bytes, &world::Tally::reductions})
    total_.*count += world::tally.*count - before.*count;
  seconds_ += seconds, ++calls_;
  return seconds;
}

double Stopwatch::time_together(const std::function<void()>& work) {
  fence();
  world::barrier();
  return world::max(time(work));
}

Communication Stopwatch::communication(const Partition& partition) const {
  if (world::ranks() == 1) return {};
  const double busy = seconds_ - total_.seconds;
  const auto mean = [](double value) { return world::sum(value) / world::ranks(); };
  const auto most = [&](double count) { return world::max(count) / calls_; };
  const double busiest = world::max(busy);
  return {{partition.x.parts(), partition.y.parts()},
          mean(total_.seconds) / calls_,
          busiest / mean(busy) - 1,
          most(total_.exchanges),
          most(total_.messages),
          most(total_.bytes),
          most(total_.reductions)};
}

Network measure_network() {
  Network network;
  if (world::ranks() == 1) return network;
  for (const int nx : {8, 64, 256, 1024, 4096}) {
    const Extent own{nx, 4, 63};
    const Edges ring(
        Partition::of({nx, own.ny * world::ranks(), own.nz}, {false, true}, world::ranks(), {1, world::ranks()}));
    const Field<float> field("network::field", Layout::volume(own));
    const double before = world::tally.bytes;
    exchange_halo(field, ring);
    const double bytes = world::tally.bytes - before;
    network.exchanges.push_back({bytes, median_seconds([&] { exchange_halo(field, ring); })});
  }
  network.reduction_seconds = median_seconds(world::barrier);
  return network;
}

}  // namespace grapes::perf
