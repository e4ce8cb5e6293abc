// Reads HDF5 files, netCDF-4 among them. Every failure is an InputError that names the file and the variable.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/array.hpp"
#include "io/hdf5_handle.hpp"
#include "io/range.hpp"

namespace grapes::io {

/// Sizes in file order, slowest first.
using Shape = std::vector<std::int64_t>;

class Hdf5Reader {
 public:
  explicit Hdf5Reader(std::string path);

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] bool has(const std::string& name) const;

  /// The full names of all groups, parents first.
  [[nodiscard]] std::vector<std::string> groups() const;

  /// Throws unless the variable has `rank` dimensions, where that is given.
  [[nodiscard]] Shape shape(const std::string& name, std::optional<int> rank = {}) const;

  /// A variable of exactly this shape. Its last dimension becomes x, the one before y, and the others z.
  [[nodiscard]] Array read(const std::string& name, const Shape& expected) const;

  /// Record `time` of a variable with one more leading dimension than `expected`, or all of one that has none.
  /// Only the columns of `part`, if that is given.
  [[nodiscard]] Array read_record(const std::string& name, const Shape& expected, int time,
                                  std::optional<Block> part = {}) const;

  /// Returns `values`, or throws naming the first that is outside `range`.
  [[nodiscard]] Array checked(const std::string& name, Array values, const Range& range, Block part = {}) const;

  [[nodiscard]] bool has_attribute(const std::string& object, const std::string& name) const;
  /// A numeric attribute, which must lie in `range`.
  [[nodiscard]] double number(const std::string& object, const std::string& name, const Range& range = {}) const;
  [[nodiscard]] std::string text(const std::string& object, const std::string& name) const;

  [[noreturn]] void fail(const std::string& cause) const;

 private:
  [[nodiscard]] Array read_part(const std::string& name, const Shape& expected, std::optional<int> record,
                                std::optional<Block> part) const;

  std::string path_;
  Handle file_;
};

}  // namespace grapes::io
