// Work in a process of its own.
#pragma once

#include <functional>
#include <string>

namespace grapes::miniapp {

/// Takes a message, which holds no NUL.
using Send = std::function<void(const std::string&)>;

/// Runs `work` in a forked process, and gives `receive` each message that it sends. Throws what `work` throws, as a
/// NumericalError or an InputError. The caller must not have started any thread.
void run_in_child(const std::function<void(const Send&)>& work, const Send& receive);

}  // namespace grapes::miniapp
