// From C's arguments to C++'s, and from exceptions back to a status.
#pragma once

#include <vector>

#include "grapes.h"
#include "grapes/arrays.hpp"

namespace grapes::bindings {

/// Runs `call`, and sets this thread's message.
grapes_status guard(void (*call)(const void*), const void* context) noexcept;

template <class Call>
grapes_status guard(const Call& call) noexcept {
  return guard([](const void* context) { (*static_cast<const Call*>(context))(); }, &call);
}

// The rest throws InputError.
void require_pointer(const char* name, const void* pointer);
void require_choice(const char* name, int value, int last);

template <class T>
T& given(const char* name, T* pointer) {
  require_pointer(name, pointer);
  return *pointer;
}

/// C's constants have the values of the enumerators.
template <class Enum>
Enum choice(const char* name, int value, Enum last) {
  require_choice(name, value, static_cast<int>(last));
  return static_cast<Enum>(value);
}

Patch patch_of(const grapes_patch& patch);
std::vector<double> vector_of(const char* name, const grapes_array& array);

/// Turns the arrays of one patch into C++'s.
class Lender {
 public:
  explicit Lender(const grapes_patch& patch);
  ArrayOut operator()(const grapes_array& from) const;

 private:
  Memory memory_;
};

/// What a C handle points to.
template <class Module>
struct Held {
  Lender lend;
  Module module;
};

/// Sets `*handle` to a new `make(patch, lender)`, or to null.
template <class Handle, class Make>
grapes_status create(Handle** handle, const grapes_patch* patch, const Make& make) noexcept {
  return guard([&] {
    given("the place for the handle", handle) = nullptr;
    const Lender lend(given("the patch", patch));
    *handle = new Handle{{lend, make(patch_of(*patch), lend)}};  // NOLINT(*-at-new): guard catches it
  });
}

}  // namespace grapes::bindings
