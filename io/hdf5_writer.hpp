// Writes HDF5 in the form that netCDF-4 tools read: named dimensions, and text attributes of fixed length.
#pragma once

#include <map>
#include <span>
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

  /// A dimension and its coordinate. One with no values is unlimited, and grows by `extend`.
  void dimension(const std::string& name, const std::vector<double>& values, const Attributes& attributes);
  void extend(const std::string& dimension, double value);

  /// Creates the variable, or writes it again. If its first dimension is unlimited, `values` are its last record.
  /// They may be only some of the levels, which are the first dimension of a record, from `first_level` on.
  void variable(const std::string& name, const std::vector<std::string>& dimensions, std::span<const double> values,
                Precision stored, const Attributes& attributes, int first_level = 0);

  /// Makes the file readable as it stands.
  void flush();

  /// The file is complete only if this returns.
  void close();

 private:
  Handle create(const std::string& name, std::vector<hsize_t> sizes, bool unlimited, Precision stored);
  /// `records` is the length that the unlimited dimension is to have, or 0.
  void fill(const std::string& name, hid_t dataset, hsize_t records, std::span<const double> values,
            int first_level = 0);
  void attribute(const std::string& object, const std::string& name, hid_t type, const void* value);
  void require(bool succeeded, const std::string& what) const;

  std::string shown_;
  Handle file_;
  Floats rounded_;
  struct Dimension {
    Handle coordinate;
    hsize_t size;
    bool unlimited;
  };
  std::map<std::string, Dimension> dimensions_;
};

}  // namespace grapes::io
