#include <stdexcept>

#include "core/world.hpp"

namespace grapes::world {

void start() {}

int finish(int status, const std::function<void()>& explain) {
  if (explain) explain();
  return status;
}

int rank() { return 0; }
int ranks() { return 1; }
int ranks_on_node() { return 1; }
bool takes_device_memory() { return false; }
void reduce(std::span<double> /*values*/, Join /*join*/) {}

struct Traffic::Requests {};

// NOLINTNEXTLINE(performance-unnecessary-value-param)
Traffic::Traffic(std::shared_ptr<void> /*storage*/, const std::vector<Message>& /*receives*/,
                 const std::vector<Message>& /*sends*/) {
  throw std::logic_error("a single process has nobody to send to");
}
Traffic::~Traffic() = default;
void Traffic::wait(std::size_t /*first*/, std::size_t /*last*/) {}
void Traffic::wait() {}

}  // namespace grapes::world
