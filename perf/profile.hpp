// Where the time of a call goes, and what the memory could do.
#pragma once

#include <functional>

#include "perf/results.hpp"

namespace grapes::perf {

/// Runs `call` with a wait around each kernel, which adds some microseconds to it. Kernels of one name are added up,
/// and come in the order of their first launch. The call is the region "profile". A loaded Kokkos tool does not see
/// inside it.
Profile profile(const std::function<void()>& call);

/// Bytes a second of a = b + s c, on arrays far larger than any cache. As in STREAM, an element counts as 24 bytes.
double triad_bandwidth();

}  // namespace grapes::perf
