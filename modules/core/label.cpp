#include "core/label.hpp"

#include "core/backend.hpp"

#ifdef KOKKOS_ENABLE_CUDA
#include <nvtx3/nvToolsExt.h>
#endif

namespace grapes {
namespace {

#ifdef KOKKOS_ENABLE_CUDA
void open_range(const char* name) { nvtxRangePushA(name); }
void close_range() { nvtxRangePop(); }
#else
void open_range(const char* /*name*/) {}
void close_range() {}
#endif

thread_local double launching_bytes = 0;

}  // namespace

Region::Region(const char* name) {
  Kokkos::Profiling::pushRegion(name);
  open_range(name);
}

Region::~Region() {
  close_range();
  Kokkos::Profiling::popRegion();
}

Launching::Launching(const Label& label, Extent points) {
  launching_bytes = label.bytes * static_cast<double>(points.cells());
  open_range(label.name);
}

Launching::~Launching() {
  close_range();
  launching_bytes = 0;
}

double Launching::bytes() { return launching_bytes; }

bool& Launching::counted() {
  static bool value = false;
  return value;
}

}  // namespace grapes
