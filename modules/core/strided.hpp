// The points of an array with any strides and either precision, and copies between two such arrays.
#pragma once

#include <cstddef>

#include "core/array.hpp"
#include "core/precision.hpp"

namespace grapes {

struct Strided {
  void* origin;  ///< point (0, 0, 0)
  Precision precision;
  std::ptrdiff_t stride_i, stride_j, stride_k;  ///< in elements
  Extent points;

  [[nodiscard]] std::ptrdiff_t element_bytes() const { return by_precision(precision, 4, 8); }

  /// Only those rows.
  [[nodiscard]] Strided cut(Rows rows) const {
    Strided part = *this;
    part.origin = static_cast<char*>(origin) + rows.first * stride_j * element_bytes();
    part.points.ny = rows.last - rows.first;
    return part;
  }
};

/// Copies the points of `from`, where both lie in that memory. On a device it does not wait.
void copy_points(const Strided& from, const Strided& to, Memory memory);

/// Copies on the host into an array with the strides of a Layout, and sets what lies between its points to 0.
void pack_points(const Strided& from, const Strided& to);

}  // namespace grapes
