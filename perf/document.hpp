// Tables of names and figures under headings, for a terminal, a Markdown page or a spreadsheet.
#pragma once

#include <string>
#include <vector>

namespace grapes::perf {

enum class Format { text, markdown, csv };
enum class Unit { count, seconds, rate, share, factor };

class Document {
 public:
  struct Figure {
    std::string name;
    Unit unit;
  };

  Document(std::vector<std::string> names, std::vector<Figure> figures)
      : names_(std::move(names)), figures_(std::move(figures)) {}

  void begin_section(std::string heading) { sections_.push_back({std::move(heading)}); }
  /// A figure that is not finite is shown as missing.
  void add(std::vector<std::string> names, std::vector<double> figures) {
    sections_.back().lines.push_back({std::move(names), std::move(figures)});
  }
  [[nodiscard]] bool empty() const { return sections_.empty(); }

  /// CSV is one table of plain numbers, with the heading as a column, and without the `preface`. The other formats
  /// leave out a figure that no line has.
  [[nodiscard]] std::string render(Format format, const std::vector<std::string>& preface) const;

 private:
  struct Line {
    std::vector<std::string> names;
    std::vector<double> figures;
  };
  struct Section {
    std::string heading;
    std::vector<Line> lines;
  };

  [[nodiscard]] std::string csv() const;
  [[nodiscard]] std::vector<std::vector<std::string>> cells(const Section& section) const;

  std::vector<std::string> names_;
  std::vector<Figure> figures_;
  std::vector<Section> sections_;
};

}  // namespace grapes::perf
