// One implicit step on a C++ model's own Views, wherever its Kokkos keeps them.
#include <Kokkos_Core.hpp>
#include <cstdio>
#include <grapes/helmholtz.hpp>
#include <string>

#include "reference.h"

namespace {

using Volume = Kokkos::View<double***, Kokkos::LayoutLeft>;  // other layouts work too
constexpr int nx = 13, ny = 11, nz = 9;

Volume read(const std::string& name, int ni, int nj, int nk) {
  Volume view(name, ni, nj, nk);
  const auto host = Kokkos::create_mirror_view(view);
  read_reference("helmholtz.h5", ("box/" + name).c_str(), ni * nj * nk, host.data());
  Kokkos::deep_copy(view, host);
  return view;
}

std::vector<double> read(const std::string& name, int count) {
  std::vector<double> values(count);
  read_reference("helmholtz.h5", ("box/" + name).c_str(), count, values.data());
  return values;
}

void step() {
  const Volume terrain = read("terrain", nx, ny, 1), theta_ref = read("theta_ref", nx, ny, nz),
               exner_ref = read("exner_ref", nx, ny, nz);
  grapes::HelmholtzSetup setup;
  setup.dt = 6, setup.dy = 300, setup.periodic_x = setup.periodic_y = true;
  setup.dx = read("dx", ny), setup.dx_face = read("dx_face", ny + 1), setup.coriolis = read("coriolis", ny);
  setup.zeta = read("zeta", nz + 1), setup.sponge = read("sponge", nz + 1);
  setup.terrain = terrain, setup.theta = theta_ref, setup.exner = exner_ref;
  grapes::Helmholtz solver({nx, ny, nz}, setup, {grapes::helmholtz::Method::multigrid, 1e-12});

  const Volume u = read("in/u", nx + 1, ny, nz), v = read("in/v", nx, ny + 1, nz), w = read("in/w", nx, ny, nz + 1),
               theta = read("in/theta", nx, ny, nz + 1), pi = read("in/pi", nx, ny, nz);
  std::printf("%d iterations\n", solver.run({u, v, w, theta, pi}, {u, v, w, theta, pi}).iterations);

  for (const Volume& view : {u, v, w, theta, pi}) {
    const auto host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), view);
    const std::string name = "box/out" + view.label().substr(2);
    check_reference("helmholtz.h5", name.c_str(), static_cast<int>(host.size()), host.data(), 1e-8);
  }
}

}  // namespace

int main(int argc, char** argv) try {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  step();
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
