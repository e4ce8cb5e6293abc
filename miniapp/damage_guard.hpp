// HDF5, netCDF-C and ecCodes all crash on some damaged files. While a file is read, that ends in a message and
// status 2.
#pragma once

#include <unistd.h>

#include <array>
#include <csignal>
#include <string>

#include "perf/table.hpp"

namespace grapes::miniapp {

class DamageGuard {
 public:
  explicit DamageGuard(const std::string& path) {
    message() = "grapes: " + perf::printable(path) + ": is damaged, and the library that reads it has crashed\n";
    struct sigaction action {};
    action.sa_handler = [](int) {
      [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, message().data(), message().size());
      _exit(2);
    };
    for (std::size_t n = 0; n < crashes.size(); ++n) sigaction(crashes[n], &action, &before_[n]);
  }
  DamageGuard(const DamageGuard&) = delete;
  DamageGuard& operator=(const DamageGuard&) = delete;
  ~DamageGuard() {
    for (std::size_t n = 0; n < crashes.size(); ++n) sigaction(crashes[n], &before_[n], nullptr);
  }

 private:
  static constexpr std::array crashes{SIGSEGV, SIGBUS, SIGFPE, SIGABRT};
  static std::string& message() {
    static std::string text;
    return text;
  }

  std::array<struct sigaction, crashes.size()> before_{};
};

}  // namespace grapes::miniapp
