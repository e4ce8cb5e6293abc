#include <fmt/format.h>

#include "verification/reference.hpp"
#include "verification/trial.hpp"

namespace grapes::verification {
namespace {

using radiation::bands;
using radiation::first_g_point;

/// The file has [column][level].
Array read_by_column(const io::Hdf5Reader& file, const std::string& name, Extent e) {
  const Array stored = file.read(name, {e.nx, e.nz});
  return tabulate(e, [&](int i, int, int k) { return stored(k, i); });
}

struct Tolerances {
  double flux, band_flux;
  double heating, heating_times_dp;  // the second term allows for the rounding of fluxes in a thin layer
};

class Comparison {
 public:
  Comparison(const io::Hdf5Reader& file, std::string group, const RadiationProblem& problem)
      : file_(file), group_(std::move(group)), cells_(problem.cells()), p_lev_(problem.in.at("p_lev")) {}

  /// `sky` is "" or "clear_".
  void fluxes(const std::string& folder, const Arrays& got, const std::string& sky, const Tolerances& tolerances) {
    for (const char* name : {"flux_up", "flux_dn"}) {
      const Array expected = read_by_column(file_, path(folder + name), cells_.interfaces());
      findings.push_back({folder + name, largest_difference(got.at(sky + name), expected), tolerances.flux});
    }
    const Array expected = read_by_column(file_, path(folder + "heating"), cells_), &heating = got.at(sky + "heating");
    add_worst(folder + "heating", cells_, [&](int i, int j, int k) {
      const double dp = p_lev_(i, j, k) - p_lev_(i, j, k + 1);
      return Finding{
          {}, std::abs(heating(i, j, k) - expected(i, j, k)), tolerances.heating + tolerances.heating_times_dp / dp};
    });
  }

  /// The first `count` bands.
  void band_fluxes(const std::string& folder, const Arrays& got, int count, double tolerance) {
    for (const std::string way : {"up", "dn"}) {
      const std::string name = fmt::format("{}band_flux_{}", folder, way);
      const Array expected = file_.read(path(name), {cells_.nx, cells_.nz + 1, bands}),
                  &spectral = got.at("spectral_" + way);
      add_worst(name, {count, cells_.nz + 1, cells_.nx}, [&](int band, int k, int column) {
        double flux = 0;
        for (int g = first_g_point[band]; g < first_g_point[band + 1]; ++g) flux += spectral(g, k, column);
        return Finding{{}, std::abs(flux - expected(band, k, column)), tolerance};
      });
    }
  }

  /// A result for each g-point or each band, in the columns that the file details.
  void detail(const std::string& name, const Arrays& got, int points, double relative, double absolute) {
    const std::string list = path("detail/column");
    const Array columns = file_.checked(list, file_.read(list, file_.shape(list, 1)), {0, cells_.nx - 1.0});
    const Array expected = file_.read(path("detail/" + name), {columns.extent.nx, cells_.nz, points}),
                &values = got.at(name);
    add_worst("detail/" + name, expected.extent, [&](int point, int k, int n) {
      const double value = values(points == bands ? first_g_point[point] : point, k, static_cast<int>(columns(n, 0)));
      // Scaled by our own value, so that an infinite reference cannot widen its own tolerance.
      return Finding{{}, std::abs(value - expected(point, k, n)), relative * std::abs(value) + absolute};
    });
  }

  [[nodiscard]] bool has(const std::string& folder) const { return file_.has(path(folder)); }

  Findings findings;

 private:
  [[nodiscard]] std::string path(const std::string& name) const { return group_ + "/" + name; }

  /// Adds the element that uses most of its own tolerance.
  template <class Element>
  void add_worst(const std::string& name, Extent extent, const Element& element) {
    Finding result = element(0, 0, 0);
    for (int k = 0; k < extent.nz; ++k) {
      for (int j = 0; j < extent.ny; ++j) {
        for (int i = 0; i < extent.nx; ++i) {
          if (const Finding next = element(i, j, k); next.severity() > result.severity()) result = next;
        }
      }
    }
    findings.push_back({name, result.error, result.tolerance});
  }

  const io::Hdf5Reader& file_;
  std::string group_;
  Extent cells_;
  const Array& p_lev_;
};

}  // namespace

RadiationProblem read_radiation(const io::Hdf5Reader& file, const std::string& group) {
  const std::string folder = group + "/input/";
  const io::Shape shape = file.shape(folder + "p_lay", 2);
  const Extent cells{static_cast<int>(shape[0]), 1, static_cast<int>(shape[1])};
  RadiationProblem problem;
  for (const char* name : {"p_lay", "t_lay", "h2o", "co2", "o3", "n2o", "co", "ch4", "o2", "ccl4", "cfc11", "cfc12",
                           "cfc22", "cloud_fraction", "lwp", "iwp", "r_liq", "d_ice"}) {
    problem.in[name] = read_by_column(file, folder + name, cells);
  }
  if (file.has(folder + "col_dry")) problem.in["col_dry"] = read_by_column(file, folder + "col_dry", cells);
  for (const char* name : {"p_lev", "t_lev"})
    problem.in[name] = read_by_column(file, folder + name, cells.interfaces());
  problem.in["emissivity"] = read_by_column(file, folder + "emissivity", {cells.nx, 1, bands});
  problem.in["t_sfc"] = file.read(folder + "t_sfc", {cells.nx});
  return problem;
}

Findings check_radiation(const io::Hdf5Reader& file, const std::string& group, Precision precision, Variant variant) {
  RadiationProblem problem = read_radiation(file, group);
  problem.options.variant = variant;
  // The totals come from the code that a model runs, and the spectra from its recording twin.
  const Arrays maximum_random = solve(problem, precision);
  problem.options.overlap = radiation::Overlap::random;
  const Arrays random = solve(problem, precision);
  problem.options.overlap = radiation::Overlap::maximum_random;
  problem.spectra = true;
  const Arrays spectra = solve(problem, precision);

  const Tolerances exact = by_precision<Tolerances>(precision, {2e-3, 1e-3, 2e-3, 4e-3}, {1e-4, 1e-4, 1e-4, 0});
  const Tolerances tabulated{0.05, 0.025, 0.03, 4e-3};  // AER's code looks its exponentials up in a table
  Comparison compare(file, group, problem);
  const auto all_skies = [&](const std::string& folder, const Tolerances& tolerances) {
    compare.fluxes(folder + "/clear/", maximum_random, "clear_", tolerances);
    compare.fluxes(folder + "/random/", random, "", tolerances);
    compare.fluxes(folder + "/maxran/", maximum_random, "", tolerances);
  };
  all_skies("exact", exact);
  compare.band_fluxes("exact/maxran/", spectra, bands, exact.band_flux);
  if (compare.has("lookup")) all_skies("lookup", tabulated);
  if (compare.has("published")) compare.fluxes("published/", maximum_random, "", tabulated);
  if (compare.has("published/band_flux_up")) {
    compare.band_fluxes("published/", spectra, bands - 1, tabulated.band_flux);  // their band 16 has no tail
  }
  if (compare.has("detail")) {
    const double relative = by_precision(precision, 1e-3, 1e-4), absolute = by_precision(precision, 1e-7, 1e-10);
    compare.detail("tau_gas", spectra, radiation::g_points, relative, absolute);
    compare.detail("tau_cloud", spectra, bands, relative, absolute);
    compare.detail("planck_fraction", spectra, radiation::g_points, 0, by_precision(precision, 1e-5, 1e-6));
  }
  return compare.findings;
}

}  // namespace grapes::verification
