// The processes of a run, and all that passes between them. world_mpi.cpp has it in MPI, and world_alone.cpp for a
// build without. Until `start`, and so for a caller of the library, there is one process. Needs no Kokkos.
#pragma once

#include <cstddef>
#include <exception>
#include <functional>
#include <memory>
#include <span>
#include <vector>

namespace grapes::world {

void start();

/// The last call of every rank. One that has failed gives its status, and how to say why: that is called on one rank
/// only. All get the same exit status back.
int finish(int status, const std::function<void()>& explain = {});

/// Thrown where this rank waits for one that has failed. It needs no explanation.
struct Abandoned : std::exception {};

int rank();
int ranks();
int ranks_on_node();
inline bool is_root() { return rank() == 0; }

/// Whether a message may lie in a GPU's memory.
bool takes_device_memory();

enum class Join { sum, max };

/// Every rank must call these, and gets the same result.
void reduce(std::span<double> values, Join join);
inline double reduce(double value, Join join) {
  reduce({&value, 1}, join);
  return value;
}
inline double sum(double value) { return reduce(value, Join::sum); }
inline double max(double value) { return reduce(value, Join::max); }
inline void barrier() { sum(0); }

struct Message {
  void* data;
  std::size_t bytes;
  int rank;
};

/// Messages in flight. Those between two ranks are matched in the order in which they were started.
class Traffic {
 public:
  /// `storage` holds their data. If they never end, it is never freed.
  Traffic(std::shared_ptr<void> storage, const std::vector<Message>& receives, const std::vector<Message>& sends);
  Traffic(const Traffic&) = delete;
  Traffic& operator=(const Traffic&) = delete;
  ~Traffic();

  /// For the receives from `first` up to `last`, or for all messages.
  void wait(std::size_t first, std::size_t last);
  void wait();

 private:
  struct Requests;
  std::unique_ptr<Requests> requests_;
};

/// What this rank has done so far.
struct Tally {
  double seconds = 0;  ///< in communication, waiting included
  double exchanges = 0, messages = 0, bytes = 0, reductions = 0;
};
inline Tally tally;

}  // namespace grapes::world
