// Text files as people save and type them.
#pragma once

#include <istream>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace grapes::io {

inline constexpr std::size_t most_text_bytes = 16 << 20;

/// The lines of a file, whatever ends them, without a byte-order mark. Throws InputError if it is not text or too long.
struct Text {
  std::string path;
  std::vector<std::string> lines;

  explicit Text(const std::string& file);
  /// From a stream that is open already, such as a pipe.
  Text(std::string name, std::istream& stream);

  [[noreturn]] void fail(const std::string& cause) const;
  /// `line` counts from 0.
  [[noreturn]] void fail(std::size_t line, const std::string& cause) const;

 private:
  void read(std::istream& stream);
};

/// Throws InputError unless `path` is a regular file that can be read.
void require_readable(const std::string& path);

std::string lower_case(std::string_view text);

/// The pieces between `separators` that are not empty.
std::vector<std::string> split(std::string_view text, std::string_view separators = " \t");

/// A whole word as a number, also in Fortran's forms. It may be NaN or infinite.
std::optional<double> to_number(std::string word);

}  // namespace grapes::io
