#include "io/atomic_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "core/error.hpp"

namespace grapes::io {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail(const std::string& path, const std::string& cause) {
  throw InputError(fmt::format("{}: cannot be written: {}", path, cause));
}

/// An empty file beside the target, removed again unless it is committed.
class Temporary {
 public:
  explicit Temporary(const std::string& path) : shown_(path) {
    std::error_code error;
    target_ = fs::weakly_canonical(path, error);  // so that a link is written through, not replaced
    if (error) fail(path, error.message());
    if (fs::exists(target_) && !fs::is_regular_file(target_)) fail(path, "it is not a regular file");
    if (fs::exists(target_) && access(target_.c_str(), W_OK) != 0) fail(path, std::strerror(errno));
    name_ = fmt::format("{}.{}.partial", target_.string(), getpid());
    descriptor_ = open(name_.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW, 0666);
    if (descriptor_ < 0) fail(path, std::strerror(errno));
  }
  Temporary(const Temporary&) = delete;
  Temporary& operator=(const Temporary&) = delete;
  ~Temporary() {
    close(descriptor_);
    unlink(name_.c_str());
  }

  [[nodiscard]] const std::string& name() const { return name_; }

  void commit() const {
    if (fsync(descriptor_) != 0 || rename(name_.c_str(), target_.c_str()) != 0) fail(shown_, std::strerror(errno));
  }

 private:
  std::string shown_, name_;
  fs::path target_;
  int descriptor_;
};

}  // namespace

void require_writable(const std::string& path) { const Temporary trial(path); }

void write_atomically(const std::string& path, const std::function<void(const std::string&)>& write) {
  const Temporary temporary(path);
  write(temporary.name());
  temporary.commit();
}

void write_text(const std::string& path, const std::string& text) {
  write_atomically(path, [&](const std::string& temporary) {
    std::ofstream file(temporary);
    if (!(file << text).flush()) fail(path, std::strerror(errno));
  });
}

}  // namespace grapes::io
