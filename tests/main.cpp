#include <gtest/gtest.h>

#include "perf/platform.hpp"

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  testing::InitGoogleTest(&argc, argv);
  const grapes::perf::Runtime runtime;
  const int status = RUN_ALL_TESTS();
  return testing::UnitTest::GetInstance()->test_to_run_count() == 0 ? 1 : status;
}
