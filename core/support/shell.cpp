#include "support/shell.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "support/text.hpp"
#include "support/unicode.hpp"

namespace gpulife {
namespace {

bool has_only_letters_digits_and(std::string_view others, std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, [&](unsigned char letter) {
    return std::isalnum(letter) != 0 || others.find(static_cast<char>(letter)) != others.npos;
  });
}

}  // namespace

std::string shell_word(std::string_view text) {
  if (has_only_letters_digits_and("_-+=.,:/@%", text)) return std::string(text);
  if (printable(text) != text) {
    // A report would show such a character as an escape, which a shell would take literally.
    std::string octal;
    for (const char letter : text) {
      const auto byte = static_cast<unsigned char>(letter);
      octal += std::isalnum(byte) != 0 || byte == '/' || byte == '.'
                   ? std::string(1, letter)
                   : fmt::format("\\{:03o}", byte);
    }
    return fmt::format(R"sh("$(printf '{}')")sh", octal);
  }
  return "'" + replace_all(std::string(text), "'", R"('\'')") + "'";
}

std::string flag_text(const std::string& name, const std::string& value) {
  if (value.empty()) return {};
  return fmt::format(" --{}{}{}", name, value.starts_with('-') ? "=" : " ", shell_word(value));
}

bool is_shell_name(std::string_view name) {
  return has_only_letters_digits_and("_", name) && (name[0] < '0' || name[0] > '9');
}

}  // namespace gpulife
