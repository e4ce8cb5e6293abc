// Radiosondes as the University of Wyoming lists them, and the input_sounding of WRF and CM1.
#include <fmt/format.h>

#include "io/readers/readers.hpp"
#include "io/text.hpp"

namespace grapes::io {
namespace {

constexpr Range ground_pressure{3e4, 1.1e5, "Pa"}, vapour_range{0, 0.06, "kg/kg"};

double checked(const Text& text, std::size_t line, const std::string& name, double value, const Range& range) {
  if (!range.holds(value)) text.fail(line, fmt::format("{} is {:g} but must {}", name, value, range.rule()));
  return value;
}

/// How many of the words are numbers.
std::size_t numbers_in(const std::vector<std::string>& words) {
  return std::count_if(words.begin(), words.end(), to_number);
}

/// Mostly numbers, so that a row with a slip in it is an error rather than the end of the table.
bool is_row(const std::vector<std::string>& words) { return words.size() > 1 && 2 * numbers_in(words) > words.size(); }

Sounding finish(const Text& text, const Sounding::Observed& observed) {
  if (observed.theta.values.size() < 2) text.fail("has fewer than two levels with a temperature");
  if (observed.vapour.values.empty()) text.fail("has no humidity");
  return Sounding(observed);
}

/// Tabs stop at every eighth column.
std::string without_tabs(const std::string& line) {
  std::string result;
  for (const char c : line) result.append(c == '\t' ? 8 - result.size() % 8 : 1, c == '\t' ? ' ' : c);
  return result;
}

/// Where each word ends.
std::vector<std::size_t> word_ends(const std::string& line) {
  const std::string text = without_tabs(line);
  std::vector<std::size_t> ends;
  for (std::size_t n = 1; n <= text.size(); ++n) {
    if (text[n - 1] != ' ' && (n == text.size() || text[n] == ' ')) ends.push_back(n);
  }
  return ends;
}

/// A missing value is a blank, so the columns are told by where they end, or by a tab between each two.
class WyomingTable {
 public:
  WyomingTable(const Text& text, std::size_t header)
      : text_(text), names_(split(lower_case(text.lines[header]))), ends_(word_ends(text.lines[header])) {
    for (line_ = header + 1; line_ < text.lines.size() && units_.empty(); ++line_) units_ = split(text.lines[line_]);
    if (units_.size() != names_.size()) text.fail(header, "the next line must give the units of each column");
    --line_;
  }

  /// False after the last row.
  bool next() {
    while (++line_ < text_.lines.size() && !is_header(text_.lines[line_])) {
      const std::vector<std::string> words = split(text_.lines[line_]);
      if (!is_row(words)) continue;
      cells_ = words.size() == names_.size() ? words : cells_with_blanks(words);
      return true;
    }
    return false;
  }

  /// In SI units.
  [[nodiscard]] std::optional<double> value(const std::string& name, Measure measure, const Range& range) const {
    const std::size_t column = std::find(names_.begin(), names_.end(), lower_case(name)) - names_.begin();
    if (column == names_.size() || cells_[column].empty()) return std::nullopt;
    const std::optional<double> number = to_number(cells_[column]);
    if (!number) fail(fmt::format("{} is {}, which is not a number", name, cells_[column]));
    return checked(text_, line_, name, conversion(text_.path, name, units_[column], measure)(number.value_or(0)),
                   range);
  }

  [[noreturn]] void fail(const std::string& cause) const { text_.fail(line_, cause); }

  static bool is_header(const std::string& line) {
    const std::vector<std::string> words = split(lower_case(line));
    return words.size() > 1 && words[0] == "pres" && words[1] == "hght";
  }

 private:
  [[nodiscard]] std::vector<std::string> cells_with_blanks(const std::vector<std::string>& words) const {
    const std::string& line = text_.lines[line_];
    const bool tabbed = std::count(line.begin(), line.end(), '\t') + 1 == std::ssize(names_);
    const std::vector<std::size_t> ends = word_ends(line);
    std::vector<std::string> cells(names_.size());
    std::size_t at = 0;
    for (std::size_t n = 0; n < words.size(); ++n) {
      at = line.find(words[n], at) + words[n].size();
      const std::size_t column = tabbed ? std::count(line.begin(), line.begin() + static_cast<std::ptrdiff_t>(at), '\t')
                                        : std::find(ends_.begin(), ends_.end(), ends[n]) - ends_.begin();
      if (column >= cells.size() || !cells[column].empty())
        fail(fmt::format("some values are missing, and {} does not stand under a heading, so it is not clear which",
                         words[n]));
      cells[column] = words[n];
    }
    return cells;
  }

  const Text& text_;
  std::vector<std::string> names_, units_, cells_;
  std::vector<std::size_t> ends_;
  std::size_t line_;
};

void add_wind(const WyomingTable& row, double z, Sounding::Observed& observed) {
  const Range speeds{0, 200, "m/s"};
  const auto from = row.value("DRCT", Measure::angle, {0, 360, "degrees"}),
             knots = row.value("SKNT", Measure::speed, speeds);
  const auto speed = knots ? knots : row.value("SPED", Measure::speed, speeds);
  if (!from || !speed) return;
  observed.u.add(z, -*speed * std::sin(*from * constants::radians_per_degree));
  observed.v.add(z, -*speed * std::cos(*from * constants::radians_per_degree));
}

}  // namespace

Sounding read_wyoming(const std::string& path, int time) {
  const Text text(path);
  std::vector<std::size_t> headers;
  for (std::size_t line = 0; line < text.lines.size(); ++line) {
    if (WyomingTable::is_header(text.lines[line])) headers.push_back(line);
  }
  require_time(path, time, std::ssize(headers));

  Sounding::Observed observed{};
  double last_pressure = HUGE_VAL, last_height = -HUGE_VAL;
  for (WyomingTable row(text, headers[time]); row.next();) {
    const auto p = row.value("PRES", Measure::pressure, plausible::pressure),
               z = row.value("HGHT", Measure::height, plausible::height);
    const auto t = row.value("TEMP", Measure::temperature, plausible::temperature);
    if (!p || !z || (!t && observed.theta.values.empty())) continue;  // the last is a standard level under the ground
    constexpr double rounding = 30;  // m: the lists do repeat a level, with another height
    if (*p > last_pressure || *z < last_height - rounding) row.fail("PRES must fall and HGHT rise from row to row");
    if (*z <= last_height) continue;
    last_pressure = *p, last_height = *z;
    add_wind(row, *z, observed);
    if (!t) continue;
    if (observed.theta.values.empty()) {
      if (!ground_pressure.holds(*p) || !plausible::terrain.holds(*z))
        row.fail("the first row with a TEMP must be at the ground");
      observed.ground = *z, observed.ground_pressure = *p;
    }
    observed.theta.add(*z, *t / exner_of(*p));
    const auto mixing_ratio = row.value("MIXR", Measure::ratio, vapour_range),
               dew_point = row.value("DWPT", Measure::temperature, {100, 320, "K"});
    if (dew_point && mixing_ratio.value_or(0) < 1e-4) {  // where MIXR's two decimals are too few
      observed.vapour.add(*z, std::min(saturation(*dew_point, *p), vapour_range.high));
    } else if (mixing_ratio) {
      observed.vapour.add(*z, *mixing_ratio);
    }
  }
  Sounding sounding = finish(text, observed);
  if (headers.size() > 1)
    sounding.notes.insert(sounding.notes.begin(), fmt::format("time {} of 0 to {}", time, headers.size() - 1));
  return sounding;
}

Sounding read_input_sounding(const std::string& path, int time) {
  const Text text(path);
  require_time(path, time, 1);
  Sounding::Observed observed{};
  for (std::size_t line = 0; line < text.lines.size(); ++line) {
    const std::vector<std::string> words =
        split(text.lines[line].substr(0, text.lines[line].find_first_of("#!")), " \t,");
    const bool first = observed.theta.values.empty();
    if (first ? words.size() < 3 || !is_row(words) || !to_number(words[0]) : numbers_in(words) == 0)
      continue;  // titles
    if (numbers_in(words) != words.size() || (words.size() != 5 && !(first && words.size() == 3))) {
      text.fail(
          line,
          first ? "needs three numbers: the pressure [hPa], potential temperature [K] and vapour [g/kg] at the ground"
                : "needs five numbers: height [m], potential temperature [K], vapour [g/kg], u and v [m/s]");
    }
    const auto number = [&](int column, const char* name, double factor, const Range& range) {
      return checked(text, line, name, factor * to_number(words[column]).value_or(0), range);
    };
    const double z = first ? 0 : number(0, "the height", 1, {0, plausible::height.high, "m"});
    if (first) observed.ground_pressure = number(0, "the pressure at the ground", 100, ground_pressure);
    if (!observed.u.heights.empty() && z <= observed.u.heights.back()) text.fail(line, "the height does not rise");
    if (first || z > 0) {
      observed.theta.add(z, number(1, "the potential temperature", 1, plausible::theta));
      observed.vapour.add(z, number(2, "the vapour", 1e-3, vapour_range));
    }
    if (!first)
      observed.u.add(z, number(3, "u", 1, plausible::wind)), observed.v.add(z, number(4, "v", 1, plausible::wind));
  }
  return finish(text, observed);
}

}  // namespace grapes::io
