#include "miniapp/workloads.hpp"

#include <fmt/ranges.h>

#include <filesystem>

#include "core/world.hpp"
#include "grapes/error.hpp"
#include "io/damage_guard.hpp"
#include "io/readers/readers.hpp"
#include "miniapp/model.hpp"
#include "miniapp/room.hpp"
#include "miniapp/start.hpp"
#include "perf/platform.hpp"
#include "verification/reference.hpp"

namespace grapes::miniapp {
namespace {

using namespace verification;

/// Whether any of the named arrays is positive anywhere in column i.
bool holds_any(const Arrays& arrays, const std::vector<std::string>& names, int i) {
  return std::any_of(names.begin(), names.end(), [&](const std::string& name) {
    const Array& array = arrays.at(name);
    for (int k = 0; k < array.extent.nz; ++k) {
      if (array(i, 0, k) > 0) return true;
    }
    return false;
  });
}

Arrays fill(const std::string& path, const Arrays& group, const std::vector<std::string>& cloud, Extent grid, Block own,
            Columns which) {
  std::vector<int> cloudy, clear;
  const int count = group.begin()->second.extent.nx;
  for (int i = 0; i < count; ++i) (holds_any(group, cloud, i) ? cloudy : clear).push_back(i);
  if (which != Columns::all && cloudy.empty()) throw InputError(path + ": has no cloudy column");
  if (which == Columns::mostly_clear && clear.empty()) throw InputError(path + ": has no clear column");
  return pick_columns(group, own.nx, own.ny, [&](std::int64_t column) -> std::int64_t {
    const std::int64_t n = (own.j + column / own.nx) * grid.nx + own.i + column % own.nx;
    if (which == Columns::all) return n % count;
    if (which == Columns::cloudy) return cloudy[n % cloudy.size()];
    return n % 10 == 0 ? cloudy[n / 10 % cloudy.size()] : clear[(n - n / 10 - 1) % clear.size()];
  });
}

template <class Problem>
Workload repeat(Problem problem, const std::string& source, Extent grid, const BenchOptions& options,
                Precision precision) {
  constexpr std::array selections = {"all columns", "cloudy columns", "one cloudy column in ten"};
  using Names = std::vector<std::string>;
  const Names cloud =
      std::is_same_v<Problem, RadiationProblem> ? Names{"cloud_fraction"} : Names{"qc", "qi", "qr", "qs", "qg"};
  const int fields = static_cast<int>(problem.in.size()) + 7;  // with the outputs, or the state that is restored
  require_room({grid.nx, grid.ny, problem.cells().nz}, options.split, {fields + ladder_fields(options), 8, 8 * fields},
               precision);
  const Partition shares = Partition::of(grid, {}, world::ranks(), options.split);
  problem.in = fill(options.input, problem.in, cloud, grid, shares.own(), options.columns);
  return {std::move(problem), fmt::format("{} of {}", selections[static_cast<int>(options.columns)], source), shares};
}

}  // namespace

bool names_a_group(const std::string& input) { return file_of(input) != input; }

std::string file_of(const std::string& input) {
  const std::string before_colon = input.substr(0, input.rfind(':'));
  return !std::filesystem::exists(input) && std::filesystem::exists(before_colon) ? before_colon : input;
}

Workload repeat_group(const BenchOptions& options, Precision precision) {
  const io::Hdf5Reader file(file_of(options.input));
  std::string name = options.input.substr(file.path().size() + 1);
  if (name.starts_with('/')) name.erase(0, 1);
  const std::vector<Group> groups = reference_groups(file);
  const auto group = std::find_if(groups.begin(), groups.end(), [&](const Group& g) { return g.name == name; });
  if (group == groups.end()) {
    std::string known;
    for (const Group& g : groups) known += " " + g.name;
    file.fail(fmt::format("has no group {}; it has{}", name, known));
  }
  if (group->module == Module::helmholtz) file.fail(name + " is a Helmholtz case, whose columns cannot be repeated");
  if (!options.module.empty() && options.module != name_of(group->module)) {
    file.fail(fmt::format("{} holds columns for {}, not for {}", name, name_of(group->module), options.module));
  }

  const std::string source = fmt::format("{} in {}", name, identify(file.path()));
  const Extent grid = options.grid.value_or(default_grid);
  if (group->module == Module::radiation) return repeat(read_radiation(file, name), source, grid, options, precision);
  return repeat(read_microphysics(file, name), source, grid, options, precision);
}

bool holds_columns(const std::string& input) {
  if (input.empty() || names_a_group(input)) return !input.empty();
  const io::DamageGuard guard(input);
  return io::recognise(input) == io::Kind::ecrad;
}

std::vector<Workload> repeat_ecrad(const BenchOptions& options, Precision precision) {
  const std::string& path = options.input;
  if (options.module == "helmholtz" || options.module == "step")
    throw InputError(
        fmt::format("{}: holds columns for the microphysics and the radiation, not for {}", path, options.module));
  std::optional<io::DamageGuard> guard(path);
  const Extent own = io::ecrad_extent(path), grid = options.grid.value_or(own);
  const auto needed =
      static_cast<int>(options.columns == Columns::all ? std::min(grid.columns(), own.columns()) : own.nx);
  perf::require_memory("reading " + path, 40.0 * sizeof(double) * needed * own.nz);
  io::PhysicsColumns columns = io::read_ecrad(path, needed);
  guard.reset();
  if (!columns.notes.empty()) fmt::print("note: {}\n", fmt::join(columns.notes, "; "));

  std::vector<Workload> workloads;
  if (options.module != "radiation") {
    workloads.push_back(repeat(MicrophysicsProblem{std::move(columns.microphysics), options.dt.value_or(60)},
                               identify(path), grid, options, precision));
  }
  if (options.module != "microphysics") {
    RadiationProblem sky{std::move(columns.radiation), well_mixed()};
    std::erase_if(sky.uniform, [&](const auto& gas) { return sky.in.contains(gas.first); });
    sky.options.reference_ozone = !sky.in.contains("o3");
    workloads.push_back(repeat(std::move(sky), identify(path), grid, options, precision));
  }
  return workloads;
}

}  // namespace grapes::miniapp
