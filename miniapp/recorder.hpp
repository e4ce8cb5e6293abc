// Writes a run's output on a thread of its own, so that the model goes on stepping. Several ranks write between steps.
#pragma once

#include <future>
#include <optional>

#include "io/output.hpp"
#include "miniapp/model.hpp"

namespace grapes::miniapp {

class Recorder {
 public:
  /// Keeps the weather of the last record in `atmosphere`, which must not be touched before `finish`.
  Recorder(io::Atmosphere& atmosphere, const std::string& path, const io::Provenance& provenance)
      : atmosphere_(atmosphere), file_(path, atmosphere, provenance) {}

  void copy_earlier_times(const io::Hdf5Reader& older) { file_.copy_earlier_times(older); }

  /// Adds the model's state, unless that is the last record already. It waits only for the record before, and throws
  /// if that one failed. The `last` of a run is written at once, with every host thread.
  void record(Model& model, bool last = false);

  /// Completes the file, if it has any record. Returns whether it has.
  bool finish();

 private:
  void wait();

  io::Atmosphere& atmosphere_;
  io::OutputFile file_;
  std::optional<std::int64_t> recorded_step_;
  std::future<void> writing_;  // last, so that it is waited for before the rest goes
};

}  // namespace grapes::miniapp
