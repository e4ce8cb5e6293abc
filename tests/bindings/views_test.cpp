// The public C++ classes on a caller's Views, and the copies behind them.
#include <random>
#include <thread>

#include "core/ferry.hpp"
#include "core/field.hpp"
#include "grapes/helmholtz.hpp"
#include "grapes/microphysics.hpp"
#include "tests/support.hpp"

namespace grapes::tests {
namespace {

/// One step with Views of this kind, but a vapour of its own kind.
template <class View, class Vapour = View>
Arrays step_on_views(const MicrophysicsProblem& problem, Precision precision) {
  const Extent n = problem.cells();
  const auto fill = [&](auto view, const char* name) {
    const auto host = Kokkos::create_mirror_view(view);
    for (int cell = 0; cell < n.cells(); ++cell) {
      const int i = cell % n.nx, j = cell / n.nx % n.ny, k = cell / n.nx / n.ny;
      host(i, j, k) = problem.in.at(name)(i, j, k);
    }
    Kokkos::deep_copy(view, host);
    return view;
  };
  const auto make = [&](const char* name) { return fill(View(std::string(name), n.nx, n.ny, n.nz), name); };
  const View t = make("t"), qc = make("qc"), qi = make("qi"), qr = make("qr"), qs = make("qs"), qg = make("qg");
  const typename View::const_type rho = make("rho"), p = make("p"), dz = make("dz");
  const Vapour qv = fill(Vapour("qv", n.nx, n.ny, n.nz), "qv");
  Wsm6({n.nx, n.ny, n.nz, precision}, {problem.options.hail}).run({t, qv, qc, qi, qr, qs, qg, rho, p, dz}, problem.dt);
  const auto fetch = [&](const auto& view) {
    return tabulate(n, Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), view));
  };
  return {{"t", fetch(t)}, {"qv", fetch(qv)}, {"qr", fetch(qr)}};
}

TEST(Callers, MayPassViewsOfAnyLayoutSpaceAndPrecision) {
  auto problem = read_microphysics(io::Hdf5Reader(builtin_reference(Module::microphysics)), "dt120_hail");
  problem.in = pick_columns(problem.in, 11, 4, [](std::int64_t n) { return n; });
  const Arrays all = solve(problem, Precision::single),
               expected{{"t", all.at("t")}, {"qv", all.at("qv")}, {"qr", all.at("qr")}};
  using Left = Kokkos::View<float***, Kokkos::LayoutLeft, Device>;
  using Right = Kokkos::View<float***, Kokkos::LayoutRight, Device>;
  using OnHost = Kokkos::View<double***, Kokkos::LayoutRight, Kokkos::HostSpace>;
  for (const auto step : {step_on_views<Left>, step_on_views<Right>, step_on_views<OnHost>, step_on_views<Left, OnHost>,
                          step_on_views<Left, Right>}) {
    EXPECT_TRUE(identical(step(problem, Precision::single), expected));
  }
}

TEST(Callers, MaySolveInPlace) {
  const HelmholtzProblem problem = read_helmholtz(io::Hdf5Reader(builtin_reference(Module::helmholtz)), "box");
  const auto view = [](const Array& array) {
    const Extent n = array.extent;
    Kokkos::View<double***, Kokkos::LayoutLeft, Device> copy("copy", n.nx, n.ny, n.nz);
    Kokkos::deep_copy(copy, decltype(copy)::host_mirror_type::const_type(array.values.data(), n.nx, n.ny, n.nz));
    return copy;
  };
  const auto terrain = view(problem.terrain), theta_ref = view(problem.theta_ref), exner = view(problem.exner_ref);
  const Grid& grid = problem.grid;
  HelmholtzSetup setup;
  setup.dt = problem.dt, setup.alpha = problem.alpha, setup.sponge = problem.sponge, setup.zeta = grid.zeta;
  setup.dy = grid.dy, setup.dx = grid.dx, setup.dx_face = grid.dx_face, setup.coriolis = grid.coriolis;
  setup.periodic_x = grid.periodic.x, setup.periodic_y = grid.periodic.y;
  setup.terrain = terrain, setup.theta = theta_ref, setup.exner = exner;
  Helmholtz solver({grid.extent.nx, grid.extent.ny, grid.extent.nz, Precision::double_}, setup,
                   {problem.options.method, problem.options.tolerance, problem.options.max_iterations});
  const Arrays expected = solve(problem, Precision::double_);

  for (const int shift : {0, 1}) {  // the levels by which each result lies above its input, in the same memory
    std::map<std::string, Kokkos::View<double***, Kokkos::LayoutLeft, Device>> r, x;
    for (const auto& entry : problem.in) {
      const Array& given = entry.second;
      const Extent n = given.extent;
      const auto both = view(tabulate({n.nx, n.ny, n.nz + shift},
                                      [&](int i, int j, int k) { return given(i, j, std::min(k, n.nz - 1)); }));
      r[entry.first] = Kokkos::subview(both, Kokkos::ALL, Kokkos::ALL, std::pair(0, n.nz));
      x[entry.first] = Kokkos::subview(both, Kokkos::ALL, Kokkos::ALL, std::pair(shift, n.nz + shift));
    }
    solver.run({r["u"], r["v"], r["w"], r["theta"], r["pi"]}, {x["u"], x["v"], x["w"], x["theta"], x["pi"]});
    Arrays found;
    for (const auto& [name, result] : x)
      found[name] =
          tabulate(expected.at(name).extent, Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), result));
    EXPECT_TRUE(identical(found, expected)) << shift;
  }
}

TEST(Callers, MayUseAnyThreadOrAreToldNotTo) {
  const auto create = [] { Wsm6({4, 3, 10}); };
#ifdef KOKKOS_ENABLE_OPENMP
#pragma omp parallel num_threads(2)
  EXPECT_TRUE(fails_with("outside OpenMP parallel regions", create));
#endif
  std::thread([&] {
#if defined(KOKKOS_ENABLE_OPENMP) && KOKKOS_VERSION < 40000
    EXPECT_TRUE(fails_with("only the thread that started it", create));
#else
    EXPECT_NO_THROW(create());
#endif
  }).join();
}

#ifdef KOKKOS_ENABLE_CUDA
TEST(Callers, AreToldOfTheWrongMemory) {
  Wsm6Arrays arrays;
  const Kokkos::View<double***, Device> t("t", 4, 3, 10);
  arrays.t = t, arrays.t.memory = Memory::host;
  EXPECT_TRUE(fails_with("t is not in host memory", [&] { Wsm6({4, 3, 10}).run(arrays, 60); }));
}
#endif

TEST(Core, TheFerryCarriesAnyRowsBothWaysAndLeavesTheHaloZero) {
  std::mt19937 random(3);
  Ferry ferry(3000);
  for (int trial = 0; trial < 30; ++trial) {
    const auto size = [&](int most) { return static_cast<int>(1 + random() % most); };
    const Extent n{size(40), size(25), size(6)};
    Array sent(n), fetched(n);
    for (double& value : sent.values) value = size(1000);
    const auto dense = [&](Array& a) { return Strided{a.values.data(), Precision::double_, 1, n.nx, n.columns(), n}; };
    const Field<float> field("test::cargo", Layout::volume(n));
    fence();
    const Strided there{field.address(0, 0), Precision::single, 1, field.layout().stride_j, field.layout().stride_k, n};
    ferry.send(dense(sent), there), ferry.finish();
    ferry.fetch(there, dense(fetched)), ferry.finish();
    EXPECT_EQ(fetched.values, sent.values);
    const auto all = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), field.view());
    EXPECT_EQ(std::count_if(all.data(), all.data() + all.size(), [](float value) { return value != 0; }), n.cells());
  }
}

}  // namespace
}  // namespace grapes::tests
