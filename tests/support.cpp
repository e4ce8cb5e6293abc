#include "tests/support.hpp"

#include <sys/wait.h>

#include <cstdlib>
#include <fstream>
#include <sstream>

namespace grapes::tests {

namespace fs = std::filesystem;

Scratch::Scratch() {
  std::string pattern = fs::temp_directory_path() / "grapes-test-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) throw std::runtime_error("cannot make " + pattern);
  path_ = pattern;
}

Scratch::~Scratch() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

std::string Scratch::copy(const std::string& file) const {
  const fs::path target = path_ / fs::path(file).filename();
  fs::copy_file(file, target, fs::copy_options::overwrite_existing);
  fs::permissions(target, fs::perms::owner_write, fs::perm_options::add);
  return target;
}

std::ptrdiff_t Scratch::files() const { return std::distance(fs::directory_iterator(path_), {}); }

void External::SetUp() {
  if (std::getenv("GRAPES_TEST_DATA") == nullptr) GTEST_SKIP() << "GRAPES_TEST_DATA is not set";
}

std::string External::data(const std::string& name) { return fs::path(std::getenv("GRAPES_TEST_DATA")) / name; }

Outcome shell(const std::string& command) {
  const Scratch scratch;
  const int status = std::system(("(" + command + ") >" + scratch / "out" + " 2>&1").c_str());
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, read_file(scratch / "out")};
}

Outcome grapes(const std::string& arguments, const std::string& before) {
  return shell(before + " '" + (fs::canonical("/proc/self/exe").parent_path() / "grapes").string() + "' " + arguments);
}

std::string read_file(const std::string& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

Arrays read_state(const std::string& path) {
  const io::Hdf5Reader file(path);
  const io::Shape volume = file.shape("height"), map = file.shape("terrain");
  const int last = static_cast<int>(file.shape("time")[0]) - 1;
  Arrays state{{"terrain", file.read("terrain", map)}, {"skin_temperature", file.read("skin_temperature", map)}};
  for (const char* name : {"height", "u", "v", "w", "theta", "pressure", "qv", "qc", "qi", "qr", "qs", "qg", "heating"})
    state[name] = file.read_record(name, volume, last);
  return state;
}

Arrays initial_state(const std::string& arguments) {
  const Scratch scratch;
  const Outcome outcome = grapes("run --steps 0 --output " + scratch / "out.nc" + " " + arguments);
  if (outcome.status != 0) throw std::runtime_error(outcome.text);
  return read_state(scratch / "out.nc");
}

double at_height(const Arrays& state, const std::string& name, int i, int j, double z) {
  const Array &field = state.at(name), &height = state.at("height");
  if (field.extent.nz == 1) return field(i, j);
  int k = 0;
  while (k + 2 < height.extent.nz && height(i, j, k + 1) < z) ++k;
  return std::lerp(field(i, j, k), field(i, j, k + 1), (z - height(i, j, k)) / (height(i, j, k + 1) - height(i, j, k)));
}

void edit_variable(const std::string& path, const std::string& name,
                   const std::function<void(std::vector<double>&)>& edit) {
  const io::Handle file(H5Fopen(path.c_str(), H5F_ACC_RDWR, H5P_DEFAULT));
  const io::Handle dataset(H5Dopen2(file, name.c_str(), H5P_DEFAULT));
  ASSERT_TRUE(dataset.valid()) << name;
  std::vector<double> values(H5Sget_simple_extent_npoints(io::Handle(H5Dget_space(dataset))));
  ASSERT_GE(H5Dread(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()), 0);
  edit(values);
  ASSERT_GE(H5Dwrite(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()), 0);
}

void remove_variable(const std::string& path, const std::string& name) {
  ASSERT_GE(H5Ldelete(io::Handle(H5Fopen(path.c_str(), H5F_ACC_RDWR, H5P_DEFAULT)), name.c_str(), H5P_DEFAULT), 0);
}

testing::AssertionResult contains(const std::string& text, const std::string& part) {
  if (text.find(part) != std::string::npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "no \"" << part << "\" in:\n" << text;
}

testing::AssertionResult ends_with(const Outcome& outcome, int status, const std::string& part) {
  if (outcome.status != status)
    return testing::AssertionFailure() << "status " << outcome.status << ":\n" << outcome.text;
  return contains(outcome.text, part);
}

testing::AssertionResult all_pass(const Findings& findings) {
  const Finding& finding = worst(findings);
  if (finding.passed()) return testing::AssertionSuccess();
  return testing::AssertionFailure() << finding.name << ": " << finding.error << " > " << finding.tolerance;
}

testing::AssertionResult identical(const Arrays& a, const Arrays& b) {
  Findings findings;
  for (const auto& [name, array] : b) findings.push_back({name, largest_difference(a.at(name), array), 0});
  return all_pass(findings);
}

}  // namespace grapes::tests
