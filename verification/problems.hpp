// One call of a module, described on the host. References, benchmarks and tests all take this form.
#pragma once

#include <functional>
#include <map>
#include <string>

#include "core/grid.hpp"
#include "helmholtz/options.hpp"
#include "microphysics/options.hpp"
#include "radiation/options.hpp"

namespace grapes::verification {

/// Arrays by the names that the reference files give them.
using Arrays = std::map<std::string, Array>;

struct MicrophysicsProblem {
  Arrays in;  ///< t qv qc qi qr qs qg rho p dz
  double dt = 0;
  microphysics::Options options;

  [[nodiscard]] Extent cells() const { return in.at("t").extent; }
  /// The same call on other columns.
  [[nodiscard]] MicrophysicsProblem with(Arrays columns) const { return {std::move(columns), dt, options}; }
};

struct RadiationProblem {
  Arrays in;                              ///< named as in radiation::Inputs
  std::map<std::string, double> uniform;  ///< the gases that have one value throughout
  radiation::Options options;
  bool spectra = false;  ///< also give the results for each g-point

  [[nodiscard]] Extent cells() const { return in.at("p_lay").extent; }
  [[nodiscard]] RadiationProblem with(Arrays columns) const { return {std::move(columns), uniform, options}; }
};

struct HelmholtzProblem {
  Grid grid;
  Array terrain, theta_ref, exner_ref;
  double dt = 0, alpha = 0.55;
  std::vector<double> sponge;
  Arrays in;  ///< R: u v w theta pi
  helmholtz::Options options;

  [[nodiscard]] Extent cells() const { return grid.extent; }
};

/// Aπ = b, with a caller's own matrix.
struct EquationProblem {
  Periodic periodic;
  std::vector<Array> coefficients;  ///< for each point of the stencil
  Array column_mass, b;
  helmholtz::Options options;

  [[nodiscard]] Extent cells() const { return b.extent; }
};

/// `nx` by `ny` columns, of which number n, counted i first, is column `source(n)` of `arrays`.
Arrays pick_columns(const Arrays& arrays, int nx, int ny, const std::function<std::int64_t(std::int64_t)>& source);

/// The rows of all `parts`, from south to north.
Arrays join_rows(const std::vector<Arrays>& parts);

}  // namespace grapes::verification
