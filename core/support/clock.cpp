#include "support/clock.hpp"

#include <array>
#include <chrono>

namespace gpulife {

double unix_seconds() {
  const auto since_epoch = std::chrono::system_clock::now().time_since_epoch();
  const auto milliseconds = std::chrono::duration_cast<std::chrono::milliseconds>(since_epoch);
  return static_cast<double>(milliseconds.count()) / 1e3;
}

std::string utc_timestamp(double unix_time) {
  const auto whole = static_cast<std::time_t>(unix_time);
  std::tm parts{};
  gmtime_r(&whole, &parts);
  std::array<char, 32> text{};
  return {text.data(), std::strftime(text.data(), text.size(), "%FT%TZ", &parts)};
}

}  // namespace gpulife
