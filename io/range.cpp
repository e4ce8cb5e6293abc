#include "io/range.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace grapes::io {

std::string Range::rule() const {
  if (low == Range().low && high == Range().high) return "be finite";
  return fmt::format("lie between {:g} and {:g}{}{}", low, high, *unit == '\0' ? "" : " ", unit);
}

std::optional<std::string> find_outside(const std::string& name, const Array& values, const Range& range, Block part) {
  const auto bad =
      std::find_if_not(values.values.begin(), values.values.end(), [&](double x) { return range.holds(x); });
  if (bad == values.values.end()) return std::nullopt;
  const std::int64_t n = bad - values.values.begin();
  const Extent e = values.extent;
  return fmt::format("{} is {:g} at (i, j, k) = ({}, {}, {}) but must {}", name, *bad, part.i + n % e.nx,
                     part.j + n / e.nx % e.ny, n / e.columns(), range.rule());
}

}  // namespace grapes::io
