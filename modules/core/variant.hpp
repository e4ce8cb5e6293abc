// The rungs of the optimisation ladder of Wang et al. (2013). Each adds to the one before. Needs no Kokkos.
#pragma once

#include <array>
#include <string_view>

namespace grapes {

enum class Variant {
  direct,    ///< a kernel for each stage, intermediates in memory, branches; the caller copies the fields for each call
  resident,  ///< the same kernels, on fields that stay on the device
  fused,     ///< stages fused, intermediates in registers or scratch, coefficients recomputed
  tuned,     ///< halos and masks in place of boundary tests, and like work grouped in a warp or a pack
};

inline constexpr std::array<std::string_view, 4> variant_names = {"direct", "resident", "fused", "tuned"};
constexpr std::string_view name_of(Variant variant) { return variant_names[static_cast<int>(variant)]; }

/// Whether a module launches each stage on its own.
constexpr bool is_staged(Variant variant) { return variant <= Variant::resident; }

}  // namespace grapes
