#include <fmt/format.h>

#include "verification/reference.hpp"
#include "verification/trial.hpp"

namespace grapes::verification {
namespace {

constexpr std::array state_names = {"t", "qv", "qc", "qi", "qr", "qs", "qg"};
constexpr std::array condensate_names = {"qc", "qi", "qr", "qs", "qg"};
constexpr std::array amount_names = {"precip", "snow", "graupel"};

/// The file has [level][column].
Array read_profiles(const io::Hdf5Reader& file, const std::string& name, Extent cells) {
  Array array = file.read(name, {cells.nz, cells.nx});
  array.extent = cells;
  return array;
}

Arrays read_results(const io::Hdf5Reader& file, const std::string& folder, Extent cells) {
  Arrays results;
  for (const char* name : state_names) results[name] = read_profiles(file, folder + name, cells);
  for (const char* name : amount_names) results[name] = file.read(folder + name, {cells.nx});
  results["frozen_fraction"] = file.read(folder + "frozen_fraction", {cells.nx});
  return results;
}

/// The state after `calls` calls, with the precipitation summed over them.
Arrays evolve(const MicrophysicsProblem& problem, int calls, Precision precision) {
  const auto trial = load(problem, precision);
  Arrays results;
  for (int call = 0; call < calls; ++call) {
    trial->call();
    const Arrays before = std::exchange(results, trial->results());
    if (call == 0) continue;
    for (const char* name : amount_names) {
      for (int i = 0; i < problem.cells().nx; ++i) results[name](i, 0) += before.at(name)(i, 0);
    }
  }
  return results;
}

/// The error e of one field in column i.
double column_error(const std::string& name, const Array& got, const Array& expected, int i) {
  const bool absolute = name == "t" || name == "frozen_fraction";
  const double floor = name.front() == 'q' ? 1e-5 : 1e-3;
  double error = 0;
  for (int k = 0; k < expected.extent.nz; ++k) {
    const double reference = expected(i, 0, k);
    error = worse(error, std::abs(got(i, 0, k) - reference) / (absolute ? 1 : std::abs(reference) + floor));
  }
  return error;
}

void compare_every_column(const std::string& label, const Arrays& got, const Arrays& expected, double tolerance,
                          Findings& findings) {
  for (const auto& [name, array] : expected) {
    double error = 0;
    for (int i = 0; i < array.extent.nx; ++i) error = worse(error, column_error(name, got.at(name), array, i));
    findings.push_back({label + name, error, tolerance});
  }
}

/// The error that `share` of the stable columns stay within. A value that is not finite fails in any column.
double stable_error(const Arrays& got, const Arrays& expected, const Array& stable, double share) {
  std::vector<double> errors;
  for (int i = 0; i < stable.extent.nx; ++i) {
    double error = 0;
    for (const auto& [name, array] : expected) error = worse(error, column_error(name, got.at(name), array, i));
    if (!std::isfinite(error)) return error;
    if (stable(i, 0) != 0) errors.push_back(error);
  }
  std::sort(errors.begin(), errors.end());
  return errors.empty()
             ? 0
             : errors[static_cast<std::size_t>(std::ceil(share * static_cast<double>(errors.size()) - 1e-9)) - 1];
}

/// The largest bulk error b of any column.
double bulk_error(const Arrays& got, const Arrays& expected, const Arrays& in) {
  const Array &rho = in.at("rho"), &dz = in.at("dz");
  double error = largest_difference(got.at("t"), expected.at("t"));
  for (const char* name : amount_names) {
    error = worse(error, largest(got.at(name), expected.at(name),
                                 [](double a, double b) { return std::abs(a - b) / (std::abs(b) + 0.01); }));
  }
  for (const char* name : condensate_names) {
    for (int i = 0; i < rho.extent.nx; ++i) {
      double misplaced = 0, path = 0.1;
      for (int k = 0; k < rho.extent.nz; ++k) {
        const double air = rho(i, 0, k) * dz(i, 0, k), reference = expected.at(name)(i, 0, k);
        misplaced += air * std::abs(got.at(name)(i, 0, k) - reference);
        path += air * std::abs(reference);
      }
      error = worse(error, misplaced / path);
    }
  }
  return error;
}

/// The diagnostics of the reference's own state, so that they are tested apart from the step.
void compare_diagnostics(const io::Hdf5Reader& file, const std::string& group, MicrophysicsProblem problem,
                         const Arrays& out, Precision precision, Findings& findings) {
  for (const char* name : state_names) problem.in[name] = out.at(name);
  for (const auto& [name, got] : load(problem, precision)->diagnostics()) {
    const Array expected = read_profiles(file, fmt::format("{}/diag/{}", group, name), problem.cells());
    if (name == "dbz") {
      findings.push_back({"diag/dbz", largest_difference(got, expected), by_precision(precision, 1e-3, 1e-6)});
    } else {
      const double error = largest(got, expected, [](double a, double b) { return std::abs((a - b) / b); });
      findings.push_back({"diag/" + name, error, by_precision(precision, 1e-5, 1e-10)});
    }
  }
}

}  // namespace

MicrophysicsProblem read_microphysics(const io::Hdf5Reader& file, const std::string& group) {
  const io::Shape shape = file.shape(group + "/in/t", 2);
  const Extent cells{static_cast<int>(shape[1]), 1, static_cast<int>(shape[0])};
  MicrophysicsProblem problem{.dt = file.number(group, "dt"), .options = {.hail = file.number(group, "hail") != 0}};
  for (const std::string name : {"t", "qv", "qc", "qi", "qr", "qs", "qg", "rho", "p", "dz"}) {
    const std::string path = fmt::format("{}/in/{}", group, name);
    problem.in[name] = file.checked(path, read_profiles(file, path, cells),
                                    name.front() == 'q' ? io::Range{-1, 1} : io::Range{1e-30, 1e10});
  }
  return problem;
}

Findings check_microphysics(const io::Hdf5Reader& file, const std::string& group, Precision precision,
                            Variant variant) {
  MicrophysicsProblem problem = read_microphysics(file, group);
  problem.options.variant = variant;
  const Extent cells = problem.cells();
  const int calls = static_cast<int>(file.number(group, "ncalls", {1, 1e6}));
  const double tolerance = by_precision(precision, 5e-3, 1e-8);
  const Arrays out = read_results(file, group + "/out/", cells);
  Findings findings;

  if (calls == 1 && file.number(group, "nsub") == 1) {
    compare_every_column("out/", evolve(problem, calls, precision), out, tolerance, findings);
    if (file.has(group + "/diag")) compare_diagnostics(file, group, problem, out, precision, findings);
    return findings;
  }

  // Over several sub-steps, rounding residues of rain decide the details of some columns, unless they are flushed.
  const Array stable = file.read(group + "/stable", {cells.nx});
  const int percent = by_precision(precision, 90, 95);
  for (const bool flush : {true, false}) {
    problem.options.rain_flush = flush;
    const Arrays got = evolve(problem, calls, precision);
    const char* form = flush ? "" : ", no flush";
    findings.push_back({fmt::format("out, {} % of stable{}", percent, form),
                        stable_error(got, out, stable, percent / 100.0), tolerance});
    findings.push_back({fmt::format("out, bulk{}", form), bulk_error(got, out, problem.in), 0.3});
    if (flush && precision == Precision::double_) {
      compare_every_column("out_flushed/", got, read_results(file, group + "/out_flushed/", cells), tolerance,
                           findings);
    }
  }
  return findings;
}

}  // namespace grapes::verification
