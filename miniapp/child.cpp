#include "miniapp/child.hpp"

#include <fmt/format.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstring>
#include <system_error>

#include "grapes/error.hpp"

namespace grapes::miniapp {
namespace {

/// The first character of each record in the pipe.
enum Kind : char { message = 'm', numerical_error = 'n', other_error = 'e' };

[[noreturn]] void be_child(const std::function<void(const Send&)>& work, std::FILE* pipe) {
  const auto write = [&](Kind kind, const std::string& text) {
    std::fprintf(pipe, "%c%s%c", kind, text.c_str(), '\0');
    std::fflush(nullptr);
  };
  try {
    work([&](const std::string& text) { write(message, text); });
  } catch (const NumericalError& error) {
    write(numerical_error, error.what());
  } catch (const std::exception& error) {
    write(other_error, error.what());
  }
  std::fflush(nullptr);
  _exit(0);
}

}  // namespace

void run_in_child(const std::function<void(const Send&)>& work, const Send& receive) {
  std::fflush(nullptr);
  int ends[2];
  const pid_t child = pipe(ends) == 0 ? fork() : -1;
  if (child < 0) throw std::system_error(errno, std::generic_category(), "cannot start a process");
  close(ends[child == 0 ? 0 : 1]);
  if (child == 0) be_child(work, fdopen(ends[1], "w"));

  std::string record, failure;
  char buffer[4096];
  for (ssize_t count = 0; (count = read(ends[0], buffer, sizeof(buffer))) > 0;) {
    record.append(buffer, count);
    for (std::size_t end = 0; (end = record.find('\0')) != std::string::npos; record.erase(0, end + 1)) {
      if (record[0] == message) {
        receive(record.substr(1, end - 1));
      } else {
        failure = record.substr(0, end);
      }
    }
  }
  close(ends[0]);
  int status = 0;
  waitpid(child, &status, 0);
  if (failure.starts_with(numerical_error)) throw NumericalError(failure.substr(1));
  if (!failure.empty()) throw InputError(failure.substr(1));
  if (status != 0)
    throw std::runtime_error(fmt::format("a benchmark process ended early: {}",
                                         WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "it exited"));
}

}  // namespace grapes::miniapp
