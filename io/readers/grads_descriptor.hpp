// What a GrADS descriptor says of its binary file.
#pragma once

#include <bit>
#include <cstdint>
#include <string>
#include <vector>

#include "io/text.hpp"

namespace grapes::io {

struct GradsDescriptor {
  struct Variable {
    std::string name;           ///< as written
    int levels;                 ///< 0 on the ground
    std::int64_t first_record;  ///< within a time
  };

  std::string binary;
  bool sequential = false, y_reversed = false, z_reversed = false;
  std::endian order = std::endian::native;
  std::optional<double> undefined;
  std::int64_t file_header = 0, time_header = 0, record_header = 0;  ///< bytes
  std::vector<double> x, y, z;
  std::int64_t times = 1, records = 0;  ///< the latter in each time
  std::vector<Variable> variables;

  /// Throws InputError, naming the line.
  explicit GradsDescriptor(const Text& text);
};

}  // namespace grapes::io
