// netCDF-C trusts a classic file's header: it allocates whatever that claims, and reads zeros beyond the file's end.
#pragma once

#include <string>

namespace grapes::io {

/// Throws InputError if `path` is classic netCDF, and its header or its data reach beyond its end.
void require_whole_if_classic(const std::string& path);

}  // namespace grapes::io
