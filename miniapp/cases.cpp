#include "miniapp/cases.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "grapes/error.hpp"

namespace grapes::miniapp {

const Case& find_case(std::string_view name) {
  const auto* found = std::find_if(cases.begin(), cases.end(), [&](const Case& c) { return c.name == name; });
  if (found == cases.end()) throw InputError(fmt::format("there is no case {}", name));
  return *found;
}

}  // namespace grapes::miniapp
