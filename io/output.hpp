// Writes the model's own files.
#pragma once

#include "io/atomic_file.hpp"
#include "io/hdf5_reader.hpp"
#include "io/output_format.hpp"

namespace grapes::io {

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

}  // namespace grapes::io
