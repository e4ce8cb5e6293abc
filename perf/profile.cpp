#include "perf/profile.hpp"

#include <cstring>

#include "core/field.hpp"
#include "core/launch.hpp"
#include "perf/platform.hpp"
#include "perf/ranks.hpp"

namespace grapes::perf {
namespace {

namespace tools = Kokkos::Tools::Experimental;
using Clock = std::chrono::steady_clock;

/// Listens to Kokkos's profiling hooks while it lives. They take no context, so there is one at a time.
class Listener {
 public:
  Profile heard;

  Listener() {
    current = this;
    Launching::counted() = true;
    tools::set_callbacks({});
    tools::set_begin_parallel_for_callback(begin), tools::set_end_parallel_for_callback(end);
    tools::set_begin_parallel_reduce_callback(begin), tools::set_end_parallel_reduce_callback(end);
    tools::set_begin_parallel_scan_callback(begin), tools::set_end_parallel_scan_callback(end);
    tools::set_begin_deep_copy_callback(copy);
  }
  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;
  ~Listener() {
    tools::set_callbacks(saved_);
    Launching::counted() = false;
  }

 private:
  static void begin(const char* name, std::uint32_t /*device*/, std::uint64_t* /*id*/) {
    fence();
    current->name_ = name;
    current->start_ = Clock::now();
  }

  static void end(std::uint64_t /*id*/) {
    fence();
    const double seconds = std::chrono::duration<double>(Clock::now() - current->start_).count();
    if (current->name_.starts_with("profile::")) return;
    std::vector<Kernel>& kernels = current->heard.kernels;
    auto kernel =
        std::find_if(kernels.begin(), kernels.end(), [](const Kernel& k) { return k.name == current->name_; });
    if (kernel == kernels.end()) kernel = kernels.insert(kernel, {current->name_});
    ++kernel->launches, kernel->seconds += seconds, kernel->bytes += Launching::bytes();
  }

  static void copy(Kokkos::Tools::SpaceHandle to, const char* /*label*/, const void* /*data*/,
                   Kokkos::Tools::SpaceHandle from, const char* source, const void* /*data*/, std::uint64_t bytes) {
    const bool scalar =
        std::strcmp(source, "Scalar") == 0 || std::strcmp(source, "(none)") == 0;  // a fill is no transfer
    if (!scalar && std::strcmp(to.name, from.name) != 0) current->heard.transferred_bytes += static_cast<double>(bytes);
  }

  static inline Listener* current = nullptr;
  tools::EventSet saved_ = tools::get_callbacks();
  std::string name_;
  Clock::time_point start_;
};

struct Triad {
  Buffer<double> a;
  Buffer<const double> b, c;

  KOKKOS_FUNCTION void operator()(int n) const { a(n) = b(n) + 3 * c(n); }
};

}  // namespace

Profile profile(const std::function<void()>& call) {
  const Region region("profile");
  const Listener listener;
  call();
  return listener.heard;
}

double triad_bandwidth() {
  constexpr int repeats = 5;
  const int size = on_gpu ? 1 << 26 : (1 << 25) / world::ranks_on_node();  // a node's ranks share it as threads do
  const double bytes = 3.0 * sizeof(double) * size;
  require_memory("measuring the bandwidth", 0, bytes);
  const Triad triad{allocate<double>("triad::a", size), allocate<double>("triad::b", size),
                    allocate<double>("triad::c", size)};
  const auto run = [&] {
    Kokkos::parallel_for("triad", Kokkos::RangePolicy<Device, Kokkos::IndexType<int>>(0, size), triad);
  };
  // A GPU gets several in a row, so that the wait for the last does not count for much.
  constexpr int in_a_row = on_gpu ? 4 : 1;
  double best = HUGE_VAL;
  for (int n = 0; n < repeats; ++n) {
    best = std::min(best, Stopwatch().time_together([&] {
      for (int m = 0; m < in_a_row; ++m) run();
    }));
  }
  return world::ranks() * in_a_row * bytes / best;
}

}  // namespace grapes::perf
