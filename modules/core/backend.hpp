// What differs between backends, compilers and Kokkos versions. The build defines GRAPES_EXECUTION_SPACE and
// GRAPES_GPU.
#pragma once

#include <Kokkos_Core.hpp>
#include <cmath>
#include <cstring>
#include <type_traits>

#include "core/timer.hpp"

#if defined(__SSE__) && !GRAPES_GPU
#include <xmmintrin.h>
#endif

#define GRAPES_PRAGMA(text) _Pragma(#text)

#if GRAPES_GPU || defined(__clang__)
#define GRAPES_INLINE KOKKOS_FORCEINLINE_FUNCTION
#else
#define GRAPES_INLINE inline  // GCC's flatten does not look into functions that are forced inline
#endif

#if GRAPES_GPU || defined(__SANITIZE_ADDRESS__)  // flattened, a sanitized kernel takes minutes to compile
#define GRAPES_FLATTEN
#else
/// Inlines a kernel's whole call tree, so that packs stay in registers and loops over cells can be vectorised.
#define GRAPES_FLATTEN __attribute__((flatten))
#endif

#if defined(__CUDA_ARCH__) || defined(__clang__)
#define GRAPES_UNROLL(count) GRAPES_PRAGMA(unroll count)
#elif GRAPES_GPU
#define GRAPES_UNROLL(count)
#else
#define GRAPES_UNROLL(count) GRAPES_PRAGMA(GCC unroll count)
#endif

#if defined(__clang__)
#define GRAPES_INDEPENDENT_ITERATIONS GRAPES_PRAGMA(clang loop vectorize(assume_safety))
#else
#define GRAPES_INDEPENDENT_ITERATIONS GRAPES_PRAGMA(GCC ivdep)
#endif

namespace grapes {

/// Where every kernel runs.
using Device = GRAPES_EXECUTION_SPACE;
inline constexpr bool on_gpu = GRAPES_GPU;
static_assert(on_gpu != Kokkos::SpaceAccessibility<Device, Kokkos::HostSpace>::accessible);

/// Where cases are built and answers are checked. A serial build stays on one core throughout.
using Host = std::conditional_t<on_gpu, Kokkos::DefaultHostExecutionSpace, Device>;

/// Host memory that a GPU copies at full speed.
#if GRAPES_GPU
using PinnedSpace = Kokkos::SharedHostPinnedSpace;
#else
using PinnedSpace = Kokkos::HostSpace;
#endif

/// The maths functions for kernels. Kokkos 3 has none of its own.
#if KOKKOS_VERSION >= 40000
namespace math = Kokkos;
#else
namespace math = std;
#endif

/// std::bit_cast, which kernels cannot call.
template <class To, class From>
GRAPES_INLINE To bit_cast(const From& from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  memcpy(static_cast<void*>(&to), &from, sizeof(To));
  return to;
}

/// Treats subnormal numbers as zero while it lives: they mean nothing here, and cost an x86 core 100 cycles each.
/// The GPU build asks its compiler for the same. Traps are off too, because lanes that are not used may divide by 0.
struct FlushSubnormals {
#if defined(__SSE__) && !GRAPES_GPU
  FlushSubnormals() { _mm_setcsr(saved_ | inputs_and_results | no_traps); }
  ~FlushSubnormals() { _mm_setcsr(saved_); }
  FlushSubnormals(const FlushSubnormals&) = delete;
  FlushSubnormals& operator=(const FlushSubnormals&) = delete;

 private:
  static constexpr unsigned inputs_and_results = 0x8040, no_traps = 0x1f80;
  unsigned saved_ = _mm_getcsr();
#endif
};

}  // namespace grapes
