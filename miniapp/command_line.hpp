// Parses the command line, and carries out the command that it names.
#pragma once

#include <string>
#include <vector>

namespace grapes::miniapp {

inline constexpr int wrong_answer = 1, bad_input = 2;

/// Returns the exit status. It explains bad usage itself, and lets the command's exceptions through.
int dispatch(std::vector<std::string> arguments);

}  // namespace grapes::miniapp
