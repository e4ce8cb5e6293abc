// What the tests share.
#pragma once

#include <gtest/gtest.h>

#include <filesystem>
#include <functional>
#include <string>

#include "grapes/error.hpp"
#include "verification/reference.hpp"
#include "verification/trial.hpp"

namespace grapes::tests {

using namespace verification;

inline constexpr std::array precisions = {Precision::double_, Precision::single};

/// A folder that lives as long as one test.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  [[nodiscard]] std::string operator/(const std::string& name) const { return path_ / name; }
  [[nodiscard]] std::string copy(const std::string& file) const;
  [[nodiscard]] std::ptrdiff_t files() const;

 private:
  std::filesystem::path path_;
};

/// For tests on other people's data, which is not in the repository.
class External : public testing::Test {
 protected:
  void SetUp() override;
  [[nodiscard]] static std::string data(const std::string& name);
};

struct Outcome {
  int status;
  std::string text;  ///< standard output and standard error
};

Outcome shell(const std::string& command);
/// Runs the program that was built beside the tests, after the shell commands in `before`.
Outcome grapes(const std::string& arguments, const std::string& before = "");

std::string read_file(const std::string& path);

/// The last time of an output.
Arrays read_state(const std::string& path);
/// What `grapes run` starts from.
Arrays initial_state(const std::string& arguments);
/// Linear between the levels of a column.
double at_height(const Arrays& state, const std::string& name, int i, int j, double z);

/// Changes the values of a variable in an HDF5 file.
void edit_variable(const std::string& path, const std::string& name,
                   const std::function<void(std::vector<double>&)>& edit);
void remove_variable(const std::string& path, const std::string& name);

testing::AssertionResult contains(const std::string& text, const std::string& part);
testing::AssertionResult ends_with(const Outcome& outcome, int status, const std::string& part);
testing::AssertionResult all_pass(const Findings& findings);
/// Bit for bit, apart from the sign of zero.
testing::AssertionResult identical(const Arrays& a, const Arrays& b);

/// Whether `action` throws an Error whose message contains `part`.
template <class Error = InputError, class Action>
testing::AssertionResult fails_with(const std::string& part, const Action& action) {
  try {
    action();
  } catch (const Error& error) {
    return contains(error.what(), part);
  }
  return testing::AssertionFailure() << "nothing was thrown";
}

/// Whether `problem` gives each column the same answer when the columns are shuffled over grids of awkward sizes.
template <class Problem>
testing::AssertionResult columns_are_independent(const Problem& problem, Precision precision) {
  const Arrays together = solve(problem, precision);
  for (const Extent grid : {Extent{1, 1}, Extent{7, 3}, Extent{37, 5}, Extent{131, 2}}) {
    const auto source = [&](std::int64_t n) { return (n * n * 7 + n * 3 + grid.nx) % problem.cells().columns(); };
    Problem shuffled = problem;
    shuffled.in = pick_columns(problem.in, grid.nx, grid.ny, source);
    auto same = identical(solve(shuffled, precision), pick_columns(together, grid.nx, grid.ny, source));
    if (!same) return same << " on " << grid.nx << "x" << grid.ny << " in " << name_of(precision);
  }
  return testing::AssertionSuccess();
}

}  // namespace grapes::tests
