#pragma once

#include <regex.h>

#include <string>
#include <string_view>

namespace gpulife {

// This looks for a pattern in the lines of a stream that arrives in pieces, for --until
// output:REGEX. The syntax is that of `grep -E`, with \d added. Its memory is bounded however long
// a line is.
class LineMatcher {
 public:
  // A match may be so long, at least.
  static constexpr std::size_t longest_match = 1024;

  // Throws InputError if the pattern is not valid.
  explicit LineMatcher(const std::string& pattern);
  LineMatcher(const LineMatcher&) = delete;
  LineMatcher& operator=(const LineMatcher&) = delete;
  ~LineMatcher() { regfree(&regex_); }

  // Whether these bytes complete a match. A line need not have ended, as a prompt has not.
  bool feed(std::string_view bytes);

 private:
  bool matches(bool line_has_ended) const;

  regex_t regex_{};  // std::regex recurses for each letter, and a long line overflows the stack.
  std::string line_;
  bool lost_line_start_ = false;
};

}  // namespace gpulife
