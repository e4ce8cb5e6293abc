// HDF5, netCDF-C and ecCodes all crash on some damaged files, and ecCodes loops on some. These turn that into a message
// and status 2.
#pragma once

#include <array>
#include <csignal>
#include <ctime>
#include <string>

namespace grapes::io {

/// Lives while a file is read. It ends the process, so it is for programs and not for the readers themselves.
class DamageGuard {
 public:
  explicit DamageGuard(const std::string& path);
  DamageGuard(const DamageGuard&) = delete;
  DamageGuard& operator=(const DamageGuard&) = delete;
  ~DamageGuard();

 private:
  static constexpr std::array signals{SIGSEGV, SIGBUS, SIGFPE, SIGABRT, SIGVTALRM};
  std::array<struct sigaction, signals.size()> before_{};
};

/// Lives during work that should take milliseconds, and counts two seconds of this thread's processor time as a crash.
class Deadline {
 public:
  Deadline();
  Deadline(const Deadline&) = delete;
  Deadline& operator=(const Deadline&) = delete;
  ~Deadline();

 private:
  timer_t timer_{};
  bool set_;
};

}  // namespace grapes::io
