// Many short kernels for the price of one launch.
#pragma once

#include <functional>
#include <map>
#include <memory>

namespace grapes {

/// Records a run of launches as a CUDA graph, and submits that from then on. On other backends, and while a Kokkos tool
/// listens, the launches are made each time.
class Replay {
 public:
  /// For one `key`, `launch` must always launch the same kernels with the same arguments, and must not wait for them.
  void operator()(const void* key, const std::function<void()>& launch) const;

 private:
  mutable std::map<const void*, std::shared_ptr<void>> graphs_;
};

}  // namespace grapes
