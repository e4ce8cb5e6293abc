#include "perf/document.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <string_view>

#include "perf/table.hpp"

namespace grapes::perf {
namespace {

bool is_known(double figure) { return std::isfinite(figure); }

std::string show(double figure, Unit unit) {
  if (!is_known(figure)) return "-";
  if (unit == Unit::seconds) return format_seconds(figure);
  if (unit == Unit::rate) return format_rate(figure);
  if (unit == Unit::share) return fmt::format("{:.0f} %", 100 * figure);
  return unit == Unit::factor ? fmt::format("{:.2f}x", figure) : fmt::format("{:.0f}", figure);
}

/// Quoted, and kept from being read as a formula by a spreadsheet.
std::string csv_text(const std::string& text) {
  const std::size_t first = text.find_first_not_of(' ');
  std::string cell =
      first != std::string::npos && std::string_view("=+-@").find(text[first]) != std::string_view::npos ? "\"'" : "\"";
  for (const char c : printable(text)) cell.append(c == '"' ? 2 : 1, c);
  return cell + '"';
}

std::string markdown_text(const std::string& text) {
  std::string escaped;
  for (const char c : printable(text)) {
    if (std::string_view("\\`*_[]<>|&#~$").find(c) != std::string_view::npos) escaped += '\\';
    escaped += c;
  }
  return escaped;
}

std::string markdown_table(const std::vector<Row>& rows, std::size_t text_columns) {
  std::string table;
  for (const Row& row : rows) {
    for (const std::string& cell : row) table += fmt::format("| {} ", markdown_text(cell));
    table += "|\n";
    if (&row != &rows.front()) continue;
    for (std::size_t n = 0; n < row.size(); ++n) table += n < text_columns ? "|---" : "|--:";
    table += "|\n";
  }
  return table;
}

}  // namespace

std::string Document::csv() const {
  std::string text = "work";
  for (const std::string& name : names_) text += fmt::format(",{}", name);
  for (const auto& [name, unit] : figures_) text += fmt::format(",{}{}", name, unit == Unit::seconds ? " (s)" : "");
  for (const auto& [heading, lines] : sections_) {
    for (const Line& line : lines) {
      text += fmt::format("\n{}", csv_text(heading));
      for (const std::string& name : line.names) text += fmt::format(",{}", csv_text(name));
      for (const double figure : line.figures) text += is_known(figure) ? fmt::format(",{:.6g}", figure) : ",";
    }
  }
  return text + '\n';
}

std::vector<Row> Document::cells(const Section& section) const {
  std::vector<Row> rows{names_};
  for (const Line& line : section.lines) rows.push_back(line.names);
  for (std::size_t n = 0; n < figures_.size(); ++n) {
    if (std::none_of(section.lines.begin(), section.lines.end(),
                     [&](const Line& line) { return is_known(line.figures[n]); }))
      continue;
    rows.front().push_back(figures_[n].name);
    for (std::size_t m = 0; m < section.lines.size(); ++m)
      rows[m + 1].push_back(show(section.lines[m].figures[n], figures_[n].unit));
  }
  return rows;
}

std::string Document::render(Format format, const std::vector<std::string>& preface) const {
  if (format == Format::csv) return csv();
  const bool plain = format == Format::text;
  std::string text;
  for (const std::string& line : preface) text += plain ? printable(line) + '\n' : markdown_text(line) + "\n\n";
  for (const Section& section : sections_) {
    text += plain ? fmt::format("\n{}\n{}", printable(section.heading), format_table(cells(section), names_.size()))
                  : fmt::format("### {}\n\n{}\n", markdown_text(section.heading),
                                markdown_table(cells(section), names_.size()));
  }
  return text;
}

}  // namespace grapes::perf
