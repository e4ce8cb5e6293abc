// Ownership of an HDF5 identifier.
#pragma once

#include <hdf5.h>

#include <utility>

#include "core/array.hpp"

namespace grapes::io {

class Handle {
 public:
  explicit Handle(hid_t id = H5I_INVALID_HID) : id_(id) {}
  Handle(Handle&& other) noexcept : id_(other.release()) {}
  Handle& operator=(Handle&& other) noexcept {
    std::swap(id_, other.id_);
    return *this;
  }
  ~Handle() {
    if (valid()) H5Idec_ref(id_);
  }

  operator hid_t() const { return id_; }  // NOLINT(*-explicit-*)
  [[nodiscard]] bool valid() const { return id_ >= 0; }
  hid_t release() { return std::exchange(id_, H5I_INVALID_HID); }

 private:
  hid_t id_;
};

/// Call before any other use of HDF5. Failures are reported by our messages rather than by its stack traces, and it
/// does not try at exit to close a file that a full disk has already refused, which would crash it.
inline void start_hdf5() {
  H5dont_atexit();
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
}

/// HDF5 converts on one thread, so the reader and the writer do that themselves for these.
inline bool holds_floats(hid_t dataset) { return H5Tequal(Handle(H5Dget_type(dataset)), H5T_NATIVE_FLOAT) > 0; }

}  // namespace grapes::io
