// Text tables, and the ways in which their cells show quantities.
#pragma once

#include <string>
#include <vector>

#include "core/array.hpp"

namespace grapes::perf {

using Row = std::vector<std::string>;

/// The first row is the header. The first `text_columns` are aligned left and the others right.
std::string format_table(const std::vector<Row>& rows, std::size_t text_columns);

/// Three figures, in s, ms or us.
std::string format_seconds(double seconds);
/// Three figures, with k, M or G.
std::string format_rate(double per_second);
std::string format_grid(Extent grid);

/// `text` without control characters, so that a name from a file cannot break a line or steer a terminal.
std::string printable(std::string text);

}  // namespace grapes::perf
