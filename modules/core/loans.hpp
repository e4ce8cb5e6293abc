// A caller's arrays as Fields, for one call. Kernels work in an array itself if it is on the device, in their precision
// and contiguous in i, whatever its other strides. Otherwise they get a copy, which is kept for the next call.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/field.hpp"

namespace grapes {

/// Where in its cells an array has its points.
struct Place {
  int x = 0, y = 0, z = 0;  ///< 1 in the direction in which it is on the faces
  int layers = 0;           ///< if it has these in place of the levels
  bool halo = false;        ///< kernels use the points around it, so they get a copy

  static constexpr Place centres() { return {}; }
  static constexpr Place interfaces() { return {.z = 1}; }
  static constexpr Place surface() { return {.layers = 1}; }
};

enum class Need { required, optional };

/// Which of the arrays that kernels could work in get a copy all the same.
enum class Copies {
  none,
  overlapping,  ///< an output that shares memory with an array before it, so that it may overwrite an input
  all,          ///< so that each has the library's own Layout
};

template <class Real>
class Loans {
 public:
  /// `module` starts each message.
  Loans(const char* module, const Patch& patch);

  /// Forgets the last call.
  void begin(Copies copies = Copies::none);

  // These check the array and throw InputError. They copy nothing yet.
  Field<Real> input(const std::string& name, const ArrayIn& array, Place place, Need need = Need::required) {
    return borrow(name, array, place, need, true, false);
  }
  Field<Real> output(const std::string& name, const ArrayOut& array, Place place, Need need = Need::required) {
    return borrow(name, array, place, need, false, true);
  }
  Field<Real> update(const std::string& name, const ArrayOut& array, Place place) {
    return borrow(name, array, place, Need::required, true, true);
  }

  /// Whether any array has to cross to a GPU. Such copies do not wait for its kernels.
  [[nodiscard]] bool cross() const;

  /// Fills the copies of the inputs, for the kernels that are launched next.
  void bring(Rows rows = {});
  /// Writes the copies of the outputs back. The kernels that write those rows must have finished.
  void give_back(Rows rows = {});

 private:
  struct Loan {
    std::string name;
    Strided theirs;
    std::optional<Strided> copy;
    bool crosses, read, written;
  };

  Field<Real> borrow(const std::string& name, const ArrayIn& array, Place place, Need need, bool read, bool written);
  [[nodiscard]] Strided locate(const std::string& name, const ArrayIn& array, Place place) const;
  void move(Rows wanted, bool inward);
  [[noreturn]] void refuse(const std::string& name, const std::string& cause) const;

  const char* module_;
  Patch patch_;
  Extent cells_;
  Copies policy_ = Copies::none;
  std::vector<Loan> loans_;
  std::map<std::string, Field<Real>> copies_;
};

}  // namespace grapes
