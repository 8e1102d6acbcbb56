#include "record/tables/table_numbers.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "support/error.hpp"
#include "support/text.hpp"
#include "support/units.hpp"

namespace gpulife {
namespace {

struct TimeText {
  std::string digits;
  std::string unit;
};

TimeText split_time(std::string cell) {
  cell =
      replace_all(replace_all(cell.substr(0, cell.find("\u00b1")), "\u2212", "-"), "\u2019", "'");
  const auto unit_start = cell.find_last_of("0123456789") + 1;
  TimeText time{trim(cell.substr(0, unit_start)), trim(cell.substr(unit_start))};
  if (time.digits.starts_with('+') || time.digits.starts_with('\'')) time.digits.erase(0, 1);
  // Blanks and apostrophes can only group thousands.
  for (auto at = time.digits.find_first_of(" '"); at != std::string::npos;
       at = time.digits.find_first_of(" '", at + 1)) {
    const auto group_end =
        std::min(time.digits.find_first_not_of("0123456789", at + 1), time.digits.size());
    if (group_end == at + 4) time.digits.erase(at, 1);
  }
  return time;
}

// Whether the marks could all be grouping thousands, as in 1,234 or 12.345.678.
bool could_be_grouped(const std::string& digits, char mark) {
  const auto groups = split(digits, mark);
  const auto is_triple = [](const std::string& group) {
    return group.size() == 3 && parse_integer(group);
  };
  return groups.size() > 1 && groups[0].size() <= 3 && parse_integer(groups[0]).value_or(0) != 0 &&
         !groups[0].starts_with('0') && std::all_of(groups.begin() + 1, groups.end(), is_triple);
}

// The decimal mark that the number has or implies; nothing if it has none, or is ambiguous.
std::optional<char> evident_mark(const std::string& digits) {
  const auto last = digits.find_last_of(".,");
  if (last == std::string::npos) return std::nullopt;
  const char mark = digits[last];
  if (!could_be_grouped(digits, mark)) return mark;
  if (digits.find(mark) != last) return mark == '.' ? ',' : '.';
  return std::nullopt;
}

}  // namespace

bool means_nothing(const std::string& cell) {
  return contains(
      Strings{"", "-", "--", "\u2013", "\u2014", "n/a", "na", "n.a.", "#n/a", "?", "none", "null"},
      lower(cell));
}

void TimeReader::learn_from(const std::string& cell) {
  const auto mark = evident_mark(split_time(cell).digits);
  decimal_points_ |= mark == '.';
  decimal_commas_ |= mark == ',';
}

std::string TimeReader::plain_number(const std::string& digits) const {
  const auto last = digits.find_last_of(".,");
  if (last == std::string::npos) return digits;
  auto mark = evident_mark(digits);
  if (!mark && decimal_points_ != decimal_commas_) mark = decimal_points_ ? '.' : ',';
  // With nothing else to go by, semicolons mean decimal commas, and the rest decimal points.
  if (!mark && !decimal_points_ && (digits[last] == ',') == (separator_ == ';'))
    mark = digits[last];
  if (!mark) {
    throw InputError(fmt::format(
        "'{}' is ambiguous: its '{}' could mark decimals or thousands. Write it as {} or as {}0.",
        digits, digits[last], replace_all(digits, digits.substr(last, 1), ""), digits));
  }
  const char grouping = *mark == '.' ? ',' : '.';
  const auto whole = digits.substr(0, digits.find(*mark));
  if (contains(whole, {&grouping, 1}) && !could_be_grouped(whole, grouping)) return {};
  return replace_all(whole, {&grouping, 1}, "") +
         (whole == digits ? "" : "." + digits.substr(whole.size() + 1));
}

std::optional<double> TimeReader::seconds_in(const std::string& cell,
                                             std::optional<double> column_unit) const {
  if (means_nothing(cell)) return std::nullopt;
  const auto time = split_time(cell);
  const auto number = parse_number(plain_number(time.digits));
  const bool is_cut = lower(time.unit) == "m";  // More likely a cut "ms" than minutes.
  std::optional<double> unit;
  if (!is_cut) unit = time.unit.empty() ? column_unit : seconds_per_unit(time.unit);
  if (!number || (!unit && !time.unit.empty()) || *number * unit.value_or(1) > 1e12) {
    throw InputError(fmt::format(
        "'{}' is not a finite time. Write it like 3.8 s or 166 us, or leave the cell empty.",
        cell));
  }
  if (*number < 0) throw InputError(fmt::format("'{}' is a negative time. Correct it.", cell));
  if (!unit && *number != 0) {
    throw InputError(
        fmt::format("'{}' has no unit, so it is ambiguous. Add s, ms or us to it, or to the "
                    "heading, as in 'Setup (ms)'.",
                    cell));
  }
  return std::abs(*number) * unit.value_or(1);
}

}  // namespace gpulife
