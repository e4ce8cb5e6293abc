// --config files as people save and type them.
#pragma once

#include <functional>

#include "io/text.hpp"

namespace grapes::miniapp {

/// The file without a title, and with the names of options in lower case.
inline std::string tidy_config(const io::Text& text, const std::function<bool(const std::string&)>& is_option) {
  std::string tidy;
  bool begun = false;
  for (const std::string& line : text.lines) {
    const std::size_t equals = line.find('=');
    const std::string name = io::lower_case(line.substr(0, equals));
    const std::vector<std::string> words = io::split(name, " \t:");
    if (words.empty() || words[0].starts_with('#')) continue;
    const bool known = is_option(words[0]);
    begun = begun || known || (equals != std::string::npos && words.size() == 1) || words[0].starts_with('[');
    if (begun) tidy += (known ? name + line.substr(name.size()) : line) + '\n';
  }
  return tidy;
}

}  // namespace grapes::miniapp
