#include "program/line_matcher.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "support/error.hpp"

namespace gpulife {
namespace {

// Outside brackets. A ] that comes first in brackets does not close them.
std::string next_token(std::string_view rest) {
  for (const std::string_view opening : {"[^]", "[]"}) {
    if (rest.starts_with(opening)) return std::string(opening);
  }
  return std::string(rest.substr(0, rest[0] == '\\' ? 2 : 1));
}

// The C library would take \d for the letter d, and the program would never count as ready.
// It would also try the pattern afresh at each byte, which takes a line's length squared. So each
// alternative gets a start that skips any text, and one pass over the line is enough.
std::string for_c_library(const std::string& pattern, const std::string& start) {
  std::string result = start;
  bool in_brackets = false;
  int open_groups = 0;
  for (std::size_t i = 0; i < pattern.size(); ++i) {
    const auto pair = pattern.substr(i, 2);
    if (pair == "\\d") {
      result += in_brackets ? "0-9" : "[0-9]";
      ++i;
    } else if (in_brackets) {
      // A class such as [:alpha:] has a bracket of its own.
      const auto class_end = pair == "[:" ? pattern.find(":]", i) : std::string::npos;
      const auto length = class_end == std::string::npos ? 1 : class_end + 2 - i;
      result += pattern.substr(i, length);
      i += length - 1;
      in_brackets = pair[0] != ']';
    } else {
      const auto token = next_token(std::string_view(pattern).substr(i));
      result += token == "\\D" ? "[^0-9]" : token;
      i += token.size() - 1;
      in_brackets = token[0] == '[';
      open_groups = std::max(0, open_groups + int{token == "("} - int{token == ")"});
      if (token == "|" && open_groups == 0) result += start;
    }
  }
  return result;
}

}  // namespace

LineMatcher::LineMatcher(const std::string& pattern) {
  constexpr int syntax = REG_EXTENDED | REG_NOSUB;
  // First as it is written, since the added start would make a pattern such as "*a" valid.
  int error = regcomp(&regex_, for_c_library(pattern, "").c_str(), syntax);
  if (error == 0) {
    regfree(&regex_);
    error = regcomp(&regex_, for_c_library(pattern, "\\`.*").c_str(), syntax);
  }
  if (error == 0) return;
  std::array<char, 128> reason{};
  regerror(error, &regex_, reason.data(), reason.size());
  throw InputError(
      fmt::format("--until cannot use the pattern '{}': {}. Write it as for 'grep -E'.", pattern,
                  reason.data()));
}

bool LineMatcher::matches(bool line_has_ended) const {
  const int flags = (lost_line_start_ ? REG_NOTBOL : 0) | (line_has_ended ? 0 : REG_NOTEOL);
  return regexec(&regex_, line_.c_str(), 0, nullptr, flags) == 0;
}

// Progress bars end their lines with a carriage return, and regexec would stop at a zero byte.
bool LineMatcher::feed(std::string_view bytes) {
  constexpr std::string_view line_ends("\n\r\0", 3);
  while (!bytes.empty()) {
    const auto piece = bytes.substr(0, longest_match);
    const auto length = std::min(piece.find_first_of(line_ends), piece.size());
    const bool line_has_ended = length < piece.size();
    line_ += piece.substr(0, length);
    bytes.remove_prefix(length + (line_has_ended ? 1 : 0));
    if (matches(line_has_ended)) return true;
    const auto kept = line_has_ended ? 0 : std::min(line_.size(), longest_match);
    lost_line_start_ = !line_has_ended && (lost_line_start_ || kept < line_.size());
    line_.erase(0, line_.size() - kept);
  }
  return false;
}

}  // namespace gpulife
