#include <fmt/format.h>

#include "helmholtz/stencil.hpp"
#include "verification/five_equations.hpp"
#include "verification/reference.hpp"
#include "verification/stored_system.hpp"
#include "verification/trial.hpp"

namespace grapes::verification {
namespace {

using helmholtz::Method;

Array read_volume(const io::Hdf5Reader& file, const std::string& name, Extent e) {
  return file.read(name, {e.nz, e.ny, e.nx});
}

Arrays read_variables(const io::Hdf5Reader& file, const std::string& folder, Extent cells) {
  Arrays arrays{{"u", Array(cells.x_faces())},
                {"v", Array(cells.y_faces())},
                {"w", Array(cells.interfaces())},
                {"theta", Array(cells.interfaces())},
                {"pi", Array(cells)}};
  for (auto& [name, array] : arrays) array = read_volume(file, fmt::format("{}/{}", folder, name), array.extent);
  return arrays;
}

void compare(const std::string& label, const Arrays& got, const Arrays& expected, double tolerance,
             Findings& findings) {
  for (const auto& [name, array] : expected)
    findings.push_back({fmt::format("{}/{}", label, name), relative_difference(got.at(name), array), tolerance});
}

/// Relative to each cell's diagonal.
double coefficient_error(const HelmholtzTrial& trial, const Array& expected, Extent cells) {
  double error = 0;
  for (int s = 0; s < helmholtz::stencil_points; ++s) {
    const Array got = trial.coefficients(s);
    for (std::int64_t n = 0; n < cells.cells(); ++n) {
      const double diagonal = expected.values[helmholtz::stencil_centre * cells.cells() + n];
      error = worse(error, std::abs((got.values[n] - expected.values[s * cells.cells() + n]) / diagonal));
    }
  }
  return error;
}

}  // namespace

HelmholtzProblem read_helmholtz(const io::Hdf5Reader& file, const std::string& group) {
  const io::Shape shape = file.shape(group + "/theta_ref", 3);
  const Extent cells{static_cast<int>(shape[2]), static_cast<int>(shape[1]), static_cast<int>(shape[0])};
  const auto line = [&](const char* name, int size) { return file.read(group + name, {size}).list(); };
  HelmholtzProblem problem{
      .grid = Grid{.extent = cells,
                   .periodic = {file.number(group, "periodic_x") != 0, file.number(group, "periodic_y") != 0},
                   .dy = file.number(group, "dy"),
                   .dx = line("/dx", cells.ny),
                   .dx_face = line("/dx_face", cells.ny + 1),
                   .coriolis = line("/coriolis", cells.ny),
                   .zeta = line("/zeta", cells.nz + 1)},
      .terrain = file.read(group + "/terrain", {cells.ny, cells.nx}),
      .theta_ref = read_volume(file, group + "/theta_ref", cells),
      .exner_ref = read_volume(file, group + "/exner_ref", cells),
      .dt = file.number(group, "dt"),
      .alpha = file.number(group, "alpha"),
      .sponge = line("/sponge", cells.nz + 1),
      .in = read_variables(file, group + "/in", cells)};
  for (auto& [name, array] : problem.in)
    array = file.checked(fmt::format("{}/in/{}", group, name), std::move(array), {});
  return problem;
}

Findings check_helmholtz(const io::Hdf5Reader& file, const std::string& group, Precision precision, Variant variant) {
  HelmholtzProblem problem = read_helmholtz(file, group);
  problem.options.variant = variant;
  const Extent cells = problem.cells();
  const Arrays out = read_variables(file, group + "/out", cells);
  const double assembly_tolerance = by_precision(precision, 2e-4, 1e-11),
               solution_tolerance = by_precision(precision, 1e-3, 1e-8);
  Findings findings;

  const auto usual = load(problem, precision);
  usual->call();
  const Array coefficients =
      file.read(group + "/coefficients", {helmholtz::stencil_points, cells.nz, cells.ny, cells.nx});
  findings.push_back(
      {"coefficients", coefficient_error(*usual, coefficients, cells), by_precision(precision, 1e-4, 1e-12)});
  findings.push_back({"rhs", relative_difference(usual->right_hand_side(), read_volume(file, group + "/rhs", cells)),
                      assembly_tolerance});
  compare("tendency", usual->tendency(out), read_variables(file, group + "/tendency", cells), assembly_tolerance,
          findings);
  findings.push_back({"multigrid iterations", static_cast<double>(usual->convergence().iterations),
                      file.number(group, "multigrid_iterations") + by_precision(precision, 4, 3)});

  // The file's own matrix, as a caller's. A wrong one has been reported, and might be refused.
  if (variant == Variant::tuned && worst(findings).passed()) {
    EquationProblem system{problem.grid.periodic, {}, column_mass(problem), read_volume(file, group + "/rhs", cells)};
    for (int s = 0; s < helmholtz::stencil_points; ++s) {
      system.coefficients.push_back(
          tabulate(cells, [&](int i, int j, int k) { return coefficients(i, j, s * cells.nz + k); }));
    }
    system.options.tolerance = by_precision(precision, 1e-7, 1e-12);
    compare("stored out", solve(system, precision), {{"pi", out.at("pi")}}, solution_tolerance, findings);
  }

  const bool pole = std::count(problem.grid.dx_face.begin(), problem.grid.dx_face.end(), 0.0) > 0;
  for (const Method method : {Method::multigrid, Method::gcr_line, Method::gcr_ilu}) {
    if ((method == Method::gcr_line && pole) || (method != Method::multigrid && variant != Variant::tuned)) continue;
    const std::string label(name_of(method));
    problem.options.method = method, problem.options.tolerance = by_precision(precision, 1e-7, 1e-12);
    const auto trial = load(problem, precision);
    trial->call();
    const Arrays x = trial->results();
    compare(label + " out", x, out, solution_tolerance, findings);
    for (const Finding& equation : check_equations(problem, x, precision)) {
      findings.push_back({fmt::format("{} {}", label, equation.name), equation.error, equation.tolerance});
    }
    // A wrong `out` has been reported; there is no sense in stepping from it.
    if (method == Method::multigrid && worst(findings).passed()) {
      compare("stepped", trial->advance(out, 10), read_variables(file, group + "/stepped", cells), solution_tolerance,
              findings);
    }
  }
  return findings;
}

}  // namespace grapes::verification
