// A file's columns as a Source: blended across the file's levels, interpolated in height, and continued above its top.
#pragma once

#include <memory>

#include "io/gridded.hpp"
#include "io/placement.hpp"
#include "io/source.hpp"

namespace grapes::io {

/// `data` is the window of `placement`.
std::unique_ptr<Source> interpolated(Gridded data, Placement placement);

}  // namespace grapes::io
