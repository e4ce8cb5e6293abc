// Reads the model's own files.
#pragma once

#include "io/hdf5_reader.hpp"
#include "io/output_format.hpp"

namespace grapes::io {

/// Describes the first value of the state that `read_output` would refuse, if there is one.
std::optional<std::string> find_implausible(const Weather& weather, Block part);
std::optional<std::string> find_implausible(const Atmosphere& atmosphere);

bool is_output(const Hdf5Reader& file);
Extent output_extent(const Hdf5Reader& file);
int output_times(const Hdf5Reader& file);
/// Without the text.
Provenance output_provenance(const Hdf5Reader& file);

/// The last state, exactly as it was written: this rank's part of it.
Atmosphere read_output(const Hdf5Reader& file, Split split = {});

/// The points of `grid`, which may be a part. `time` is the record, for a variable that has them.
Array read_field(const Hdf5Reader& file, const Stored& stored, const Grid& grid, int time);

}  // namespace grapes::io
