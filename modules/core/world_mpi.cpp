// Nothing here blocks on another rank alone. Each wait also listens for the alarm that a rank sends when it fails, so
// that all unwind, tidy their files and meet in `finish`.
#include <mpi.h>
#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif

#include <algorithm>
#include <climits>
#include <cstdio>

#include "core/world.hpp"
#include "grapes/error.hpp"

namespace grapes::world {
namespace {

struct Members {
  int rank = 0, ranks = 1, on_node = 1;
  MPI_Comm control = MPI_COMM_NULL;  // for alarms and the last meeting, which pass all other traffic
  MPI_Request alarm = MPI_REQUEST_NULL;
  bool abandoned = false;
} members;

/// Adds its lifetime to the tally.
struct Counted {
  double start = MPI_Wtime();
  ~Counted() { tally.seconds += MPI_Wtime() - start; }
};

void await(std::span<MPI_Request> requests) {
  for (MPI_Request& request : requests) {
    while (request != MPI_REQUEST_NULL) {
      if (members.abandoned) throw Abandoned();
      MPI_Request either[] = {request, members.alarm};
      int ended = 0;
      MPI_Waitany(2, either, &ended, MPI_STATUS_IGNORE);
      request = either[0], members.alarm = either[1], members.abandoned = ended == 1;
    }
  }
}

int count_of(std::size_t size) {
  if (size > INT_MAX) throw InputError("a message between ranks would pass 2 GB: use more ranks");
  return static_cast<int>(size);
}

}  // namespace

void start() {
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &members.rank);
  MPI_Comm_size(MPI_COMM_WORLD, &members.ranks);
  MPI_Comm node = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  MPI_Comm_size(node, &members.on_node);
  MPI_Comm_free(&node);
  MPI_Comm_dup(MPI_COMM_WORLD, &members.control);
  MPI_Irecv(nullptr, 0, MPI_BYTE, MPI_ANY_SOURCE, 0, members.control, &members.alarm);
}

int finish(int status, const std::function<void()>& explain) {
  for (int other = 0; other < ranks() && explain; ++other) {
    MPI_Request sent = MPI_REQUEST_NULL;
    MPI_Isend(nullptr, 0, MPI_BYTE, other, 0, members.control, &sent);
    MPI_Request_free(&sent);
  }
  struct {
    int order, status;
  } first{explain ? rank() : ranks(), status};  // the lowest rank that can explain
  MPI_Allreduce(MPI_IN_PLACE, &first, 1, MPI_2INT, MPI_MINLOC, members.control);
  if (first.order == rank()) explain();
  std::fflush(nullptr);
  MPI_Barrier(members.control);  // the launcher kills all as soon as one exits with a failure
  if (first.order < ranks() && ranks() > 1) return first.status;  // MPI cannot be finalized with messages in flight
  if (!explain) MPI_Cancel(&members.alarm);
  MPI_Wait(&members.alarm, MPI_STATUS_IGNORE);
  MPI_Finalize();
  return first.status;
}

int rank() { return members.rank; }
int ranks() { return members.ranks; }
int ranks_on_node() { return members.on_node; }

bool takes_device_memory() {
#if defined(MPIX_CUDA_AWARE_SUPPORT) && MPIX_CUDA_AWARE_SUPPORT
  return MPIX_Query_cuda_support() != 0;
#else
  return false;
#endif
}

void reduce(std::span<double> values, Join join) {
  if (ranks() == 1) return;
  const Counted counted;
  ++tally.reductions;
  static std::vector<double> joined;  // outlives a reduction that is abandoned
  if (members.abandoned) throw Abandoned();
  joined.assign(values.begin(), values.end());
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Iallreduce(MPI_IN_PLACE, joined.data(), count_of(joined.size()), MPI_DOUBLE,
                 join == Join::sum ? MPI_SUM : MPI_MAX, MPI_COMM_WORLD, &request);
  await({&request, 1});
  std::copy(joined.begin(), joined.end(), values.begin());
}

struct Traffic::Requests {
  std::shared_ptr<void> storage;
  std::vector<MPI_Request> all;  // the receives first
};

Traffic::Traffic(std::shared_ptr<void> storage, const std::vector<Message>& receives, const std::vector<Message>& sends)
    : requests_(new Requests{std::move(storage)}) {
  const Counted counted;
  ++tally.exchanges;
  for (const std::vector<Message>* list : {&receives, &sends}) {
    for (const Message& message : *list) count_of(message.bytes);
  }
  for (const Message& m : receives)
    MPI_Irecv(m.data, count_of(m.bytes), MPI_BYTE, m.rank, 0, MPI_COMM_WORLD, &requests_->all.emplace_back());
  for (const Message& m : sends) {
    MPI_Isend(m.data, count_of(m.bytes), MPI_BYTE, m.rank, 0, MPI_COMM_WORLD, &requests_->all.emplace_back());
    ++tally.messages, tally.bytes += static_cast<double>(m.bytes);
  }
}

Traffic::~Traffic() {
  const std::vector<MPI_Request>& all = requests_->all;
  if (std::count(all.begin(), all.end(), MPI_REQUEST_NULL) < std::ssize(all)) {
    [[maybe_unused]] const Requests* const kept_for_mpi = requests_.release();
  }
}

void Traffic::wait(std::size_t first, std::size_t last) {
  const Counted counted;
  await({requests_->all.data() + first, last - first});
}

void Traffic::wait() { wait(0, requests_->all.size()); }

}  // namespace grapes::world
