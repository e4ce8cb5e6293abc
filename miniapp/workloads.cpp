#include "miniapp/workloads.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "miniapp/start.hpp"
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

Arrays fill(const io::Hdf5Reader& file, const Arrays& group, const std::vector<std::string>& cloud, Extent grid,
            Columns which) {
  std::vector<int> cloudy, clear;
  const int count = group.begin()->second.extent.nx;
  for (int i = 0; i < count; ++i) (holds_any(group, cloud, i) ? cloudy : clear).push_back(i);
  if (which != Columns::all && cloudy.empty()) file.fail("the group has no cloudy column");
  if (which == Columns::mostly_clear && clear.empty()) file.fail("the group has no clear column");
  return pick_columns(group, grid.nx, grid.ny, [&](std::int64_t n) -> std::int64_t {
    if (which == Columns::all) return n % count;
    if (which == Columns::cloudy) return cloudy[n % cloudy.size()];
    return n % 10 == 0 ? cloudy[n / 10 % cloudy.size()] : clear[(n - n / 10 - 1) % clear.size()];
  });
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

  constexpr std::array selections = {"all columns", "cloudy columns", "one cloudy column in ten"};
  const std::string description =
      fmt::format("{} of {} in {}", selections[static_cast<int>(options.columns)], name, identify(file.path()));
  const Extent grid = options.grid.value_or(default_grid);
  const auto repeat = [&](auto problem, const std::vector<std::string>& cloud) {
    const int fields = static_cast<int>(problem.in.size()) + 7;  // with the outputs, or the state that is restored
    require_room({grid.nx, grid.ny, problem.cells().nz}, {fields + ladder_fields(options), 8, 8 * fields}, precision);
    problem.in = fill(file, problem.in, cloud, grid, options.columns);
    return Workload{std::move(problem), description};
  };
  if (group->module == Module::radiation) return repeat(read_radiation(file, name), {"cloud_fraction"});
  return repeat(read_microphysics(file, name), {"qc", "qi", "qr", "qs", "qg"});
}

}  // namespace grapes::miniapp
