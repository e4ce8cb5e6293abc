#include "io/hdf5_writer.hpp"

#include <fmt/format.h>
#include <hdf5_hl.h>

#include <cerrno>
#include <cstring>

#include "grapes/error.hpp"

namespace grapes::io {
namespace {

/// netCDF lists things in the order of their creation, and edits only files that record it.
Handle ordered(hid_t property_class) {
  Handle list(H5Pcreate(property_class));
  if (property_class != H5P_DATASET_CREATE)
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
  const Handle owner(H5Oopen(file_, object.c_str(), H5P_DEFAULT));
  const Handle attribute(
      H5Aexists(owner, name.c_str()) > 0
          ? H5Aopen(owner, name.c_str(), H5P_DEFAULT)
          : H5Acreate2(owner, name.c_str(), type, Handle(H5Screate(H5S_SCALAR)), H5P_DEFAULT, H5P_DEFAULT));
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

Handle Hdf5Writer::create(const std::string& name, std::vector<hsize_t> sizes, bool unlimited, Precision stored) {
  const int rank = static_cast<int>(sizes.size());
  std::vector<hsize_t> limits = sizes;
  const Handle properties = ordered(H5P_DATASET_CREATE);
  if (unlimited) {
    std::vector<hsize_t> chunk = sizes;  // a record, or one level of a large one
    sizes[0] = 0, limits[0] = H5S_UNLIMITED, chunk[0] = 1;
    if (rank == 4 && sizes[2] * sizes[3] > 4096) chunk[1] = 1;
    H5Pset_chunk(properties, rank, chunk.data());
    H5Pset_fill_time(properties, H5D_FILL_TIME_NEVER);
  }
  const hid_t type = by_precision(stored, H5T_IEEE_F32LE, H5T_IEEE_F64LE);
  Handle dataset(H5Dcreate2(file_, name.c_str(), type, Handle(H5Screate_simple(rank, sizes.data(), limits.data())),
                            H5P_DEFAULT, properties, H5P_DEFAULT));
  require(dataset.valid(), name);
  return dataset;
}

void Hdf5Writer::fill(const std::string& name, hid_t dataset, hsize_t records, std::span<const double> values,
                      int first_level) {
  hsize_t start[H5S_MAX_RANK] = {}, sizes[H5S_MAX_RANK];
  const int rank = H5Sget_simple_extent_dims(Handle(H5Dget_space(dataset)), sizes, nullptr);
  if (records > 0) {
    sizes[0] = records;
    require(H5Dset_extent(dataset, sizes) >= 0, name);
    start[0] = records - 1, sizes[0] = 1;
  }
  if (const int level = records > 0 ? 1 : 0; rank - level == 3)
    start[level] = first_level, sizes[level] = values.size() / (sizes[level + 1] * sizes[level + 2]);
  const Handle part(H5Dget_space(dataset)), memory(H5Screate_simple(rank, sizes, nullptr));
  H5Sselect_hyperslab(part, H5S_SELECT_SET, start, nullptr, sizes, nullptr);
  if (H5Sget_simple_extent_npoints(memory) != std::ssize(values))
    throw std::logic_error(name + " does not fit its dimensions");
  const auto write = [&](hid_t type, const void* data) {
    require(H5Dwrite(dataset, type, memory, part, H5P_DEFAULT, data) >= 0 && H5Dflush(dataset) >= 0, name);
  };
  if (!holds_floats(dataset)) return write(H5T_NATIVE_DOUBLE, values.data());
  rounded_.resize(std::max(rounded_.size(), values.size()));
  for_each_host_run(values.size(), [&](std::size_t first, std::size_t last) {
    std::copy(values.data() + first, values.data() + last, &rounded_[first]);
  });
  write(H5T_NATIVE_FLOAT, rounded_.data());
}

void Hdf5Writer::dimension(const std::string& name, const std::vector<double>& values, const Attributes& attributes) {
  Handle coordinate = create(name, {values.size()}, values.empty(), Precision::double_);
  if (!values.empty()) fill(name, coordinate, 0, values);
  require(H5DSset_scale(coordinate, name.substr(name.rfind('/') + 1).c_str()) >= 0, name);
  describe(name, attributes);
  dimensions_[name] = {std::move(coordinate), values.size(), values.empty()};
}

void Hdf5Writer::extend(const std::string& dimension, double value) {
  Dimension& grown = dimensions_.at(dimension);
  fill(dimension, grown.coordinate, ++grown.size, {&value, 1});
}

void Hdf5Writer::variable(const std::string& name, const std::vector<std::string>& dimensions,
                          std::span<const double> values, Precision stored, const Attributes& attributes,
                          int first_level) {
  const Dimension& first = dimensions_.at(dimensions.front());
  Handle data;
  if (H5Lexists(file_, name.c_str(), H5P_DEFAULT) > 0) {
    data = Handle(H5Dopen2(file_, name.c_str(), H5P_DEFAULT));
  } else {
    std::vector<hsize_t> sizes;
    sizes.reserve(dimensions.size());
    for (const std::string& dimension : dimensions) sizes.push_back(dimensions_.at(dimension).size);
    data = create(name, sizes, first.unlimited, stored);
    for (unsigned n = 0; n < dimensions.size(); ++n)
      require(H5DSattach_scale(data, dimensions_.at(dimensions[n]).coordinate, n) >= 0, name);
    describe(name, attributes);
  }
  fill(name, data, first.unlimited ? first.size : 0, values, first_level);
}

void Hdf5Writer::flush() { require(H5Fflush(file_, H5F_SCOPE_LOCAL) >= 0, "the index"); }

void Hdf5Writer::close() {
  dimensions_.clear();
  require(H5Fclose(file_.release()) >= 0, "the end of the file");
}

}  // namespace grapes::io
