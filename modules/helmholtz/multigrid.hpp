// A V-cycle of damped line Jacobi, always in float. It needs no colours and does not depend on the order of columns.
#pragma once

#include <vector>

#include "helmholtz/coarsening.hpp"

namespace grapes::helmholtz {

class Multigrid {
 public:
  explicit Multigrid(const Lines& finest);

  /// z = V(`scale` m r)
  template <class Real>
  void apply(const ConstField<Real>& r, Real scale, const Field<float>& z) const;

 private:
  struct Level {
    Lines lines;
    Field<float> rhs, smoothed, solution;  // the finest level's solution is the caller's
  };

  /// The rest of the cycle on level n, once it has been smoothed for the first time.
  void finish(std::size_t n, const Field<float>& solution) const;

  std::vector<Coarsening> maps_;  // from each level but the last
  std::vector<Level> levels_;
};

}  // namespace grapes::helmholtz
