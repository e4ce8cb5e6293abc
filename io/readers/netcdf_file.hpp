// Reads netCDF files of every format. Every failure is an InputError that names the file and the variable.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/array.hpp"

namespace grapes::io {

class NetcdfFile {
 public:
  struct Dimension {
    std::string name;
    std::int64_t size;
  };

  explicit NetcdfFile(std::string path);
  NetcdfFile(const NetcdfFile&) = delete;
  NetcdfFile& operator=(const NetcdfFile&) = delete;
  ~NetcdfFile() = default;

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] std::vector<std::string> variables() const;
  [[nodiscard]] bool has(const std::string& name) const;
  /// Slowest first.
  [[nodiscard]] std::vector<Dimension> dimensions(const std::string& name) const;

  /// Attributes. Those of the variable "" are the file's.
  [[nodiscard]] std::optional<std::string> text(const std::string& name, const char* attribute) const;
  [[nodiscard]] std::optional<double> number(const std::string& name, const char* attribute) const;

  /// A box of a variable, unpacked, with `missing` for fill values.
  [[nodiscard]] Values read(const std::string& name, const std::vector<std::size_t>& start,
                            const std::vector<std::size_t>& count) const;

  [[noreturn]] void fail(const std::string& cause) const;

 private:
  struct Open {
    int id = -1;
    Open() = default;
    Open(const Open&) = delete;
    Open& operator=(const Open&) = delete;
    ~Open();
  };

  void require(int status, const std::string& what) const;
  [[nodiscard]] int id_of(const std::string& name) const;
  [[nodiscard]] std::vector<double> numbers(const std::string& name, const char* attribute) const;

  std::string path_;
  Open file_;
};

}  // namespace grapes::io
