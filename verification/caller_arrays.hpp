// Arrays as a model in C or Fortran allocates them: contiguous, with no padding, and here with NaN in the halos.
#pragma once

#include "core/backend.hpp"
#include "grapes.h"
#include "verification/caller.hpp"

namespace grapes::verification {

class CallerArrays {
 public:
  enum class Use { read, write, update };

  CallerArrays(const Caller& caller, Precision precision) : caller_(caller), precision_(precision) {}

  /// `parts` follow each other in one allocation, and the result describes the first. `levels` is false for a surface,
  /// and for bands.
  grapes_array add(const std::string& name, const std::vector<const Array*>& parts, Use use, bool levels = true);
  grapes_array add(const std::string& name, const Array& values, Use use, bool levels = true) {
    return add(name, {&values}, use, levels);
  }

  /// Undoes the updates.
  void restore() const;
  /// Those that are written or updated.
  [[nodiscard]] Arrays download() const;
  [[nodiscard]] double pinned_transfer_seconds() const;

 private:
  struct Entry {
    std::string name;
    Use use;
    Extent points;
    std::ptrdiff_t origin, stride_j, stride_k;
    Kokkos::View<char*, Kokkos::HostSpace> host, initial;
    Kokkos::View<char*, Device::memory_space> device;  ///< only if they lie on a GPU
  };

  Caller caller_;
  Precision precision_;
  std::vector<Entry> entries_;
};

}  // namespace grapes::verification
