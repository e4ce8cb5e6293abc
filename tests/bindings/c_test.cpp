// What the C interface does with mistakes.
#include <fmt/format.h>

#include <cmath>

#include "grapes.h"
#include "tests/support.hpp"

namespace grapes::tests {
namespace {

testing::AssertionResult bad_input(grapes_status status, const std::string& part) {
  if (status != GRAPES_BAD_INPUT) return testing::AssertionFailure() << "the status is " << status;
  return contains(grapes_message(), part);
}

/// Saturated columns.
struct MoistColumns {
  static constexpr int nx = 21, ny = 2, nz = 6, columns = nx * ny;
  static constexpr grapes_patch patch{nx, ny, nz, GRAPES_DOUBLE};
  std::vector<std::vector<double>> values;
  grapes_wsm6_arrays arrays{};

  MoistColumns() {
    for (const double value : {280.0, 0.02, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 300.0})
      values.emplace_back(columns * nz, value);
    for (int k = 0; k < nz; ++k) std::fill_n(&values[8][k * columns], columns, 1e5 - 3e3 * k);
    const auto a = [&](int n) { return grapes_doubles(values[n].data(), nx, ny, nz); };
    arrays = {a(0), a(1), a(2), a(3), a(4), a(5), a(6), a(7), a(8), a(9)};
  }
};

TEST(Callers, AreToldOfABadPatch) {
  grapes_wsm6* scheme = nullptr;
  const auto refused = [&](grapes_patch patch, const char* part) {
    return bad_input(grapes_wsm6_create(&scheme, &patch, nullptr), part);
  };
  EXPECT_TRUE(refused({4, 4, 10}, "precision of the patch is 0"));
  EXPECT_TRUE(refused({4, 0, 10, GRAPES_SINGLE}, "4x0x10"));
  EXPECT_TRUE(refused({4, 4, 3, GRAPES_SINGLE}, "4 to 256 levels"));
  EXPECT_TRUE(refused({4, 4, 10, GRAPES_SINGLE, 2}, "order is 2"));
  EXPECT_TRUE(refused({4, 4, 10, GRAPES_SINGLE, 0, 0, -1}, "halos of -1"));
  EXPECT_TRUE(refused({2'000'000'000, 2'000'000'000, 10, GRAPES_SINGLE}, "2^31"));
  EXPECT_TRUE(bad_input(grapes_wsm6_create(&scheme, nullptr, nullptr), "the patch is null"));
  EXPECT_TRUE(bad_input(grapes_wsm6_create(nullptr, &MoistColumns::patch, nullptr), "is null"));
  EXPECT_EQ(scheme, nullptr);
  EXPECT_TRUE(bad_input(grapes_wsm6_run(scheme, nullptr, 60), "the handle"));
  grapes_wsm6_destroy(scheme);
}

TEST(Callers, AreToldOfBadArraysAndLoseNothing) {
  grapes_wsm6 *quick = nullptr, *thorough = nullptr;
  const grapes_wsm6_options every_cell{false, true};
  ASSERT_EQ(grapes_wsm6_create(&quick, &MoistColumns::patch, nullptr), GRAPES_OK);
  ASSERT_EQ(grapes_wsm6_create(&thorough, &MoistColumns::patch, &every_cell), GRAPES_OK);
  const auto refused = [&](grapes_wsm6* scheme, const std::string& part, const auto& spoil, double dt = 60) {
    MoistColumns c;
    spoil(c);
    EXPECT_TRUE(bad_input(grapes_wsm6_run(scheme, &c.arrays, dt), part));
    EXPECT_EQ(c.values[2][0], 0) << part;
  };
  refused(quick, "the array qg is missing", [](MoistColumns& c) { c.arrays.qg = {}; });
  refused(quick, "qg is the same array as qs", [](MoistColumns& c) { c.arrays.qg = c.arrays.qs; });
  refused(quick, "dz has 21x2x5 points but needs 21x2x6 as (i, j, k)", [](MoistColumns& c) { --c.arrays.dz.size[2]; });
  refused(quick, "precip has 21x2x6 points but needs 21x2 as (i, j)",
          [](MoistColumns& c) { c.arrays.precip = c.arrays.p; });
  refused(
      quick, "step", [](MoistColumns&) {}, NAN);
  int n = 0;
  for (const char* name : {"t", "qv", "qc", "qi", "qr", "qs", "qg", "rho", "p", "dz"}) {
    for (const int k : {0, 3, 5}) {
      refused(k == 3 ? thorough : quick, fmt::format(": {} in column (20, 1) at layer {}", name, k),
              [&](MoistColumns& c) { c.values[n][(k + 1) * MoistColumns::columns - 1] = k == 0 ? INFINITY : NAN; });
    }
    ++n;
  }

  MoistColumns good;
  EXPECT_EQ(grapes_wsm6_run(quick, &good.arrays, 60), GRAPES_OK);
  EXPECT_STREQ(grapes_message(), "");
  EXPECT_GT(good.values[2][0], 1e-3);
  grapes_wsm6_destroy(quick), grapes_wsm6_destroy(thorough);
}

TEST(Callers, AreToldWhatRadiationLacks) {
  const MoistColumns c;
  grapes_rrtm* scheme = nullptr;
  grapes_patch patch = MoistColumns::patch;
  patch.precision = GRAPES_SINGLE;  // so that it works on copies, which must outlast any number of refusals
  ASSERT_EQ(grapes_rrtm_create(&scheme, &patch, nullptr), GRAPES_OK);
  const std::vector<double> ones(c.columns * (c.nz + 1), 1);
  const grapes_array levels = grapes_doubles(ones.data(), c.nx, c.ny, c.nz + 1),
                     surface = grapes_doubles(ones.data(), c.nx, c.ny, 1);
  grapes_rrtm_arrays a{
      .p_lay = levels, .p_lev = levels, .t_lay = levels, .t_lev = levels, .t_sfc = surface, .h2o = levels};
  EXPECT_TRUE(bad_input(grapes_rrtm_run(scheme, &a), "emissivity or band_emissivity"));
  a.emissivity = surface;
  EXPECT_TRUE(bad_input(grapes_rrtm_run(scheme, &a), "o3 or the option reference_ozone"));
  a.o3 = a.lwp = levels;
  for (int n = 0; n < 3; ++n) EXPECT_TRUE(bad_input(grapes_rrtm_run(scheme, &a), "cloud_fraction is missing"));
  a.lwp = {};
  EXPECT_TRUE(bad_input(grapes_rrtm_run(scheme, &a), "p_lev in column (0, 0) at layer 0"));
  grapes_rrtm_destroy(scheme);
}

TEST(Callers, AreToldWhatTheSolverLacks) {
  const std::vector<double> ones(20, 1);
  const auto line = [&](int size) { return grapes_doubles(ones.data(), size, 1, 1); };
  const grapes_helmholtz_setup setup{.dx = line(3), .dx_face = line(4), .coriolis = line(3), .zeta = line(20)};
  grapes_helmholtz* solver = nullptr;
  EXPECT_TRUE(bad_input(grapes_helmholtz_create(&solver, &MoistColumns::patch, &setup, nullptr), "terrain is missing"));
}

TEST(Callers, AreToldOfBadOffsets) {
  const MoistColumns c;
  const std::array<int, 57> all_at_the_centre{};
  grapes_matrix matrix{.offsets = all_at_the_centre.data()};
  std::fill_n(matrix.coefficients, 19, c.arrays.rho);
  grapes_equation* solver = nullptr;
  EXPECT_TRUE(bad_input(grapes_equation_create(&solver, &c.patch, &matrix, nullptr), "lack (0, -1, -1)"));
  matrix.offsets = nullptr;
  EXPECT_TRUE(bad_input(grapes_equation_create(&solver, &c.patch, &matrix, nullptr), "south below points outside"));
}

}  // namespace
}  // namespace grapes::tests
