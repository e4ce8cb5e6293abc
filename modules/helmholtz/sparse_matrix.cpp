#include "helmholtz/sparse_matrix.hpp"

#include <algorithm>
#include <utility>

#include "helmholtz/stencil.hpp"

namespace grapes::helmholtz {
namespace {

void reserve(SparseMatrix& matrix, std::size_t rows, std::size_t per_row) {
  matrix.row_start.reserve(rows + 1);
  matrix.column.reserve(rows * per_row);
  matrix.value.reserve(rows * per_row);
}

/// Adds to the row being built, whose columns must come in order.
void append(SparseMatrix& matrix, int column, double value) {
  if (std::ssize(matrix.column) > matrix.row_start.back() && matrix.column.back() == column) {
    matrix.value.back() += value;
  } else {
    matrix.column.push_back(column);
    matrix.value.push_back(value);
  }
}

void end_row(SparseMatrix& matrix) { matrix.row_start.push_back(static_cast<int>(matrix.column.size())); }

}  // namespace

SparseMatrix assemble_rows(const std::vector<Array>& coefficients, Periodic periodic, bool wrapped) {
  const Extent n = coefficients.front().extent;
  // Where `index` lands along a direction of `size` cells, or -1 if it is left out.
  const auto land = [&](int index, int size, bool wraps) {
    if (index >= 0 && index < size) return index;
    return wraps && (wrapped || size <= 2) ? (index + size) % size : -1;
  };
  SparseMatrix matrix;
  reserve(matrix, n.cells(), stencil_points);
  std::vector<std::pair<int, double>> entries;
  for (int row = 0; row < n.cells(); ++row) {
    const int i = row % n.nx, j = row / n.nx % n.ny, k = row / n.nx / n.ny;
    entries.clear();
    double diagonal = 1;
    for (int s = 0; s < stencil_points; ++s) {
      if (s == stencil_centre) continue;
      const auto [di, dj, dk] = stencil_offset(s);
      const int a = land(i + di, n.nx, periodic.x), b = land(j + dj, n.ny, periodic.y), c = land(k + dk, n.nz, false);
      diagonal -= coefficients[s].values[row];
      if (a >= 0 && b >= 0 && c >= 0) entries.emplace_back((c * n.ny + b) * n.nx + a, coefficients[s].values[row]);
    }
    entries.emplace_back(row, diagonal);
    std::sort(entries.begin(), entries.end());
    for (const auto& [column, value] : entries) append(matrix, column, value);
    end_row(matrix);
  }
  return matrix;
}

Factors factorise_incompletely(SparseMatrix a) {
  const int rows = static_cast<int>(a.row_start.size()) - 1;
  Factors factors;
  SparseMatrix &lower = factors.lower, &upper = factors.upper;
  reserve(lower, rows, stencil_points / 2 + 1);
  reserve(upper, rows, stencil_points / 2 + 1);
  for (int row = 0; row < rows; ++row) {
    const int end = a.row_start[row + 1];
    int entry = a.row_start[row];
    for (; a.column[entry] < row; ++entry) {
      // Eliminate with an earlier row of U, which starts at its diagonal, keeping only what this row already has.
      const int pivot_row = a.column[entry], pivot = upper.row_start[pivot_row];
      const double multiplier = a.value[entry] / upper.value[pivot];
      append(lower, pivot_row, multiplier);
      for (int from = pivot + 1, to = entry + 1; from < upper.row_start[pivot_row + 1]; ++from) {
        while (to < end && a.column[to] < upper.column[from]) ++to;
        if (to < end && a.column[to] == upper.column[from]) a.value[to] -= multiplier * upper.value[from];
      }
    }
    append(lower, row, 1);
    for (; entry < end; ++entry) append(upper, a.column[entry], a.value[entry]);
    end_row(lower);
    end_row(upper);
  }
  return factors;
}

}  // namespace grapes::helmholtz
