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

struct Stored;

/// An output while it is written, under a temporary name. One thread at a time may use it. On several ranks, all make
/// the same calls with their own parts, and the root writes what they send it, a few levels at a time.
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
  struct Open {
    PendingFile pending;
    Hdf5Writer file;
    explicit Open(const std::string& path) : pending(path), file(pending.name(), path) {}
  };

  void write_header(const Atmosphere& atmosphere, const Provenance& provenance);
  void write_field(const Stored& stored, const Array& own);
  void write_boundary(const Atmosphere& atmosphere);

  Grid grid_;
  Precision precision_;
  std::optional<Open> open_;  // on the root
  int appended_ = 0;
};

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

}  // namespace grapes::io
