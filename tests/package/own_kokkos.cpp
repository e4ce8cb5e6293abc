// A model that starts Kokkos itself, and ends it while an instance is alive.
#include <Kokkos_Core.hpp>
#include <grapes/helmholtz.hpp>
#include <grapes/microphysics.hpp>
#include <grapes/radiation.hpp>
#include <string>

namespace {

template <class Action>
bool is_too_late(const Action& action) {
  try {
    action();
  } catch (const grapes::InputError& error) {
    return std::string(error.what()).find("finalized") != std::string::npos;
  }
  return false;
}

}  // namespace

int main() {  // NOLINT(bugprone-exception-escape)
  char program[] = "own_kokkos", quiet[] = "--kokkos-disable-warnings";
  char* arguments[] = {program, quiet, nullptr};
  int count = 2;
  Kokkos::initialize(count, arguments);
  { const grapes::Rrtm sky({4, 3, 10}); }
  if (!Kokkos::is_initialized()) return 1;
  grapes::Wsm6 clouds({4, 3, 10});
  Kokkos::finalize();
  return is_too_late([&] { clouds.run({}, 60); }) && is_too_late([] { grapes::Equation({4, 3, 10}, {}); }) ? 0 : 1;
}
