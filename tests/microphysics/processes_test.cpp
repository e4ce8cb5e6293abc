// The stages of one cell alone, on the host at width 1.
#include <random>

#include "microphysics/budget.hpp"
#include "tests/support.hpp"

namespace grapes::tests {

using namespace microphysics;
using S = Scalar<double>;

TEST(MicrophysicsCell, SaturationFollowsItsFormula) {
  const SaturationCurve<S> triple(273.16, 1e5), cold(250, 5e4);
  EXPECT_NEAR(triple.over_water().raw, 287 / 461.6 * 610.78 / (1e5 - 610.78), 1e-16);
  EXPECT_EQ(triple.over_ice().raw, triple.over_water().raw);
  const auto expected = [](double c, double latent) {
    const double a = (c - 1846.4) / 461.6, tau = 273.16 / 250;
    const double e = 610.78 * std::pow(tau, a) * std::exp((a + latent / (461.6 * 273.16)) * (1 - tau));
    return 287 / 461.6 * e / (5e4 - e);
  };
  EXPECT_NEAR(cold.over_water().raw, expected(4190, 2.5e6), 1e-16);
  EXPECT_NEAR(cold.over_ice().raw, expected(2106, 2.85e6), 1e-16);
}

TEST(MicrophysicsCell, OnlyMovesWaterBetweenClasses) {
  std::mt19937 random(7);
  const auto uniform = [&](double low, double high) { return std::uniform_real_distribution(low, high)(random); };
  const auto amount = [&] { return random() % 4 == 0 ? 0 : std::exp(uniform(-20, -5)); };
  const auto total = [](const Cell<S>& c) { return (c.qv + c.qc + c.qi + c.qr + c.qs + c.qg).raw; };
  for (int n = 0; n < 20000; ++n) {
    Cell<S> cell{uniform(220, 300), std::exp(uniform(-12, -4)), amount(), amount(), amount(), amount(), amount()};
    const double before = total(cell);
    update_cell<S>(cell, uniform(0.3, 1.2), uniform(3e4, 1e5), Heat<S>::of(cell.t, cell.qv), 60,
                   Hydrometeors<double>(n % 2 == 0), true);
    // A class may be overdrawn by its floor of 1e-9, which the update then adds back.
    ASSERT_NEAR(total(cell), before, 2 * q_min) << n;
  }
}

TEST_F(External, EachMicrophysicalProcessMatchesTheTrace) {
  const io::Hdf5Reader file(data("reference/wsm6.h5"));
  const MicrophysicsProblem trace = read_microphysics(file, "trace");
  const Extent cells = trace.cells();
  Arrays stored;
  const auto at = [&](const std::string& name, int n) {
    if (stored.count(name) == 0) stored[name] = file.read("trace/" + name, {cells.nz, cells.nx});
    return stored[name].values[n];
  };
  const Hydrometeors<double> species(trace.options.hail);
  for (int n = 0; n < cells.cells(); ++n) {
    const auto after = [&](const std::string& name) { return at("after_phase/" + name, n); };
    const Cell<S> cell{after("t"), after("qv"), after("qc"), after("qi"), after("qr"), after("qs"), after("qg")};
    const S t = at("in/t", n), qv = at("in/qv", n), p = at("in/p", n);
    const Environment<S> air(at("in/rho", n), p, Heat<S>::of(t, qv), trace.dt);
    const SaturationCurve<S> curve(t, p);
    const Amounts<S> a = Processes<S>(cell, air, species)
                             .amounts(Humidity<S>::of(qv, curve.over_water()), Humidity<S>::of(qv, curve.over_ice()));
    std::map<std::string, S> amounts{{"raut", a.raut},           {"racw", a.racw}, {"saut", a.saut}, {"gaut", a.gaut},
                                     {"aacw", a.rimed + a.shed}, {"raci", a.raci}, {"saci", a.saci}, {"gaci", a.gaci},
                                     {"iacr", a.iacr},           {"racs", a.racs}, {"seml", a.seml}, {"geml", a.geml},
                                     {"revp", a.revp},           {"sevp", a.sevp}, {"gevp", a.gevp}, {"idep", a.idep},
                                     {"sdep", a.sdep},           {"gdep", a.gdep}, {"igen", a.igen}};
    if (cell.t <= freezing_point)
      amounts.insert({{"sacr", a.sacr}, {"gacr", a.gacr}});  // above it they act through seml and geml
    for (const auto& [name, amount] : amounts) {
      const double expected = at("amounts/" + name, n);
      ASSERT_NEAR(amount.raw, expected, 1e-9 * std::abs(expected) + 1e-15) << name << " in cell " << n;
    }
  }
}

}  // namespace grapes::tests
