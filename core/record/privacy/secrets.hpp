#pragma once

#include <string>
#include <string_view>

#include "record/record.hpp"

// What is kept out of a record even without --redact.
namespace gpulife {

// Whether a variable or flag of this name is likely to hold a password, a key or a token.
bool suggests_secret(std::string_view name);

// Whether the value is or contains one, as a URL with a password does.
bool holds_secret(const std::string& value);

inline constexpr const char* withheld_text = "(withheld)";

// Whether a secret was taken out of the text. A command with such a gap would not run.
inline bool has_withheld_part(std::string_view text) {
  return text.find("(withheld") != std::string_view::npos;
}

// Replaces the secrets in the variables that were set and in the command lines, and wherever else
// the record repeats them. Different secrets get different numbers, so that sides still differ.
Record without_secrets(Record record);

}  // namespace gpulife
