#include "io/readers/grads_descriptor.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "io/catalogue.hpp"

namespace grapes::io {
namespace {

namespace fs = std::filesystem;

/// The lines that say something, word by word.
class Parser {
 public:
  explicit Parser(const Text& text) : text_(text) {}

  bool next_line() {
    while (next_ < text_.lines.size()) {
      words_ = split(text_.lines[next_++], " \t,"), used_ = 0;
      if (!words_.empty() && std::string_view("*@#").find(words_[0][0]) == std::string_view::npos) return true;
    }
    return false;
  }

  [[nodiscard]] bool more() const { return used_ < words_.size(); }

  const std::string& word() {
    if (!more()) fail("ends too soon");
    return words_[used_++];
  }
  std::string keyword() { return lower_case(word()); }

  /// With its spaces.
  std::string rest() {
    const std::string &line = text_.lines[next_ - 1], first = word();
    const std::size_t start = line.find(first, line.find(words_[0]) + words_[0].size());
    return line.substr(start, line.find_last_not_of(" \t") + 1 - start);
  }

  double number() {
    const std::string& given = word();
    const std::optional<double> value = to_number(given);
    if (!value) fail(fmt::format("{} is not a number", given));
    return value.value_or(0);
  }

  std::int64_t count(std::int64_t least, std::int64_t most) {
    const double value = number();
    if (!(value >= static_cast<double>(least) && value <= static_cast<double>(most)) || value != std::floor(value))
      fail(fmt::format("{} claims {:g}, but the limits are {} to {}", words_[0], value, least, most));
    return static_cast<std::int64_t>(value);
  }

  std::vector<double> axis(std::int64_t most) {
    std::vector<double> values(count(1, most));
    if (const std::string kind = keyword(); kind == "linear") {
      const double first = number(), step = number();
      for (std::size_t n = 0; n < values.size(); ++n) values[n] = first + static_cast<double>(n) * step;
    } else if (kind == "levels") {
      for (double& value : values) {
        if (!more() && !next_line()) fail("the file ends before the last level");
        value = number();
      }
      if (more()) fail("has more levels than it claims");
    } else {
      fail(fmt::format("an axis is linear or levels, not {}", kind));
    }
    if (!std::all_of(values.begin(), values.end(), [](double x) { return std::isfinite(x); }))
      fail("the axis is not finite");
    return values;
  }

  [[noreturn]] void fail(const std::string& cause) const { text_.fail(next_ - 1, cause); }

 private:
  const Text& text_;
  std::size_t next_ = 0, used_ = 0;
  std::vector<std::string> words_;
};

/// `^` stands for the descriptor's folder. A name in another letter case will do.
std::string binary_path(const std::string& descriptor, const std::string& name) {
  const fs::path path = name.starts_with('^') ? fs::path(descriptor).parent_path() / name.substr(1) : fs::path(name);
  std::error_code unreadable;
  if (fs::exists(path, unreadable)) return path;
  std::vector<fs::path> alike;
  for (const fs::directory_entry& other :
       fs::directory_iterator(path.has_parent_path() ? path.parent_path() : ".", unreadable)) {
    if (lower_case(other.path().filename().string()) == lower_case(path.filename().string()))
      alike.push_back(other.path());
  }
  return alike.size() == 1 ? alike[0] : path;
}

void read_options(Parser& in, GradsDescriptor& d) {
  constexpr std::endian swapped = std::endian::native == std::endian::big ? std::endian::little : std::endian::big;
  while (in.more()) {
    if (const std::string option = in.keyword(); option == "sequential") {
      d.sequential = true;
    } else if (option == "big_endian" || option == "little_endian") {
      d.order = option == "big_endian" ? std::endian::big : std::endian::little;
    } else if (option == "byteswapped") {
      d.order = swapped;
    } else if (option == "yrev" || option == "zrev") {
      (option == "yrev" ? d.y_reversed : d.z_reversed) = true;
    } else if (option != "template" && option != "365_day_calendar" && option != "cray_32bit_ieee") {
      in.fail(fmt::format("the option {} is not read", option));
    }
  }
}

void read_variables(Parser& in, GradsDescriptor& d) {
  const std::int64_t count = in.count(1, 10000);
  for (std::int64_t n = 0; n <= count; ++n) {
    if (!in.next_line()) in.fail("the file ends before endvars");
    const std::string name = in.word();
    if ((lower_case(name) == "endvars") != (n == count))
      in.fail(fmt::format("vars claims {} variables, but endvars does not follow that many", count));
    if (n == count) return;
    d.variables.push_back({name, static_cast<int>(in.count(0, most_levels)), d.records});
    if (in.more() && in.word() == "-1") in.fail(name + " is not stored as plain 4-byte numbers");
    d.records += std::max(d.variables.back().levels, 1);
  }
}

}  // namespace

GradsDescriptor::GradsDescriptor(const Text& text) {
  Parser in(text);
  while (in.next_line()) {
    const std::string key = in.keyword();
    if (key == "dset") {
      binary = binary_path(text.path, in.rest());
      if (binary.find('%') != std::string::npos && !fs::exists(binary))
        in.fail("a template of file names is not read; name one file");
    } else if (key == "options") {
      read_options(in, *this);
    } else if (key == "undef") {
      undefined = in.number();
    } else if (key == "xdef" || key == "ydef") {
      (key == "xdef" ? x : y) = in.axis(most_points);
    } else if (key == "zdef") {
      z = in.axis(most_levels);
    } else if (key == "tdef") {
      times = in.count(1, 1'000'000);
    } else if (key == "fileheader" || key == "theader" || key == "xyheader") {
      (key == "fileheader" ? file_header : (key == "theader" ? time_header : record_header)) = in.count(0, 1 << 30);
    } else if (key == "vars") {
      read_variables(in, *this);
    } else if (key != "title" &&
               (!binary.empty() || key == "pdef" || key == "dtype")) {  // anything before dset is a title
      in.fail(fmt::format("the entry {} is not read", key));
    }
  }
  const std::pair<const char*, bool> entries[] = {{"dset", binary.empty()},
                                                  {"xdef", x.empty()},
                                                  {"ydef", y.empty()},
                                                  {"zdef", z.empty()},
                                                  {"vars", variables.empty()}};
  for (const auto& [name, absent] : entries) {
    if (absent) text.fail(fmt::format("has no {}", name));
  }
}

}  // namespace grapes::io
