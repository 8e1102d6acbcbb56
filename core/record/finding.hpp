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

// A problem, or a thing worth knowing, that a command found. Rules make
// findings, the record keeps them, and the views show them. docs/findings.md explains each id.
struct Finding {
  std::string id;
  std::string severity = severity::info;
  bool confirmed = false;  // By a trial; otherwise suspected from facts.
  std::string summary;
  std::vector<std::string> evidence;
  std::optional<double> seconds_lost;  // At each start.
  std::string fix;                     // In words.
  std::vector<std::string> commands;   // They carry it out, and each is a line for `sh`.
  bool needs_root = false;
  std::string cost;  // What the fix takes away.

  bool operator==(const Finding&) const = default;
};

// The words with the commands after them, as the key `fix` has them in JSON and CSV.
std::string whole_fix(const Finding& finding);
// Undoes that for a finding that was just read, whose `fix` is still the whole text.
void keep_words_of_fix(Finding& finding);

}  // namespace gpulife
