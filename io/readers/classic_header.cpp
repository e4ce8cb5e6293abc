#include "io/readers/classic_header.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <vector>

#include "grapes/error.hpp"

namespace grapes::io {
namespace {

/// Follows the grammar of the format's specification. Sizes are doubles, so that no claim can overflow.
class Header {
 public:
  explicit Header(const std::string& path)
      : path_(path), file_(path, std::ios::binary), size_(static_cast<double>(std::filesystem::file_size(path))) {}

  void check() {
    std::string magic(3, '\0');
    if (!file_.read(magic.data(), 3) || magic != "CDF") return;
    const double version = number(1);
    count_bytes_ = version == 5 ? 8 : 4;
    const double stated = count(),
                 records = stated == std::ldexp(1, 8 * count_bytes_) - 1 ? 0 : stated;  // all ones: not stated
    std::vector<double> dimensions;
    list([&] { dimensions.push_back(count()); });
    attributes();

    std::vector<double> record_parts;
    double first_record_end = 0;
    list([&] {
      double bytes = 1;
      bool by_record = false;
      for (std::size_t rank = within(count()); rank > 0; --rank) {
        const double id = count();
        if (id >= static_cast<double>(dimensions.size())) fail();
        const double length = dimensions[static_cast<std::size_t>(id)];
        by_record = by_record || length == 0, bytes *= std::max(length, 1.0);
      }
      attributes();
      bytes *= type_size();
      count();
      const double end = number(version == 1 ? 4 : 8) + bytes;
      if (!by_record) return require(end);
      record_parts.push_back(bytes);
      first_record_end = std::max(first_record_end, end);
    });
    double record = 0;
    for (const double part : record_parts) record += record_parts.size() > 1 ? padded(part) : part;
    if (records > 0) require(first_record_end + (records - 1) * record);
  }

 private:
  static double padded(double bytes) { return 4 * std::ceil(bytes / 4); }

  double number(int bytes) {
    double value = 0;
    for (int n = 0; n < bytes; ++n) value = 256 * value + file_.get();
    if (!file_) fail();
    return value;
  }
  double count() { return number(count_bytes_); }

  [[nodiscard]] std::size_t within(double claim) const {
    if (claim > size_) fail();
    return static_cast<std::size_t>(claim);
  }
  void skip(double bytes) { file_.ignore(static_cast<std::streamsize>(within(padded(bytes)))); }

  double type_size() {
    constexpr std::array sizes{1, 1, 2, 4, 4, 8, 1, 2, 4, 8, 8};
    const double type = number(4);
    if (type < 1 || type > sizes.size()) fail();
    return sizes[static_cast<std::size_t>(type) - 1];
  }

  /// A tag, a count, and that many items, each of which begins with its name.
  template <class Rest>
  void list(const Rest& rest) {
    constexpr double longest_name = 256;
    number(4);
    for (std::size_t items = within(count()); items > 0; --items) {
      const double name = count();
      if (name < 1 || name > longest_name) fail();
      skip(name);
      rest();
    }
  }

  void attributes() {
    list([&] {
      const double each = type_size();
      skip(each * count());
    });
  }

  void require(double end) const {
    if (end > size_)
      throw InputError(
          fmt::format("{}: is truncated: it has {:.0f} bytes, but its header claims {:.0f}", path_, size_, end));
  }
  [[noreturn]] void fail() const { throw InputError(path_ + ": its header is truncated or damaged"); }

  std::string path_;
  std::ifstream file_;
  double size_;
  int count_bytes_ = 4;
};

}  // namespace

void require_whole_if_classic(const std::string& path) { Header(path).check(); }

}  // namespace grapes::io
