#include "perf/table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

namespace grapes::perf {
namespace {

std::string three_figures(double value) {
  return fmt::format("{:.{}f}", value, value >= 99.95 ? 0 : (value >= 9.995 ? 1 : 2));
}

}  // namespace

std::string format_table(const std::vector<Row>& rows, std::size_t text_columns) {
  std::vector<std::size_t> widths(rows.front().size());
  for (const Row& row : rows) {
    for (std::size_t n = 0; n < row.size(); ++n) widths[n] = std::max(widths[n], row[n].size());
  }
  std::string table;
  for (const Row& row : rows) {
    for (std::size_t n = 0; n < row.size(); ++n) {
      const std::string cell = printable(row[n]), padding(widths[n] - cell.size(), ' ');
      table += n < text_columns ? cell + padding : padding + cell;
      table += "  ";
    }
    table.erase(table.find_last_not_of(' ') + 1);
    table += '\n';
  }
  return table;
}

std::string format_seconds(double seconds) {
  if (seconds >= 1) return three_figures(seconds) + " s";
  return seconds >= 1e-3 ? three_figures(seconds * 1e3) + " ms" : three_figures(seconds * 1e6) + " us";
}

std::string format_rate(double per_second) {
  if (per_second >= 1e9) return three_figures(per_second / 1e9) + " G";
  return per_second >= 1e6 ? three_figures(per_second / 1e6) + " M" : three_figures(per_second / 1e3) + " k";
}

std::string format_grid(Extent grid) { return fmt::format("{}x{}x{}", grid.nx, grid.ny, grid.nz); }

std::string printable(std::string text) {
  std::replace_if(
      text.begin(), text.end(), [](unsigned char c) { return std::iscntrl(c) != 0; }, '?');
  return text;
}

}  // namespace grapes::perf
