// Starts and ends the ranks, and turns failures into exit statuses.
#include <cstdio>
#include <tuple>

#include "core/world.hpp"
#include "grapes/error.hpp"
#include "miniapp/command_line.hpp"
#include "perf/table.hpp"

namespace {

int fail(const char* cause, int status) {
  return grapes::world::finish(status, [&] {
    std::fflush(stdout);
    std::fprintf(stderr, "grapes: %s\n", grapes::perf::printable(cause).c_str());
  });
}

}  // namespace

int main(int argc, char** argv) {
  using namespace grapes::miniapp;
  grapes::world::start();
  try {
    if (!grapes::world::is_root()) std::ignore = std::freopen("/dev/null", "w", stdout);  // all would print the same
    return grapes::world::finish(dispatch({argv + 1, argv + argc}));
  } catch (const grapes::world::Abandoned&) {
    return grapes::world::finish(wrong_answer);
  } catch (const grapes::NumericalError& error) {
    return fail(error.what(), wrong_answer);
  } catch (const std::bad_alloc&) {
    return fail("out of memory", bad_input);
  } catch (const std::exception& error) {
    return fail(error.what(), bad_input);
  }
}
