#include "verification/reference.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "grapes/error.hpp"

namespace grapes::verification {

std::vector<Group> reference_groups(const io::Hdf5Reader& file) {
  // Several marks for each layout, so that a case which lacks one of them is reported rather than passed over.
  const auto has_any = [&](const std::string& group, std::initializer_list<const char*> names) {
    return std::any_of(names.begin(), names.end(), [&](const char* name) { return file.has(group + "/" + name); });
  };
  std::vector<Group> groups;
  for (const std::string& name : file.groups()) {
    if (has_any(name, {"in/pi", "out/pi"})) groups.push_back({name, Module::helmholtz});
    if (has_any(name, {"in/qv", "out/qv"})) groups.push_back({name, Module::microphysics});
    if (has_any(name, {"input/p_lay", "exact/clear"})) groups.push_back({name, Module::radiation});
  }
  if (groups.empty()) file.fail("has no group in the layout of a Helmholtz, WSM6 or RRTM reference");
  return groups;
}

Findings check(const io::Hdf5Reader& file, const Group& group, Precision precision, Variant variant) {
  constexpr std::array checks = {check_helmholtz, check_microphysics, check_radiation};
  try {
    return checks[static_cast<int>(group.module)](file, group.name, precision, variant);
  } catch (const NumericalError& error) {
    return {{error.what(), NAN, 0}};
  } catch (const InputError& error) {
    if (std::string_view(error.what()).starts_with(file.path())) throw;
    file.fail(fmt::format("{}: {}", group.name, error.what()));
  }
}

std::string builtin_reference(Module module) {
  constexpr std::array files = {"helmholtz.h5", "wsm6.h5", "rrtm.h5"};
  const std::filesystem::path prefix = std::filesystem::canonical("/proc/self/exe").parent_path().parent_path();
  return prefix / "share" / "grapes" / files[static_cast<int>(module)];
}

}  // namespace grapes::verification
