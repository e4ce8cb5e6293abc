// What stands between a caller and the modules: the start of Kokkos, and the rules for threads.
#pragma once

#include <cfenv>
#include <mutex>

#include "core/array.hpp"
#include "core/precision.hpp"

namespace grapes {

/// Lives for one public call. Calls from several threads take turns. The caller's floating-point traps are off
/// meanwhile, and its flags stay as they were. Throws InputError where Kokkos cannot be used.
class Entry {
 public:
  /// Starts Kokkos if nobody has, and then ends it when the program exits. Waits for the caller's own kernels.
  Entry();
  Entry(const Entry&) = delete;
  Entry& operator=(const Entry&) = delete;

 private:
  struct HeldTraps {
    HeldTraps() { std::feholdexcept(&callers); }
    ~HeldTraps() { std::fesetenv(&callers); }
    std::fenv_t callers{};
  };

  std::lock_guard<std::mutex> turn_;
  HeldTraps traps_;
};

/// Throws InputError unless the patch has cells, no more than a Field can hold, and no negative halo.
Extent cells_of(const Patch& patch);

struct detail::Instance {
  virtual ~Instance() = default;
};

/// A `Derived<Real>` in the precision of `patch`.
template <template <class> class Derived, class... Arguments>
detail::Handle make_instance(const Patch& patch, const Arguments&... arguments) {
  const Entry entry;
  return detail::Handle(make_in<detail::Instance, Derived>(patch.precision, patch, arguments...).release());
}

/// Calls its `run`.
template <template <class> class Derived, class... Arguments>
auto run_instance(const detail::Handle& handle, const Arguments&... arguments) {
  const Entry entry;
  if (!handle) throw InputError("the instance has been moved from");
  if (auto* single = dynamic_cast<Derived<float>*>(handle.get())) return single->run(arguments...);
  return static_cast<Derived<double>&>(*handle).run(arguments...);
}

}  // namespace grapes
