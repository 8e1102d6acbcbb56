#pragma once

#include <optional>
#include <string>
#include <vector>

namespace gpulife {

namespace severity {
inline constexpr const char* info = "info";
inline constexpr const char* warning = "warning";
inline constexpr const char* critical = "critical";
}  // namespace severity

struct Finding {
  std::string id;
  std::string severity = severity::info;
  bool confirmed = false;  // By a trial; otherwise suspected from facts.
  std::string summary;
  std::vector<std::string> evidence;
  std::optional<double> seconds_lost;  // At each start.
  std::string fix;
  bool needs_root = false;
  std::string cost;

  bool operator==(const Finding&) const = default;
};

}  // namespace gpulife
