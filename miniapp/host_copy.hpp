// A field's bytes on the host. Taking them holds up the device for as short a time as can be; any thread can then turn
// them into an Array.
#pragma once

#include "core/field.hpp"

namespace grapes::miniapp {

template <class Real>
class HostCopy {
 public:
  /// Allocates the first time. The copy is complete after `fence`.
  void take(const Field<Real>& field) {
    layout_ = field.layout();
    if (values_.size() != field.view().size())
      values_ = Values(Kokkos::view_alloc(Kokkos::WithoutInitializing, "model::host_copy"), field.view().size());
    Kokkos::deep_copy(Device(), values_, field.view());
  }

  [[nodiscard]] Array array(Extent points) const {
    const Real* origin = values_.data() + layout_.origin;
    return tabulate(points,
                    [&](int i, int j, int k) { return origin[j * layout_.stride_j + k * layout_.stride_k + i]; });
  }

 private:
  using Values = Kokkos::View<Real*, PinnedSpace>;
  Layout layout_;
  Values values_;
};

}  // namespace grapes::miniapp
