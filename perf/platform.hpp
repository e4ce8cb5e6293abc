// The Kokkos runtime, and what this program was built for and is running on.
#pragma once

#include <string>
#include <vector>

#include "perf/results.hpp"

namespace grapes::perf {

/// Keeps Kokkos initialised while it lives.
class Runtime {
 public:
  /// `arguments` are the --kokkos-* options.
  explicit Runtime(std::vector<std::string> arguments = {});
  Runtime(const Runtime&) = delete;
  Runtime& operator=(const Runtime&) = delete;
  ~Runtime();
};

const char* version();
Build this_build();
Machine this_machine();

/// Bytes, by all processes on the card. 0 on a CPU, and on a GPU that does not say.
double gpu_memory_in_use();

/// Throws InputError, naming `what`, unless that many more bytes are free. On a CPU the host provides `device_bytes`
/// too, and `gpu_bytes` are not needed. Every rank must call it, with its own bytes.
void require_memory(const std::string& what, double host_bytes, double device_bytes = 0, double gpu_bytes = 0);

}  // namespace grapes::perf
