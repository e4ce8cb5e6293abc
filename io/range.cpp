#include "io/range.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <mutex>

namespace grapes::io {

std::string Range::rule() const {
  if (low == Range().low && high == Range().high) return "be finite";
  return fmt::format("lie between {:g} and {:g}{}{}", low, high, *unit == '\0' ? "" : " ", unit);
}

std::optional<std::string> find_outside(const std::string& name, const Array& values, const Range& range, Block part) {
  std::mutex mutex;
  const double *const begin = values.values.data(), *const end = begin + values.values.size(), *bad = end;
  for_each_host_run(values.values.size(), [&](std::size_t first, std::size_t last) {
    if (range.holds({begin + first, begin + last})) return;
    const double* found = std::find_if_not(begin + first, begin + last, [&](double x) { return range.holds(x); });
    const std::lock_guard lock(mutex);
    bad = std::min(bad, found);
  });
  if (bad == end) return std::nullopt;
  const std::int64_t n = bad - begin;
  const Extent e = values.extent;
  return fmt::format("{} is {:g} at (i, j, k) = ({}, {}, {}) but must {}", name, *bad, part.i + n % e.nx,
                     part.j + n / e.nx % e.ny, n / e.columns(), range.rule());
}

}  // namespace grapes::io
