#include "core/backend.hpp"

#include <thread>

#include "core/array.hpp"

namespace grapes {
namespace {

const std::thread::id main_thread = std::this_thread::get_id();

}  // namespace

void fence() {
#if KOKKOS_VERSION >= 40000
  Device().fence("grapes::fence");
#else
  Device().fence();
#endif
}

void for_each_host_row(int rows, const std::function<void(int)>& row) {
  if (std::this_thread::get_id() != main_thread) {
    for (int j = 0; j < rows; ++j) row(j);
    return;
  }
  Kokkos::parallel_for("host::rows", Kokkos::RangePolicy<Host>(0, rows), [&](int j) { row(j); });
  Host().fence();
}

}  // namespace grapes
