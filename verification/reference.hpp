// The reference files: their groups as problems, and the checks of each module against them.
// docs/verification.md gives the layouts and the tolerances.
#pragma once

#include "core/precision.hpp"
#include "io/hdf5_reader.hpp"
#include "verification/finding.hpp"
#include "verification/problems.hpp"

namespace grapes::verification {

enum class Module { helmholtz, microphysics, radiation };
inline constexpr std::array<const char*, 3> module_names = {"helmholtz", "microphysics", "radiation"};
constexpr const char* name_of(Module module) { return module_names[static_cast<int>(module)]; }

struct Group {
  std::string name;
  Module module;
};

/// Every group that holds a case, recognised by its contents. Throws InputError if there is none.
std::vector<Group> reference_groups(const io::Hdf5Reader& file);

Findings check(const io::Hdf5Reader& file, const Group& group, Precision precision, Variant variant = Variant::tuned);

HelmholtzProblem read_helmholtz(const io::Hdf5Reader& file, const std::string& group);
MicrophysicsProblem read_microphysics(const io::Hdf5Reader& file, const std::string& group);
RadiationProblem read_radiation(const io::Hdf5Reader& file, const std::string& group);

Findings check_helmholtz(const io::Hdf5Reader& file, const std::string& group, Precision precision, Variant variant);
Findings check_microphysics(const io::Hdf5Reader& file, const std::string& group, Precision precision, Variant variant);
Findings check_radiation(const io::Hdf5Reader& file, const std::string& group, Precision precision, Variant variant);

/// The reference file for `module` that is installed with the program.
std::string builtin_reference(Module module);

}  // namespace grapes::verification
