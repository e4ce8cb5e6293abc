#include "core/entry.hpp"

#include <fmt/format.h>

#include <cstdlib>

#include "core/field.hpp"

namespace grapes {
namespace {

std::mutex turns;

bool kokkos_has_ended() {
#if KOKKOS_VERSION >= 40000
  return Kokkos::is_finalized();
#else
  static bool seen_running = false;
  seen_running = seen_running || Kokkos::is_initialized();
  return seen_running && !Kokkos::is_initialized();
#endif
}

void start_kokkos() {
#ifdef KOKKOS_ENABLE_CUDA
  int gpus = 0;  // Kokkos would abort
  if (const cudaError_t status = cudaGetDeviceCount(&gpus); status != cudaSuccess)
    throw std::runtime_error(fmt::format("this build needs an NVIDIA GPU: {}", cudaGetErrorString(status)));
#endif
  char program[] = "grapes", quiet[] = "--kokkos-disable-warnings";
  char* arguments[] = {program, quiet, nullptr};
  int count = 2;
  Kokkos::initialize(count, arguments);
  std::atexit([] {  // Kokkos starts only once, so it cannot end with the last instance
    if (Kokkos::is_initialized()) Kokkos::finalize();
  });
}

}  // namespace

Entry::Entry() : turn_(turns) {
#ifdef KOKKOS_ENABLE_OPENMP
  if (omp_in_parallel() != 0)
    throw InputError("grapes starts its own threads: call it outside OpenMP parallel regions");
#endif
  if (!Kokkos::is_initialized() && !kokkos_has_ended()) start_kokkos();
  if (kokkos_has_ended()) throw InputError("Kokkos has been finalized, and cannot start again");
#if defined(KOKKOS_ENABLE_OPENMP) && KOKKOS_VERSION < 40000
  if (!Kokkos::OpenMP::impl_is_initialized()) throw InputError("Kokkos 3 serves only the thread that started it");
#endif
  Kokkos::fence();
}

Extent cells_of(const Patch& p) {
  if (std::min({p.nx, p.ny, p.nz}) < 1 || std::min({p.halo_x, p.halo_y, p.halo_z}) < 0) {
    throw InputError(
        fmt::format("the patch has {}x{}x{} cells and halos of {}, {} and {}, but needs at least one cell "
                    "and halos of 0 or more",
                    p.nx, p.ny, p.nz, p.halo_x, p.halo_y, p.halo_z));
  }
  return Layout::volume({p.nx, p.ny, p.nz}).cells;
}

void detail::Release::operator()(Instance* instance) const noexcept {
  const std::lock_guard turn(turns);
  if (Kokkos::is_initialized()) delete instance;  // Kokkos aborts if a View is freed after it has ended
}

}  // namespace grapes
