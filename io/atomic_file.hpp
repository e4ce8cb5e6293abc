// Files that appear whole or not at all.
#pragma once

#include <functional>
#include <string>

namespace grapes::io {

/// An empty file beside `path`, which is removed again unless it is committed or kept.
class PendingFile {
 public:
  explicit PendingFile(const std::string& path);
  PendingFile(const PendingFile&) = delete;
  PendingFile& operator=(const PendingFile&) = delete;
  ~PendingFile();

  [[nodiscard]] const std::string& name() const { return name_; }

  /// Throws InputError if the disk says that the file cannot grow by `bytes`.
  void require_room(double bytes) const;

  /// From now on it holds something that a failure must not lose.
  void keep() { kept_ = true; }

  /// Renames it to `path`, once it is on the disk.
  void commit() const;

 private:
  std::string shown_, target_, name_;
  int descriptor_ = -1;
  bool kept_ = false;
};

/// Throws InputError unless `path` could be written now. Lets a command refuse before it does any work.
void require_writable(const std::string& path);

/// Has `write` fill a temporary file beside `path`, and renames that once it is on the disk. If anything fails, an
/// older file at `path` is left as it was.
void write_atomically(const std::string& path, const std::function<void(const std::string& temporary)>& write);

void write_text(const std::string& path, const std::string& text);

}  // namespace grapes::io
