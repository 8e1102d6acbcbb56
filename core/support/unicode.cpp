#include "support/unicode.hpp"

#include <fmt/core.h>
#include <utf8proc.h>

#include <algorithm>

namespace gpulife {
namespace {

// A byte that is not valid UTF-8 counts as one character, with the byte's value as its code.
struct Character {
  utf8proc_int32_t code = 0;
  std::size_t bytes = 1;
  bool valid = false;

  std::size_t width() const { return valid ? std::size_t(utf8proc_charwidth(code)) : 1; }
};

Character first_character(std::string_view text) {
  const auto* bytes = reinterpret_cast<const utf8proc_uint8_t*>(text.data());
  utf8proc_int32_t code = 0;
  const auto length = utf8proc_iterate(bytes, std::ssize(text), &code);
  return length > 0 ? Character{code, static_cast<std::size_t>(length), true} : Character{*bytes};
}

}  // namespace

std::string printable(std::string_view text) {
  const auto is_plain = [](char each) { return each >= ' ' && each <= '~'; };
  if (std::all_of(text.begin(), text.end(), is_plain)) return std::string(text);
  std::string shown;
  while (!text.empty()) {
    const auto character = first_character(text);
    const auto code = character.code;
    if (code == '\n' || code == '\t') {
      shown += ' ';
    } else if (!character.valid || utf8proc_category(code) == UTF8PROC_CATEGORY_CC) {
      shown += fmt::format("\\x{:02x}", code);
    } else if ((code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069)) {
      // These break a line, or reverse the direction of its text.
      shown += fmt::format("\\u{:04x}", code);
    } else {
      shown += text.substr(0, character.bytes);
    }
    text.remove_prefix(character.bytes);
  }
  return shown;
}

std::size_t display_width(std::string_view text) {
  std::size_t width = 0;
  while (!text.empty()) {
    const auto character = first_character(text);
    width += character.width();
    text.remove_prefix(character.bytes);
  }
  return width;
}

std::string_view fitting_prefix(std::string_view text, std::size_t width) {
  std::size_t bytes = 0;
  for (std::size_t used = 0; bytes < text.size();) {
    const auto character = first_character(text.substr(bytes));
    used += character.width();
    if (used > width && bytes > 0) break;
    bytes += character.bytes;
  }
  return text.substr(0, bytes);
}

}  // namespace gpulife
