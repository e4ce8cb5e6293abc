#include "bindings/translation.hpp"

#include <fmt/format.h>

#include <cstdio>

namespace grapes::bindings {
namespace {

thread_local char message[1024];  // not a string, so that a lack of memory can be reported

grapes_status report(grapes_status status, const char* text) {
  std::snprintf(message, sizeof(message), "%s", text);
  return status;
}

Precision precision_from(const char* owner, int bytes) {
  if (bytes != GRAPES_SINGLE && bytes != GRAPES_DOUBLE)
    throw InputError(fmt::format("the precision of {} is {}, not GRAPES_SINGLE or GRAPES_DOUBLE", owner, bytes));
  return bytes == GRAPES_SINGLE ? Precision::single : Precision::double_;
}

template <class Real>
grapes_array contiguous(const Real* data, std::ptrdiff_t n0, std::ptrdiff_t n1, std::ptrdiff_t n2) {
  return {data, sizeof(Real), {n0, n1, n2}, {1, n0, n0 * n1}};
}

}  // namespace

grapes_status guard(void (*call)(const void*), const void* context) noexcept {
  try {
    call(context);
    return report(GRAPES_OK, "");
  } catch (const NumericalError& error) {
    return report(GRAPES_NO_ANSWER, error.what());
  } catch (const InputError& error) {
    return report(GRAPES_BAD_INPUT, error.what());
  } catch (const std::bad_alloc&) {
    return report(GRAPES_FAILED, "out of memory");
  } catch (const std::exception& error) {
    return report(GRAPES_FAILED, error.what());
  } catch (...) {
    return report(GRAPES_FAILED, "an unknown exception");
  }
}

void require_pointer(const char* name, const void* pointer) {
  if (pointer == nullptr) throw InputError(fmt::format("{} is null", name));
}

void require_choice(const char* name, int value, int last) {
  if (value < 0 || value > last) throw InputError(fmt::format("{} is {}, not one of its constants", name, value));
}

Patch patch_of(const grapes_patch& p) {
  return {p.nx,
          p.ny,
          p.nz,
          precision_from("the patch", p.precision),
          choice("the patch's order", p.order, Order::ikj),
          choice("the patch's levels", p.levels, Levels::from_top),
          p.halo_x,
          p.halo_y,
          p.halo_z};
}

std::vector<double> vector_of(const char* name, const grapes_array& a) {
  std::vector<double> values;
  if (a.data == nullptr) return values;
  const bool single = precision_from(name, a.precision) == Precision::single;
  for (std::ptrdiff_t n = 0; n < a.size[0]; ++n) {
    const std::ptrdiff_t at = n * a.stride[0];
    values.push_back(single ? static_cast<const float*>(a.data)[at] : static_cast<const double*>(a.data)[at]);
  }
  return values;
}

Lender::Lender(const grapes_patch& patch) : memory_(choice("the patch's memory", patch.memory, Memory::device)) {}

ArrayOut Lender::operator()(const grapes_array& from) const {
  ArrayOut to;
  if (from.data == nullptr) return to;
  to.data = from.data, to.precision = precision_from("an array", from.precision), to.memory = memory_;
  to.size = std::to_array(from.size), to.stride = std::to_array(from.stride);
  return to;
}

}  // namespace grapes::bindings

const char* grapes_message() { return grapes::bindings::message; }

grapes_array grapes_floats(const float* data, int n0, int n1, int n2) {
  return grapes::bindings::contiguous(data, n0, n1, n2);
}

grapes_array grapes_doubles(const double* data, int n0, int n1, int n2) {
  return grapes::bindings::contiguous(data, n0, n1, n2);
}
