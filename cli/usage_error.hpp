#pragma once

#include <string>
#include <utility>

#include "support/error.hpp"
#include "support/shell.hpp"
#include "support/text.hpp"

namespace gpulife {

// Wrong usage for which the right commands are known. Each is printed on a line of its own.
class UsageError : public InputError {
 public:
  UsageError(const std::string& message, Strings to_type)
      : InputError(message), commands_(std::move(to_type)) {}

  const Strings& commands() const { return commands_; }

 private:
  Strings commands_;
};

// "gpulife" and these words, ready to paste into a shell.
inline std::string command_line(const Strings& words) {
  std::string line = "gpulife";
  for (const auto& word : words) line += " " + shell_word(word);
  return line;
}

}  // namespace gpulife
