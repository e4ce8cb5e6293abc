#include "io/hdf5_reader.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <limits>

#include "grapes/error.hpp"
#include "io/text.hpp"
#include "io/widen.hpp"

namespace grapes::io {

Hdf5Reader::Hdf5Reader(std::string path) : path_(std::move(path)) {
  start_hdf5();
  require_readable(path_);
  file_ = Handle(H5Fopen(path_.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT));
  if (file_.valid()) return;
  fail(H5Fis_hdf5(path_.c_str()) > 0 ? "is truncated, damaged or still being written"
                                     : "is not an HDF5 or netCDF-4 file");
}

void Hdf5Reader::fail(const std::string& cause) const { throw InputError(fmt::format("{}: {}", path_, cause)); }

bool Hdf5Reader::has(const std::string& name) const {
  return Handle(H5Oopen(file_, name.c_str(), H5P_DEFAULT)).valid();
}

std::vector<std::string> Hdf5Reader::groups() const {
  std::vector<std::string> names;
  const auto note = [](hid_t root, const char* name, const H5L_info_t* /*info*/, void* list) -> herr_t {
    if (Handle(H5Gopen2(root, name, H5P_DEFAULT)).valid())
      static_cast<std::vector<std::string>*>(list)->emplace_back(name);
    return 0;
  };
  if (H5Lvisit(file_, H5_INDEX_NAME, H5_ITER_INC, note, &names) < 0) fail("is damaged: its groups cannot be listed");
  return names;
}

Shape Hdf5Reader::shape(const std::string& name, std::optional<int> rank) const {
  const Handle dataset(H5Dopen2(file_, name.c_str(), H5P_DEFAULT));
  if (!dataset.valid()) fail(fmt::format("has no variable {}", name));
  hsize_t sizes[H5S_MAX_RANK];
  const int dimensions = std::max(H5Sget_simple_extent_dims(Handle(H5Dget_space(dataset)), sizes, nullptr), 0);
  if (rank && dimensions != *rank) fail(fmt::format("{} has {} dimensions but needs {}", name, dimensions, *rank));
  constexpr hsize_t longest = 1 << 22;
  if (std::any_of(sizes, sizes + dimensions, [](hsize_t size) { return size == 0 || size > longest; })) {
    fail(fmt::format("{} is empty, or has a dimension longer than {}", name, longest));
  }
  return {sizes, sizes + dimensions};
}

Array Hdf5Reader::read(const std::string& name, const Shape& expected) const {
  return read_part(name, expected, {}, {});
}

Array Hdf5Reader::read_record(const std::string& name, const Shape& expected, int time,
                              std::optional<Block> part) const {
  return read_part(name, expected, shape(name).size() == expected.size() ? std::nullopt : std::optional(time), part);
}

Array Hdf5Reader::read_part(const std::string& name, const Shape& expected, std::optional<int> record,
                            std::optional<Block> part) const {
  const Shape actual = shape(name);
  Shape whole = expected;
  if (record) whole.insert(whole.begin(), actual.empty() ? 1 : std::max<std::int64_t>(actual.front(), *record + 1));
  if (actual != whole) fail(fmt::format("{} has the shape {} but needs {}", name, actual, whole));

  std::vector<hsize_t> start(whole.size()), sizes(whole.begin(), whole.end());
  if (record) start[0] = *record, sizes[0] = 1;
  if (part) {
    start.rbegin()[0] = part->i, sizes.rbegin()[0] = part->nx;
    start.rbegin()[1] = part->j, sizes.rbegin()[1] = part->ny;
  }
  double count = 1;
  for (const hsize_t size : sizes) count *= static_cast<double>(size);
  if (count > std::numeric_limits<int>::max()) fail(fmt::format("{} has more than 2^31 values", name));
  const auto from_end = [&](std::size_t n) { return n < expected.size() ? static_cast<int>(sizes.rbegin()[n]) : 1; };
  Array array = Array::unset({from_end(0), from_end(1), static_cast<int>(count) / from_end(0) / from_end(1)});

  const Handle dataset(H5Dopen2(file_, name.c_str(), H5P_DEFAULT));
  const Handle chosen(H5Dget_space(dataset));
  H5Sselect_hyperslab(chosen, H5S_SELECT_SET, start.data(), nullptr, sizes.data(), nullptr);
  const Handle memory(H5Screate_simple(static_cast<int>(sizes.size()), sizes.data(), nullptr));
  read_widened(array.values, holds_floats(dataset), [&](auto* stored) {
    const hid_t type = std::is_same_v<decltype(stored), float*> ? H5T_NATIVE_FLOAT : H5T_NATIVE_DOUBLE;
    if (H5Dread(dataset, type, memory, chosen, H5P_DEFAULT, stored) < 0)
      fail(fmt::format("{} is damaged, or does not hold numbers", name));
  });
  return array;
}

Array Hdf5Reader::checked(const std::string& name, Array values, const Range& range, Block part) const {
  if (const auto fault = find_outside(name, values, range, part)) fail(*fault);
  return values;
}

bool Hdf5Reader::has_attribute(const std::string& object, const std::string& name) const {
  return H5Aexists_by_name(file_, object.c_str(), name.c_str(), H5P_DEFAULT) > 0;
}

double Hdf5Reader::number(const std::string& object, const std::string& name, const Range& range) const {
  const Handle attribute(H5Aopen_by_name(file_, object.c_str(), name.c_str(), H5P_DEFAULT, H5P_DEFAULT));
  double value = 0;
  if (!attribute.valid() || H5Sget_simple_extent_npoints(Handle(H5Aget_space(attribute))) != 1 ||
      H5Aread(attribute, H5T_NATIVE_DOUBLE, &value) < 0) {
    fail(fmt::format("{} has no attribute {} that is one number", object, name));
  }
  if (!range.holds(value))
    fail(fmt::format("the attribute {} of {} is {:g} but must {}", name, object, value, range.rule()));
  return value;
}

std::string Hdf5Reader::text(const std::string& object, const std::string& name) const {
  const Handle attribute(H5Aopen_by_name(file_, object.c_str(), name.c_str(), H5P_DEFAULT, H5P_DEFAULT));
  const Handle type(H5Aget_type(attribute));
  std::string value(H5Aget_storage_size(attribute), '\0');
  if (H5Tget_class(type) != H5T_STRING || H5Tis_variable_str(type) != 0 || H5Aread(attribute, type, value.data()) < 0) {
    fail(fmt::format("{} has no attribute {} that is text of fixed length", object, name));
  }
  return value.substr(0, value.find('\0'));
}

}  // namespace grapes::io
