#pragma once

#include <algorithm>
#include <cmath>
#include <utility>

#include "record/record.hpp"
#include "support/clock.hpp"
#include "support/dates.hpp"

namespace gpulife {

// When a record's command began, in Unix time; 0 if that is not known.
inline double start_time(const Record& record) {
  return parse_date(record.started, DayOrder::day_first).value_or(0) + record.started_fraction;
}

// Whether the date cannot be true, because a clock was wrong.
inline bool is_in_future(double unix_time) {
  constexpr double usual_clock_error = 600;  // Between two machines, in seconds.
  return unix_time > unix_seconds() + usual_clock_error;
}

// Greater is newer. A record dated in the future may be of any age, so it replaces no other.
using Recency = std::pair<bool, double>;

inline Recency recency_of(const Record& record) {
  const double time = start_time(record);
  return {!is_in_future(time), time};
}

inline void set_start_time(Record& record, double unix_time) {
  record.started = utc_timestamp(unix_time);
  record.started_fraction = std::min(0.999, std::round(std::fmod(unix_time, 1) * 1e3) / 1e3);
}

}  // namespace gpulife
