// A in compressed rows on the host, and its incomplete factorisation.
#pragma once

#include <vector>

#include "core/grid.hpp"

namespace grapes::helmholtz {

/// The columns of each row are sorted.
struct SparseMatrix {
  std::vector<int> row_start = {0}, column;
  std::vector<double> value;
};

/// From the 19 coefficients of each cell. Cells are numbered as in Array, and entries that reach one cell are summed.
/// Each diagonal entry is set to make its row sum to 1, which rounded coefficients would blur.
///
/// Without `wrapped`, the entries that cross a periodic side are left out: in a factor they would chain each row of the
/// grid to the one before, and leave the triangular solves almost no parallelism.
SparseMatrix assemble_rows(const std::vector<Array>& coefficients, Periodic periodic, bool wrapped);

struct Factors {
  SparseMatrix lower, upper;  ///< the lower one has a stored diagonal of ones
};

/// ILU(0). Kokkos Kernels' own needs memory in proportion to rows times the widest level: 26 GiB at 193x151x50.
Factors factorise_incompletely(SparseMatrix a);

}  // namespace grapes::helmholtz
