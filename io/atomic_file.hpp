// Files that appear whole or not at all.
#pragma once

#include <functional>
#include <string>

namespace grapes::io {

/// Throws InputError unless `path` could be written now. Lets a command refuse before it does any work.
void require_writable(const std::string& path);

/// Has `write` fill a temporary file beside `path`, and renames that once it is on the disk. If anything fails, an
/// older file at `path` is left as it was.
void write_atomically(const std::string& path, const std::function<void(const std::string& temporary)>& write);

void write_text(const std::string& path, const std::string& text);

}  // namespace grapes::io
