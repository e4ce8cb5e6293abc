#include "io/hdf5_writer.hpp"

#include <fmt/format.h>
#include <hdf5_hl.h>

#include <cerrno>
#include <cstring>

#include "core/error.hpp"

namespace grapes::io {
namespace {

/// netCDF lists things in the order of their creation, and edits only files that record it.
Handle ordered(hid_t property_class) {
  Handle list(H5Pcreate(property_class));
  H5Pset_link_creation_order(list, H5P_CRT_ORDER_TRACKED | H5P_CRT_ORDER_INDEXED);
  H5Pset_attr_creation_order(list, H5P_CRT_ORDER_TRACKED | H5P_CRT_ORDER_INDEXED);
  return list;
}

}  // namespace

Hdf5Writer::Hdf5Writer(const std::string& path, std::string shown) : shown_(std::move(shown)) {
  start_hdf5();
  file_ = Handle(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, ordered(H5P_FILE_CREATE), H5P_DEFAULT));
  require(file_.valid(), "the header");
}

void Hdf5Writer::require(bool succeeded, const std::string& what) const {
  if (!succeeded) throw InputError(fmt::format("{}: cannot write {}: {}", shown_, what, std::strerror(errno)));
}

void Hdf5Writer::group(const std::string& name) {
  require(Handle(H5Gcreate2(file_, name.c_str(), H5P_DEFAULT, ordered(H5P_GROUP_CREATE), H5P_DEFAULT)).valid(), name);
}

void Hdf5Writer::attribute(const std::string& object, const std::string& name, hid_t type, const void* value) {
  const Handle attribute(H5Acreate2(Handle(H5Oopen(file_, object.c_str(), H5P_DEFAULT)), name.c_str(), type,
                                    Handle(H5Screate(H5S_SCALAR)), H5P_DEFAULT, H5P_DEFAULT));
  require(H5Awrite(attribute, type, value) >= 0, name);
}

void Hdf5Writer::describe(const std::string& object, const Attributes& attributes) {
  for (const auto& [name, text] : attributes) {
    const Handle type(H5Tcopy(H5T_C_S1));
    H5Tset_size(type, text.size() + 1);
    attribute(object, name, type, text.c_str());
  }
}

void Hdf5Writer::number(const std::string& object, const std::string& name, double value) {
  attribute(object, name, H5T_NATIVE_DOUBLE, &value);
}

Handle Hdf5Writer::dataset(const std::string& name, const std::vector<hsize_t>& sizes,
                           const std::vector<double>& values, Precision stored) {
  const Handle space(H5Screate_simple(static_cast<int>(sizes.size()), sizes.data(), nullptr));
  if (H5Sget_simple_extent_npoints(space) != std::ssize(values))
    throw std::logic_error(name + " does not fit its dimensions");
  const hid_t type = by_precision(stored, H5T_IEEE_F32LE, H5T_IEEE_F64LE);
  Handle dataset(H5Dcreate2(file_, name.c_str(), type, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
  require(
      H5Dwrite(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()) >= 0 && H5Dflush(dataset) >= 0,
      name);
  return dataset;
}

void Hdf5Writer::dimension(const std::string& name, const std::vector<double>& values, const Attributes& attributes) {
  Handle coordinate = dataset(name, {values.size()}, values, Precision::double_);
  require(H5DSset_scale(coordinate, name.substr(name.rfind('/') + 1).c_str()) >= 0, name);
  describe(name, attributes);
  dimensions_[name] = std::move(coordinate);
}

void Hdf5Writer::variable(const std::string& name, const std::vector<std::string>& dimensions,
                          const std::vector<double>& values, Precision stored, const Attributes& attributes) {
  std::vector<hsize_t> sizes;
  sizes.reserve(dimensions.size());
  for (const std::string& dimension : dimensions)
    sizes.push_back(H5Sget_simple_extent_npoints(Handle(H5Dget_space(dimensions_.at(dimension)))));
  const Handle data = dataset(name, sizes, values, stored);
  for (unsigned n = 0; n < dimensions.size(); ++n)
    require(H5DSattach_scale(data, dimensions_.at(dimensions[n]), n) >= 0, name);
  describe(name, attributes);
}

void Hdf5Writer::close() {
  dimensions_.clear();
  require(H5Fclose(file_.release()) >= 0, "the end of the file");
}

}  // namespace grapes::io
