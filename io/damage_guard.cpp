#include "io/damage_guard.hpp"

#include <unistd.h>

#include <algorithm>

#include "core/world.hpp"

namespace grapes::io {
namespace {

std::string message;

void report_damage(int /*signal*/) {
  if (!world::is_root()) sleep(5);  // the root reads the same file, and its exit ends this rank too
  [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, message.data(), message.size());
  _exit(2);
}

}  // namespace

DamageGuard::DamageGuard(const std::string& path) {
  message = "grapes: " + path + ": is damaged: the library that reads it crashed or stalled";
  std::replace_if(
      message.begin(), message.end(), [](unsigned char c) { return std::iscntrl(c) != 0; }, '?');
  message += '\n';
  struct sigaction action {};
  action.sa_handler = report_damage;
  for (std::size_t n = 0; n < signals.size(); ++n) sigaction(signals[n], &action, &before_[n]);
}

DamageGuard::~DamageGuard() {
  for (std::size_t n = 0; n < signals.size(); ++n) sigaction(signals[n], &before_[n], nullptr);
}

Deadline::Deadline() {
  sigevent event{};
  event.sigev_notify = SIGEV_SIGNAL, event.sigev_signo = SIGVTALRM;
  set_ = timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer_) == 0;
  const itimerspec limit{.it_value = {.tv_sec = 2}};
  if (set_) timer_settime(timer_, 0, &limit, nullptr);
}

Deadline::~Deadline() {
  if (set_) timer_delete(timer_);
}

}  // namespace grapes::io
