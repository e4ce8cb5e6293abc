// Writes HDF5 in the form that netCDF-4 tools read: named dimensions, and text attributes of fixed length.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/precision.hpp"
#include "io/hdf5_handle.hpp"

namespace grapes::io {

using Attributes = std::map<std::string, std::string>;

/// Every failure is an InputError that names the file as `shown`.
class Hdf5Writer {
 public:
  Hdf5Writer(const std::string& path, std::string shown);

  void group(const std::string& name);
  void describe(const std::string& object, const Attributes& attributes);
  void number(const std::string& object, const std::string& name, double value);

  /// A dimension and its coordinate.
  void dimension(const std::string& name, const std::vector<double>& values, const Attributes& attributes);
  void variable(const std::string& name, const std::vector<std::string>& dimensions, const std::vector<double>& values,
                Precision stored, const Attributes& attributes);

  /// The file is complete only if this returns.
  void close();

 private:
  Handle dataset(const std::string& name, const std::vector<hsize_t>& sizes, const std::vector<double>& values,
                 Precision stored);
  void attribute(const std::string& object, const std::string& name, hid_t type, const void* value);
  void require(bool succeeded, const std::string& what) const;

  std::string shown_;
  Handle file_;
  std::map<std::string, Handle> dimensions_;
};

}  // namespace grapes::io
