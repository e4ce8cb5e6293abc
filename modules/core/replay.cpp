#include "core/replay.hpp"

#include <stdexcept>
#include <string>

#include "core/backend.hpp"

namespace grapes {

// With bounds checks, Kokkos waits after each launch.
#if GRAPES_GPU && defined(KOKKOS_ENABLE_CUDA) && !defined(KOKKOS_ENABLE_DEBUG_BOUNDS_CHECK)
namespace {

void check(cudaError_t status) {
  if (status != cudaSuccess)
    throw std::runtime_error(std::string("a CUDA graph failed: ") + cudaGetErrorString(status));
}

/// Kokkos::Graph can capture too, but only in a mode that forbids the caller's other threads to allocate meanwhile.
std::shared_ptr<void> record(const std::function<void()>& launch) {
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t ready = nullptr;
  check(cudaStreamBeginCapture(Device().cuda_stream(), cudaStreamCaptureModeRelaxed));
  launch();
  check(cudaStreamEndCapture(Device().cuda_stream(), &graph));
  const std::shared_ptr<void> owner(graph, cudaGraphDestroy);
  check(cudaGraphInstantiateWithFlags(&ready, graph, 0));
  return {ready, cudaGraphExecDestroy};
}

}  // namespace

void Replay::operator()(const void* key, const std::function<void()>& launch) const {
  const auto [graph, first] = graphs_.try_emplace(key);
  if (first || Kokkos::Tools::profileLibraryLoaded()) return launch();  // a first launch may allocate and wait
  if (!graph->second) graph->second = record(launch);
  check(cudaGraphLaunch(static_cast<cudaGraphExec_t>(graph->second.get()), Device().cuda_stream()));
}
#else
void Replay::operator()(const void* /*key*/, const std::function<void()>& launch) const { launch(); }
#endif

}  // namespace grapes
