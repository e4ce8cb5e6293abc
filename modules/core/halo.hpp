// The one place where a field learns of its neighbours beyond the edge of the domain.
#pragma once

#include "core/field.hpp"
#include "core/grid.hpp"

namespace grapes {

/// Fills the halo, corners included, in the periodic directions. That also makes the last face repeat the first.
/// Closed sides are left alone, so on a regional grid this launches nothing.
template <class T>
void exchange_halo(const Field<T>& field, Periodic periodic);

/// For a field at cell centres: wraps in periodic directions and repeats the end cell in all others, also vertically.
template <class T>
void extend_halo(const Field<T>& field, Periodic periodic);

}  // namespace grapes
