// The model's own files: fields at cell centres for people, and a group `restart` with the state as the model holds it.
// docs/files.md describes the format.
#pragma once

#include "io/gridded.hpp"
#include "io/hdf5_writer.hpp"

namespace grapes::io {

inline constexpr int output_format = 1;

/// `provenance` becomes global attributes.
void write_output(const std::string& path, const Atmosphere& atmosphere, Precision precision,
                  const Attributes& provenance);

/// Describes the first value of the state that `read_output` would refuse, if there is one.
std::optional<std::string> find_implausible(const Atmosphere& atmosphere);

bool is_output(const Hdf5Reader& file);
Extent output_extent(const Hdf5Reader& file);
Precision output_precision(const Hdf5Reader& file);

/// The state exactly as it was written.
Atmosphere read_output(const Hdf5Reader& file);

/// A state as seen at cell centres: what is written, and what is interpolated to another grid.
Gridded at_centres(const Atmosphere& atmosphere);

}  // namespace grapes::io
