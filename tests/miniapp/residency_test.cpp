// Watches a step through Kokkos's profiling hooks.
#include <gtest/gtest.h>

#include "core/backend.hpp"
#include "miniapp/cases.hpp"
#include "miniapp/model.hpp"

namespace grapes::tests {

TEST(ModelResidency, AStepAllocatesNothingAndCopiesNoField) {
  namespace tools = Kokkos::Tools::Experimental;
  using Space = Kokkos::Tools::SpaceHandle;
  static int allocations = 0;
  static std::uint64_t largest_copy = 0;
  // Kokkos reports an allocation of 0 bytes for each team launch on CUDA.
  tools::set_allocate_data_callback(
      [](Space, const char*, const void*, std::uint64_t bytes) { allocations += bytes > 0 ? 1 : 0; });
  tools::set_begin_deep_copy_callback([](Space, const char*, const void*, Space, const char*, const void*,
                                         std::uint64_t bytes) { largest_copy = std::max(largest_copy, bytes); });

  const auto model = miniapp::make_model(io::build_atmosphere(*miniapp::storm({30, 20, 16})), {}, Precision::single);
  EXPECT_GT(allocations, 0);
  EXPECT_GT(largest_copy, 8);
  model->step();  // Kokkos sizes its own buffers for reductions and scans on first use
  allocations = 0, largest_copy = 0;
  for (int step = 0; step < model->radiation_interval(); ++step) model->step();
  EXPECT_EQ(allocations, 0);
  EXPECT_LE(largest_copy, 8);

  tools::set_allocate_data_callback(nullptr);
  tools::set_begin_deep_copy_callback(nullptr);
}

}  // namespace grapes::tests
