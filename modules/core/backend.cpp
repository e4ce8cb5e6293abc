#include "core/backend.hpp"

namespace grapes {

void fence() {
#if KOKKOS_VERSION >= 40000
  Device().fence("grapes::fence");
#else
  Device().fence();
#endif
}

}  // namespace grapes
