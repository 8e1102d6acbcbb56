#include "arguments.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "support/error.hpp"
#include "support/units.hpp"

namespace gpulife {

void reject_value(const std::string& flag, const std::string& value, const std::string& wanted) {
  throw InputError(fmt::format("--{} takes {}, not '{}'.", flag, wanted, value));
}

Strings Arguments::every(const std::string& flag) const {
  return has(flag) ? flags.at(flag) : Strings();
}

std::string Arguments::text(const std::string& flag, const std::string& otherwise) const {
  const auto values = every(flag);
  if (values.empty()) return otherwise;
  const auto other =
      std::ranges::find_if(values, [&](const auto& each) { return each != values[0]; });
  if (other != values.end()) {
    throw InputError(
        fmt::format("--{} is given twice, as '{}' and '{}'. Keep one.", flag, values[0], *other));
  }
  return values[0];
}

Strings Arguments::list(const std::string& flag) const {
  auto items = split_list(join(every(flag), ","));
  if (has(flag) && items.empty()) reject_value(flag, "", "a comma-separated list");
  return items;
}

std::string Arguments::choice(const std::string& flag, const Strings& choices) const {
  auto value = lower(text(flag));
  if (has(flag) && !contains(choices, value))
    reject_value(flag, text(flag), spoken_list(choices, "or"));
  return value;
}

std::optional<int> Arguments::count(const std::string& flag, int most) const {
  if (!has(flag)) return std::nullopt;
  const int value = parse_integer(text(flag)).value_or(0);
  if (value < 1 || value > most) {
    reject_value(flag, text(flag), fmt::format("a whole number from 1 to {}", most));
  }
  return value;
}

std::optional<double> Arguments::duration(const std::string& flag) const {
  if (!has(flag)) return std::nullopt;
  const double seconds = parse_duration(text(flag)).value_or(0);
  if (seconds <= 0) reject_value(flag, text(flag), "a time above zero, such as 500ms, 60s or 5m");
  return seconds;
}

}  // namespace gpulife
