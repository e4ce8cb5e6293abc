#include "core/backend.hpp"

#include "core/array.hpp"

namespace grapes {

void fence() {
#if KOKKOS_VERSION >= 40000
  Device().fence("grapes::fence");
#else
  Device().fence();
#endif
}

void for_each_host_row(int rows, const std::function<void(int)>& row) {
  Kokkos::parallel_for("host::rows", Kokkos::RangePolicy<Host>(0, rows), [&](int j) { row(j); });
  Host().fence();
}

}  // namespace grapes
