#include "record/tables/table_dates.hpp"

#include <fmt/core.h>

#include "record/tables/table_numbers.hpp"
#include "support/error.hpp"

namespace gpulife {

void DateReader::learn_from(const std::string& cell) {
  const bool fits_day_first = parse_date(cell, DayOrder::day_first).has_value();
  const bool fits_month_first = parse_date(cell, DayOrder::month_first).has_value();
  day_first_ |= fits_day_first && !fits_month_first;
  month_first_ |= fits_month_first && !fits_day_first;
}

std::optional<double> DateReader::time_in(const std::string& cell) const {
  if (means_nothing(cell)) return std::nullopt;
  auto order = DayOrder::unknown;
  if (day_first_ != month_first_) order = day_first_ ? DayOrder::day_first : DayOrder::month_first;
  if (const auto time = parse_date(cell, order)) return time;
  const auto* cause = parse_date(cell, DayOrder::day_first)
                          ? "is ambiguous: the day or the month could come first"
                          : "is not a date";
  throw InputError(fmt::format("'{}' {}. Write it like 2026-01-31 14:00.", cell, cause));
}

}  // namespace gpulife
