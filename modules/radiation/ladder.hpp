// The radiation as it stands on the lower rungs of the ladder: scalar code over plain ranges, on every backend.
#pragma once

#include <memory>

#include "radiation/problem.hpp"

namespace grapes::radiation {

template <class Real>
class UntunedDriver {
 public:
  explicit UntunedDriver(const Problem<Real>& problem);
  ~UntunedDriver();

  void run(const Problem<Real>& problem) const;

 private:
  struct Workspace;
  std::unique_ptr<Workspace> workspace_;
};

}  // namespace grapes::radiation
