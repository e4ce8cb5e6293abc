#include "verification/stored_system.hpp"

#include <fmt/format.h>

#include <numeric>

#include "helmholtz/stencil.hpp"
#include "io/atomic_file.hpp"
#include "io/hdf5_writer.hpp"
#include "verification/trial.hpp"

namespace grapes::verification {

using helmholtz::stencil_points;

EquationProblem stored_system(const HelmholtzProblem& problem) {
  HelmholtzProblem quick = problem;  // b is formed by a solve
  quick.options = {.tolerance = 0.5};
  const auto trial = load(quick, Precision::double_);
  trial->call();
  EquationProblem system{problem.grid.periodic, {}, column_mass(problem), trial->right_hand_side(), problem.options};
  for (int s = 0; s < stencil_points; ++s) system.coefficients.push_back(trial->coefficients(s));
  return system;
}

Array column_mass(const HelmholtzProblem& problem) {
  const Grid& grid = problem.grid;
  return tabulate(grid.extent.surface(), [&](int i, int j, int) {
    const auto height = [&](int k) { return grid.interface_height(k, problem.terrain(i, j)); };
    double mass = 0;
    for (int k = 0; k < grid.extent.nz; ++k)
      mass += std::pow(problem.exner_ref(i, j, k), 1.5) * (height(k + 1) - height(k));
    return mass * grid.dx[j];
  });
}

Finding check_residual(const EquationProblem& problem, const Array& pi, Precision precision) {
  const Extent n = problem.cells();
  const auto row_sum = [&](int i, int j, int k) {
    double sum = 0;
    for (const Array& point : problem.coefficients) sum += point(i, j, k);
    return sum;
  };
  const Array b = tabulate(n, [&](int i, int j, int k) { return problem.b(i, j, k) / row_sum(i, j, k); });
  const Array r = tabulate(n, [&](int i, int j, int k) {
    double left = problem.b(i, j, k);
    for (int s = 0; s < stencil_points; ++s) {
      const auto [di, dj, dk] = helmholtz::stencil_offset(s);  // a coefficient is 0 where it must not wrap
      left -=
          problem.coefficients[s](i, j, k) * pi((i + di + n.nx) % n.nx, (j + dj + n.ny) % n.ny, (k + dk + n.nz) % n.nz);
    }
    return left / row_sum(i, j, k);
  });
  const auto squares = [](const Array& a) {
    return std::inner_product(a.values.begin(), a.values.end(), a.values.begin(), 0.0);
  };
  // The bounds are those of equation 5.
  return {"the residual", squares(r) == 0 ? 0 : std::sqrt(squares(r) / squares(b)),
          std::max(1.01 * problem.options.tolerance, by_precision(precision, 1e-3, 1e-10))};
}

void write_system(const std::string& path, const EquationProblem& problem) {
  io::write_atomically(path, [&](const std::string& temporary) {
    io::Hdf5Writer file(temporary, path);
    file.number("/", "grapes_system_format", 1);
    file.number("/", "periodic_x", problem.periodic.x ? 1 : 0);
    file.number("/", "periodic_y", problem.periodic.y ? 1 : 0);
    const Extent n = problem.cells();
    for (const auto& [name, size] : {std::pair{"k", n.nz}, {"j", n.ny}, {"i", n.nx}}) {
      std::vector<double> index(size);
      std::iota(index.begin(), index.end(), 0.0);
      file.dimension(name, index, {});
    }
    const auto write = [&](const std::string& name, const Array& array) {
      file.variable(name, {"k", "j", "i"}, array.values, Precision::double_, {});
    };
    write("rhs", problem.b);
    for (int s = 0; s < stencil_points; ++s) {
      const std::string name = fmt::format("c{}", s);
      const auto [di, dj, dk] = helmholtz::stencil_offset(s);
      write(name, problem.coefficients[s]);
      for (const auto& [axis, step] : {std::pair{"di", di}, {"dj", dj}, {"dk", dk}}) file.number(name, axis, step);
    }
    file.close();
  });
}

}  // namespace grapes::verification
