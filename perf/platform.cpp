#include "perf/platform.hpp"

#include <fmt/format.h>
#include <sys/resource.h>

#include <algorithm>
#include <fstream>

#include "build_info.hpp"
#include "core/backend.hpp"
#include "core/world.hpp"
#include "grapes/error.hpp"

namespace grapes::perf {
namespace {

/// What follows the colon on the first line of a /proc file that starts with `key`.
std::string proc_value(const char* path, const std::string& key) {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with(key)) return line.substr(std::min(line.find_first_not_of(": \t", key.size()), line.size()));
  }
  return "";
}

std::string device_name() {
#ifdef KOKKOS_ENABLE_CUDA
  return Device().cuda_device_prop().name;
#else
  const std::string cpu = proc_value("/proc/cpuinfo", "model name");
  return on_gpu || cpu.empty() ? fmt::format("an unnamed {} device", Device::name()) : cpu;
#endif
}

/// The least of what the machine, the container and the shell allow.
double free_host_bytes() {
  const std::string available = proc_value("/proc/meminfo", "MemAvailable");
  double bytes = available.empty() ? HUGE_VAL : 1024 * std::stod(available);
  for (const char* path : {"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"}) {
    if (double limit = 0; std::ifstream(path) >> limit) bytes = std::min(bytes, limit);
  }
  rlimit address_space{};
  getrlimit(RLIMIT_AS, &address_space);
  return std::min(bytes, static_cast<double>(address_space.rlim_cur) * world::ranks_on_node());
}

/// Kokkos has no portable way to ask how much is free.
bool device_can_allocate(double bytes) {
  try {
    using Bytes = Kokkos::View<char*, Device>;
    return bytes < 1e15 &&
           Bytes(Kokkos::view_alloc(Kokkos::WithoutInitializing, "memory check"), static_cast<std::size_t>(bytes))
                   .size() > 0;
  } catch (const std::exception&) {
    return false;
  }
}

}  // namespace

Runtime::Runtime(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), {"grapes", "--kokkos-disable-warnings"});
  int count = static_cast<int>(arguments.size());
  std::vector<char*> pointers(count + 1);
  std::transform(arguments.begin(), arguments.end(), pointers.begin(), [](std::string& text) { return text.data(); });
  Kokkos::initialize(count, pointers.data());
  if (count > 1 && pointers[1] != std::string_view("--kokkos-help")) {
    Kokkos::finalize();
    throw InputError(fmt::format("this Kokkos has no option {}", pointers[1]));
  }
}

Runtime::~Runtime() { Kokkos::finalize(); }

const char* version() { return build_info::version; }

Build this_build() {
  std::string backend = Device::name();
  std::transform(backend.begin(), backend.end(), backend.begin(), [](unsigned char c) { return std::tolower(c); });
  std::string compiler = build_info::compiler;
#ifdef __CUDACC_VER_MAJOR__
  compiler = fmt::format("nvcc {}.{} with {}", __CUDACC_VER_MAJOR__, __CUDACC_VER_MINOR__, compiler);
#endif
  return {backend, fmt::format("{}.{}.{}", KOKKOS_VERSION / 10000, KOKKOS_VERSION / 100 % 100, KOKKOS_VERSION % 100),
          compiler, build_info::flags};
}

Machine this_machine() { return {device_name(), on_gpu ? 1 : Host().concurrency(), world::ranks()}; }

double gpu_memory_in_use() {
  std::size_t free = 0, total = 0;
#ifdef KOKKOS_ENABLE_CUDA
  cudaMemGetInfo(&free, &total);
#endif
  return static_cast<double>(total - free);
}

void require_memory(const std::string& what, double host_bytes, double device_bytes, double gpu_bytes) {
  const double needed = (host_bytes + (on_gpu ? 0 : device_bytes)) * world::ranks_on_node(),
               available = free_host_bytes();
  world::barrier();  // so that none takes its share before the others have looked
  if (needed > available) {
    throw InputError(fmt::format("{} needs about {:.1f} GB of memory, but {:.1f} GB are available", what, needed / 1e9,
                                 available / 1e9));
  }
  if (const double total = device_bytes + gpu_bytes; on_gpu && total > 0 && !device_can_allocate(total)) {
    throw InputError(fmt::format("{} needs about {:.1f} GB of memory on the {}, which has less free", what, total / 1e9,
                                 device_name()));
  }
}

}  // namespace grapes::perf
