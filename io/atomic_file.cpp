#include "io/atomic_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "grapes/error.hpp"

namespace grapes::io {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail(const std::string& path, const std::string& cause) {
  throw InputError(fmt::format("{}: cannot be written: {}", path, cause));
}

}  // namespace

PendingFile::PendingFile(const std::string& path) : shown_(path) {
  std::error_code error;
  target_ = fs::weakly_canonical(path, error);  // so that a link is written through, not replaced
  if (error) fail(path, error.message());
  if (fs::exists(target_) && !fs::is_regular_file(target_)) fail(path, "it is not a regular file");
  if (fs::exists(target_) && access(target_.c_str(), W_OK) != 0) fail(path, std::strerror(errno));
  // A run that was killed may have left its records under the first name: in a container it had this process's number.
  for (int number = getpid(); descriptor_ < 0; ++number) {
    name_ = fmt::format("{}.{}.partial", target_, number);
    descriptor_ = open(name_.c_str(), O_WRONLY | O_CREAT | O_EXCL, 0666);
    if (descriptor_ < 0 && errno != EEXIST) fail(path, std::strerror(errno));
  }
}

PendingFile::~PendingFile() {
  close(descriptor_);
  if (!kept_) unlink(name_.c_str());
}

void PendingFile::require_room(double bytes) const {
  const off_t end = lseek(descriptor_, 0, SEEK_END);
  const int cause = fallocate(descriptor_, 0, end, static_cast<off_t>(bytes)) == 0 ? 0 : errno;
  if (ftruncate(descriptor_, end) != 0) fail(shown_, std::strerror(errno));
  if (cause == ENOSPC || cause == EDQUOT || cause == EFBIG) fail(shown_, std::strerror(cause));
}

void PendingFile::commit() const {
  if (fsync(descriptor_) != 0 || rename(name_.c_str(), target_.c_str()) != 0) fail(shown_, std::strerror(errno));
}

void require_writable(const std::string& path) { const PendingFile trial(path); }

void write_atomically(const std::string& path, const std::function<void(const std::string&)>& write) {
  const PendingFile file(path);
  write(file.name());
  file.commit();
}

void write_text(const std::string& path, const std::string& text) {
  write_atomically(path, [&](const std::string& temporary) {
    std::ofstream file(temporary);
    if (!(file << text).flush()) fail(path, std::strerror(errno));
  });
}

}  // namespace grapes::io
