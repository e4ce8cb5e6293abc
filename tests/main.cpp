#include <gtest/gtest.h>

#include <cstdlib>

#include "perf/platform.hpp"

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  testing::InitGoogleTest(&argc, argv);
  setenv("OMPI_MCA_ess_singleton_isolated", "1", 0);  // its daemon would not start where a test has filled the disk
  const grapes::perf::Runtime runtime;
  const int status = RUN_ALL_TESTS();
  return testing::UnitTest::GetInstance()->test_to_run_count() == 0 ? 1 : status;
}
