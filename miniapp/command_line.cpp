#include "miniapp/command_line.hpp"

#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <cstdio>
#include <sstream>

#include "core/world.hpp"
#include "io/text.hpp"
#include "miniapp/cases.hpp"
#include "miniapp/commands.hpp"
#include "miniapp/config.hpp"
#include "miniapp/solver_cases.hpp"
#include "perf/platform.hpp"
#include "perf/table.hpp"

namespace grapes::miniapp {
namespace {

constexpr const char* overview = R"(Three modules of the GRAPES weather model, on Kokkos.

Usage: grapes COMMAND [OPTIONS]

  run      Make a forecast, and show where the time goes
  verify   Check each module against reference answers
  bench    Time the modules, and verify what was timed
  report   Print the speed-up of saved results over a baseline

`grapes COMMAND --help` lists a command's options, and `grapes --version` describes this build.
OMP_NUM_THREADS and the --kokkos-* options choose threads and devices.
Exit status: 0 success; 1 a wrong answer, no convergence or an unstable run; 2 bad usage or input;
128 + its number for a run that a signal stopped.
)";

Extent parse_grid(const std::string& text) {
  Extent grid;
  int used = 0;
  // Seven digits cannot overflow.
  const int found = std::sscanf(text.c_str(), "%7d%*1[xX]%7d%*1[xX]%7d%n", &grid.nx, &grid.ny, &grid.nz, &used);
  if (found != 3 || used != std::ssize(text) || std::min({grid.nx, grid.ny, grid.nz}) < 1) {
    throw CLI::ValidationError("--grid", text + " is not three positive sizes of up to 7 digits, such as 193x151x50");
  }
  return grid;
}

/// CLI11's own range check lets a NaN through.
CLI::Validator between(double low, double high) {
  const auto check = [=](const std::string& text) {
    const double value = std::strtod(text.c_str(), nullptr);
    return value >= low && value <= high ? "" : fmt::format("{} is not a number from {:g} to {:g}", text, low, high);
  };
  return {check, ""};
}

/// An option that takes one of `names`, and sets `target` to the enumerator in the same place.
template <class Enum, class Target>
CLI::Option* add_choice(CLI::App& app, const std::string& option, Target& target, const std::vector<std::string>& names,
                        const std::string& help) {
  const auto set = [&target, names](const std::string& name) {
    target = static_cast<Enum>(std::find(names.begin(), names.end(), name) - names.begin());
  };
  return app.add_option_function<std::string>(option, set, help)->transform(CLI::IsMember(names, CLI::ignore_case));
}

/// An option that takes a list, with commas or by being repeated. `convert` turns one item into the values it stands
/// for.
template <class T, class Convert>
CLI::Option* add_list(CLI::App& app, const std::string& option, std::vector<T>& target, const Convert& convert,
                      const std::string& help) {
  const auto set = [&target, convert](const std::vector<std::string>& items) {
    target.clear();
    for (const std::string& item : items) {
      for (const T& value : convert(item)) {
        if (std::count(target.begin(), target.end(), value) == 0) target.push_back(value);
      }
    }
  };
  return app.add_option_function<std::vector<std::string>>(option, set, help)->delimiter(',')->allow_extra_args(false);
}

/// A list of `names`, or "all" of them.
template <class Enum>
CLI::Option* add_choices(CLI::App& app, const std::string& option, std::vector<Enum>& target,
                         std::vector<std::string> names, const std::string& help) {
  const auto convert = [names](const std::string& item) {
    std::vector<Enum> values;
    for (std::size_t n = 0; n < names.size(); ++n) {
      if (item == "all" || item == names[n]) values.push_back(static_cast<Enum>(n));
    }
    return values;
  };
  names.emplace_back("all");
  return add_list(app, option, target, convert, help)->transform(CLI::IsMember(names, CLI::ignore_case));
}

void add_variants(CLI::App& app, std::vector<Variant>& variants) {
  add_choices(app, "--variant", variants, {variant_names.begin(), variant_names.end()},
              "One or more rungs of the optimisation ladder. Default: tuned, which run uses");
}

constexpr const char* grid_help =
    "With 4 to 256 levels. WRF is tiled or cropped to it. Default: the case's or the file's own";

void add_precision(CLI::App& app, std::optional<Precision>& precision, const std::string& otherwise) {
  add_choice<Precision>(app, "--precision", precision, {"single", "double"}, "Default: " + otherwise);
}

/// A script that passes an unset variable must not get the built-in case, or lose its output.
CLI::Option* add_file(CLI::App& app, const std::string& option, std::string& path, const std::string& help) {
  const auto named = [](const std::string& text) { return text.empty() ? "needs a file name" : ""; };
  return app.add_option(option, path, help)->type_name("FILE")->check(named);
}

/// Refuses an unknown case. Only `bench` has those for the solver alone.
CLI::Validator known_case(bool for_bench) {
  const auto check = [=](const std::string& name) -> std::string {
    if (const SolverCase* c = find_solver_case(name)) {
      if (for_bench) return "";
      return fmt::format("{} is for grapes bench{}", name,
                         c->shape == SolverCase::Shape::global
                             ? ": a global run is not possible, as the transport does not cross the poles"
                             : "");
    }
    const bool known = std::any_of(cases.begin(), cases.end(), [&](const Case& c) { return c.name == name; });
    return known ? "" : fmt::format("there is no case {}; --help lists them", perf::printable(name));
  };
  return {check, ""};
}

void add_case_options(CLI::App& app, CaseOptions& options, bool for_bench) {
  std::string help = "One of these:";
  for (const Case& c : cases) {
    help += fmt::format("\n{}: {}; {}", c.name, c.description, perf::format_grid(c.grid));
    if (c.seconds > 0 && !for_bench) help += fmt::format(", {:g} min", c.seconds / 60);
  }
  if (for_bench) {
    help += "\nFor the Helmholtz module alone:";
    for (const SolverCase& c : solver_cases) help += fmt::format("\n{}: {}", c.name, c.description);
  }
  app.add_option("--case", options.name, help)
      ->type_name("NAME")
      ->transform(io::lower_case)
      ->check(known_case(for_bench));
  const char* input_help =
      for_bench
          ? "As for run; ecRad's columns; or FILE:GROUP to repeat the columns of a reference group"
          : "WRF or met_em; pressure levels in netCDF or GRIB; a GrADS descriptor; a sounding; or an output of grapes";
  add_file(app, "--input", options.input, input_help);
  app.add_option_function<int>(
         "--time", [&](int time) { options.time = time; }, "Which of the input's times, counted from 0")
      ->check(between(0, 1e9))
      ->needs("--input");
  const auto set_region = [&](const std::vector<double>& d) {
    if (d.size() != 4) throw CLI::ValidationError("--region", "needs four numbers: WEST,EAST,SOUTH,NORTH");
    options.region = io::Region::of(d[0], d[1], d[2], d[3]);
  };
  app.add_option_function<std::vector<double>>(
         "--region", set_region, "Interpolate the input onto this domain: its outermost cell centres, in degrees")
      ->type_name("WEST,EAST,SOUTH,NORTH")
      ->delimiter(',')
      ->needs("--input");
  app.add_option_function<double>(
         "--dt", [&](double dt) { options.dt = dt; }, "Time step. Default: what suits the case")
      ->type_name("SECONDS")
      ->check(between(1e-3, 86400));
  const auto set_split = [&](const std::string& text) {
    int used = 0;
    Split& split = options.split;
    if (std::sscanf(text.c_str(), "%7d%*1[xX]%7d%n", &split.x, &split.y, &used) != 2 || used != std::ssize(text) ||
        std::min(split.x, split.y) < 1)
      throw CLI::ValidationError("--split", text + " is not two positive counts, such as 2x4");
  };
  app.add_option_function<std::string>("--split", set_split, "The MPI ranks along x and y. Default: the cheapest")
      ->type_name("PXxPY");
  app.add_option("--halo", options.halo, "The cells that a rank holds of its neighbours. Default: enough for 150 m/s")
      ->type_name("CELLS")
      ->check(between(3, 1000));
  add_choice<helmholtz::Method>(app, "--solver", options.solver.method,
                                {helmholtz::method_names.begin(), helmholtz::method_names.end()}, "Default: multigrid")
      ->each([&](const std::string&) { options.method_given = true; });
  app.add_option("--tolerance", options.solver.tolerance, "The solver's relative residual")
      ->capture_default_str()
      ->check(between(1e-30, 0.1))
      ->each([&](const std::string&) { options.tolerance_given = true; });
  app.add_option("--max-iterations", options.solver.max_iterations, "The solver fails after this many")
      ->capture_default_str()
      ->check(between(1, 1e9));
}

/// The command's options have been added to `app`; the result carries the command out once they are parsed. It takes
/// the --kokkos-* options.
using Arguments = std::vector<std::string>;
using Action = std::function<int(const Arguments&)>;

Action define_run(CLI::App& app, const std::string& command_line) {
  auto options = std::make_shared<RunOptions>();
  options->command_line = command_line;
  app.description("Make a forecast, and show where the time goes.");
  add_case_options(app, *options, false);
  app.add_option_function<std::string>(
         "--grid", [options](const std::string& text) { options->grid = parse_grid(text); }, grid_help)
      ->type_name("NXxNYxNZ");
  add_precision(app, options->precision, "double");
  app.add_option_function<int>(
         "--steps", [options](int steps) { options->steps = steps; },
         "With 0, --output holds the initial state. Default: the case's length, or 20")
      ->check(between(0, 1e9));
  app.add_option_function<double>(
         "--hours", [options](double hours) { options->hours = hours; }, "The same, rounded up to whole steps")
      ->check(between(0, 1e6))
      ->excludes("--steps");
  add_file(app, "--output", options->output, "Write the final state as netCDF-4");
  app.add_option("--output-every", options->output_every, "Write the first state too, and then every so many steps")
      ->type_name("STEPS")
      ->check(between(1, 1e9))
      ->needs("--output");
  add_file(app, "--restart", options->restart,
           "Go on from the last time of an output, with its precision, step and solver")
      ->excludes("--input")
      ->excludes("--case");
  add_file(app, "--json", options->json, "Save the timings");
  return [options](const Arguments& kokkos) {
    const perf::Runtime runtime(kokkos);
    return run(*options);
  };
}

Action define_verify(CLI::App& app) {
  auto options = std::make_shared<VerifyOptions>();
  app.description("Check each module against reference answers.");
  app.add_option("files", options->files, "Reference files. Default: those installed with the program")
      ->type_name("FILE.h5");
  add_precision(app, options->precision, "both");
  add_variants(app, options->variants);
  return [options](const Arguments& kokkos) {
    const perf::Runtime runtime(kokkos);
    return verify(*options);
  };
}

Action define_bench(CLI::App& app) {
  auto options = std::make_shared<BenchOptions>();
  app.description("Time the modules, and verify what was timed.");
  app.add_option("--module", options->module, "Default: the three modules")
      ->transform(CLI::IsMember({"helmholtz", "microphysics", "radiation", "step"}, CLI::ignore_case));
  add_case_options(app, *options, true);
  app.add_flag("--stored", options->stored,
               "Time the Helmholtz solve alone, on 19 stored coefficients as a caller gives them");
  add_file(app, "--save-system", options->system,
           "Write those coefficients and the right-hand side, for another solver");
  add_choice<Columns>(app, "--columns", options->columns, {"all", "cloudy", "mostly-clear"},
                      "Which columns of the group. Default: all");
  add_list(
      app, "--grid", options->grids, [](const std::string& text) { return std::array{parse_grid(text)}; },
      fmt::format("One or more. {}", grid_help))
      ->type_name("NXxNYxNZ,...");
  app.add_flag("--weak", options->weak, "Give each MPI rank a part of the size of --grid")->needs("--grid");
  add_choices(app, "--precision", options->precisions, {"single", "double"}, "One or both. Default: double");
  add_variants(app, options->variants);
  add_list(
      app, "--threads", options->threads, [](const std::string& text) { return std::array{std::stoi(text)}; },
      "One or more counts, for an openmp build")
      ->type_name("N,...")
      ->check(CLI::TypeValidator<unsigned>(""))
      ->check(between(1, 4096));
  const auto add_kinds = [&](const char* option, auto& target, const auto& names, const char* help) {
    return add_choices(app, option, target, {names.begin(), names.end()}, help);
  };
  auto* interface = add_kinds("--interface", options->languages, verification::language_names,
                              "Time each module through these too, on a caller's arrays with a halo of 3");
  add_kinds("--order", options->orders, verification::order_names, "Of those arrays. Default: ikj")->needs(interface);
  add_kinds("--levels", options->levels, verification::levels_names, "Default: from-ground")->needs(interface);
  add_kinds("--memory", options->memories, verification::memory_names, "Default: device")->needs(interface);
  app.add_flag("--pinned", options->pinned,
               "On a GPU, time calls with pinned, overlapped copies for fused and tuned too");
  app.add_flag("--kernels", options->kernels, "Print each kernel's time, bytes and share of the triad bandwidth");
  app.add_option("--repeat", options->repeat, "Timed calls, after one to warm up")
      ->capture_default_str()
      ->check(between(1, 1e6));
  add_file(app, "--json", options->json, "Save the results, for report");
  return [options](const Arguments& kokkos) { return bench(*options, kokkos); };
}

Action define_report(CLI::App& app) {
  auto options = std::make_shared<ReportOptions>();
  app.description("Print the speed-up of each module over the first file, over one core and over the best CPU run.");
  app.add_option("files", options->files, "Files from --json; the first is the baseline")
      ->type_name("FILE.json")
      ->required();
  add_choice<perf::Format>(app, "--format", options->format, {"text", "markdown", "csv"}, "Default: text");
  app.add_flag("--kernels", options->kernels,
               "Print each kernel's time, bytes and share of the triad bandwidth instead");
  app.add_flag("--scaling", options->scaling, "Print the strong and weak scaling over MPI ranks instead")
      ->excludes("--kernels");
  return [options](const Arguments&) { return report(*options); };  // this needs no GPU, whichever build makes it
}

class TidiedConfig final : public CLI::ConfigBase {
 public:
  explicit TidiedConfig(const CLI::App& app) : app_(app) {}

  std::vector<CLI::ConfigItem> from_config(std::istream& input) const override {
    const auto is_option = [&](const std::string& name) { return app_.get_option_no_throw("--" + name) != nullptr; };
    std::istringstream tidy(tidy_config(io::Text(app_.get_config_ptr()->as<std::string>(), input), is_option));
    return ConfigBase::from_config(tidy);
  }

 private:
  const CLI::App& app_;
};

}  // namespace

int dispatch(std::vector<std::string> arguments) {
  const std::string command_line = fmt::format("grapes {}", fmt::join(arguments, " "));
  const auto kokkos = std::stable_partition(arguments.begin(), arguments.end(),
                                            [](const std::string& a) { return !a.starts_with("--kokkos-"); });
  const std::vector<std::string> kokkos_arguments(kokkos, arguments.end());
  arguments.erase(kokkos, arguments.end());

  const std::string command = arguments.empty() ? "" : arguments.front();
  CLI::App app("", "grapes " + command);
  Action action;
  if (command == "run") {
    action = define_run(app, command_line);
  } else if (command == "verify") {
    action = define_verify(app);
  } else if (command == "bench") {
    action = define_bench(app);
  } else if (command == "report") {
    action = define_report(app);
  } else if (command == "--version") {
    const perf::Build build = perf::this_build();
    fmt::print("grapes {}, {} backend, Kokkos {}, {}\n", perf::version(), build.backend, build.kokkos, build.compiler);
    return 0;
  } else if (command == "--help" || command == "-h") {
    fmt::print("{}", overview);
    return 0;
  } else {
    if (world::is_root())
      fmt::print(stderr, "{}{}", command.empty() ? "" : "grapes: no command " + perf::printable(command) + "\n\n",
                 overview);
    return bad_input;
  }

  app.set_config("--config", "", "Read options from a file of `name = value` lines")->type_name("FILE");
  app.config_formatter(std::make_shared<TidiedConfig>(app));
  app.allow_config_extras(CLI::config_extras_mode::error);
  try {
    app.parse(std::vector<std::string>(arguments.rbegin(), arguments.rend() - 1));
  } catch (const CLI::ParseError& error) {
    if (!world::is_root()) std::cerr.setstate(std::ios::badbit);
    return app.exit(error) == 0 ? 0 : bad_input;
  }
  return action(kokkos_arguments);
}

}  // namespace grapes::miniapp
