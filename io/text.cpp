#include "io/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "grapes/error.hpp"

namespace grapes::io {

void require_readable(const std::string& path) {
  if (std::filesystem::exists(path) && !std::filesystem::is_regular_file(path))
    throw InputError(path + ": is not a regular file");
  if (!std::ifstream(path)) throw InputError(fmt::format("{}: cannot be opened: {}", path, std::strerror(errno)));
}

Text::Text(const std::string& file) : path(file) {
  require_readable(path);
  std::ifstream stream(path, std::ios::binary);
  read(stream);
}

Text::Text(std::string name, std::istream& stream) : path(std::move(name)) { read(stream); }

void Text::read(std::istream& stream) {
  std::string bytes;
  for (std::istreambuf_iterator<char> next(stream), end; next != end && bytes.size() <= most_text_bytes; ++next)
    bytes += *next;
  if (bytes.size() > most_text_bytes)
    fail(fmt::format("is longer than the limit for a text file, {} bytes", most_text_bytes));
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) fail("is UTF-16 text; save it as UTF-8");
  if (bytes.find('\0') != std::string::npos) fail("is not text");

  std::string_view rest = bytes;
  if (rest.starts_with("\xEF\xBB\xBF")) rest.remove_prefix(3);
  while (!rest.empty()) {
    rest.remove_prefix(lines.emplace_back(rest.substr(0, rest.find_first_of("\r\n"))).size());
    rest.remove_prefix(rest.starts_with("\r\n") ? 2 : std::min<std::size_t>(rest.size(), 1));
  }
}

void Text::fail(const std::string& cause) const { throw InputError(fmt::format("{}: {}", path, cause)); }

void Text::fail(std::size_t line, const std::string& cause) const {
  fail(fmt::format("line {}: {:.300}", line + 1, cause));
}

std::string lower_case(std::string_view text) {
  std::string result(text);
  std::transform(result.begin(), result.end(), result.begin(), [](unsigned char c) { return std::tolower(c); });
  return result;
}

std::vector<std::string> split(std::string_view text, std::string_view separators) {
  std::vector<std::string> words;
  for (std::size_t start = 0; (start = text.find_first_not_of(separators, start)) != std::string_view::npos;)
    start += words.emplace_back(text.substr(start, text.find_first_of(separators, start) - start)).size();
  return words;
}

std::optional<double> to_number(std::string word) {
  std::replace_if(
      word.begin(), word.end(), [](char c) { return c == 'd' || c == 'D'; }, 'e');
  const char* last = word.data() + word.size();
  double value = 0;
  const auto [end, error] = std::from_chars(word.data() + (word.starts_with('+') ? 1 : 0), last, value);
  return error == std::errc() && end == last ? std::optional(value) : std::nullopt;
}

}  // namespace grapes::io
