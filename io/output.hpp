// The model's own files: fields at cell centres for people, at one time or several, and a group `restart` with the last
// state as the model holds it. docs/files.md describes the format.
#pragma once

#include "helmholtz/options.hpp"
#include "io/atmosphere.hpp"
#include "io/atomic_file.hpp"
#include "io/hdf5_reader.hpp"
#include "io/hdf5_writer.hpp"

namespace grapes::io {

inline constexpr int output_format = 2;

/// How a state was computed.
struct Provenance {
  Precision precision = Precision::double_;
  helmholtz::Options solver;
  Attributes text;  ///< becomes global attributes
};

/// An output while it is written, under a temporary name. One thread at a time may use it.
class OutputFile {
 public:
  /// Writes what does not change, and not yet the weather.
  OutputFile(const std::string& path, const Atmosphere& atmosphere, const Provenance& provenance);

  /// Takes over all but the last time of an output on the same grid.
  void copy_earlier_times(const Hdf5Reader& older);

  /// Adds a time, which becomes the one to restart from. If that fails, earlier ones stay under the temporary name.
  void append(const Atmosphere& atmosphere);

  /// Gives the file its name, in place of any older one.
  void commit();

 private:
  Precision precision_;
  PendingFile pending_;
  Hdf5Writer file_;
  int appended_ = 0;
};

/// Describes the first value of the state that `read_output` would refuse, if there is one.
std::optional<std::string> find_implausible(const Weather& weather);
std::optional<std::string> find_implausible(const Atmosphere& atmosphere);

bool is_output(const Hdf5Reader& file);
Extent output_extent(const Hdf5Reader& file);
int output_times(const Hdf5Reader& file);
/// Without the text.
Provenance output_provenance(const Hdf5Reader& file);

/// The last state, exactly as it was written.
Atmosphere read_output(const Hdf5Reader& file);

}  // namespace grapes::io
