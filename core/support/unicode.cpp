#include "support/unicode.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>

#include "support/text.hpp"

namespace gpulife {
namespace {

struct Character {
  char32_t code = 0;
  std::size_t bytes = 1;
  bool valid = false;
};

Character first_character(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text.front());
  const auto length = static_cast<std::size_t>(std::countl_one(lead));
  if (length == 0) return {lead, 1, true};
  const Character invalid{lead, 1, false};
  if (length == 1 || length > 4 || length > text.size()) return invalid;
  char32_t code = lead & (0xffU >> (length + 1));
  for (const char byte : text.substr(1, length - 1)) {
    if ((static_cast<unsigned char>(byte) & 0xc0U) != 0x80) return invalid;
    code = code << 6U | (static_cast<unsigned char>(byte) & 0x3fU);
  }
  constexpr std::array<char32_t, 5> smallest{0, 0, 0x80, 0x800, 0x10000};
  const bool surrogate = code >= 0xd800 && code <= 0xdfff;
  if (code < smallest.at(length) || code > 0x10ffff || surrogate) return invalid;
  return {code, length, true};
}

void append_utf8(std::string& text, char32_t code) {
  if (code < 0x80) {
    text += static_cast<char>(code);
    return;
  }
  unsigned following = 3;
  if (code < 0x10000) following = code < 0x800 ? 1 : 2;
  text += static_cast<char>((0xff80U >> following) | (code >> (6 * following)));
  while (following-- > 0) text += static_cast<char>(0x80U | ((code >> (6 * following)) & 0x3fU));
}

std::string from_utf16(std::string_view bytes, bool big_endian) {
  const auto unit = [&](std::size_t at) -> char32_t {
    const char32_t first = static_cast<unsigned char>(bytes[at]);
    const char32_t second = static_cast<unsigned char>(bytes[at + 1]);
    return big_endian ? first << 8U | second : second << 8U | first;
  };
  std::string text;
  for (std::size_t at = 0; at + 1 < bytes.size(); at += 2) {
    char32_t code = unit(at);
    if (code >= 0xd800 && code < 0xdc00 && at + 3 < bytes.size()) {
      at += 2;
      code = 0x10000 + ((code & 0x3ffU) << 10U) + (unit(at) & 0x3ffU);
    }
    append_utf8(text, code);
  }
  return text;
}

std::string from_utf8_or_latin1(std::string bytes) {
  const auto is_ascii = [](char byte) { return static_cast<unsigned char>(byte) < 0x80; };
  if (std::all_of(bytes.begin(), bytes.end(), is_ascii)) return bytes;
  std::string text;
  for (std::string_view rest = bytes; !rest.empty();) {
    const auto character = first_character(rest);
    if (character.code != 0xfeff) append_utf8(text, character.code);
    rest.remove_prefix(character.bytes);
  }
  return text;
}

bool is_within(char32_t code, std::initializer_list<std::array<char32_t, 2>> ranges) {
  return std::any_of(ranges.begin(), ranges.end(),
                     [code](const auto& range) { return code >= range[0] && code <= range[1]; });
}

std::size_t character_width(char32_t code) {
  if (is_within(code, {{0x300, 0x36f}, {0x200b, 0x200d}, {0xfe00, 0xfe0f}})) return 0;
  const bool wide = is_within(code, {{0x1100, 0x115f},
                                     {0x2e80, 0xa4cf},
                                     {0xac00, 0xd7a3},
                                     {0xf900, 0xfaff},
                                     {0xff00, 0xff60},
                                     {0x1f300, 0x1faff},
                                     {0x20000, 0x3fffd}});
  return wide ? 2 : 1;
}

}  // namespace

std::string decode_text(std::string bytes) {
  const bool big_endian = bytes.starts_with("\xfe\xff");
  if (big_endian || bytes.starts_with("\xff\xfe")) bytes = from_utf16(bytes, big_endian);
  auto text = replace_all(from_utf8_or_latin1(std::move(bytes)), "\r\n", "\n");
  std::replace(text.begin(), text.end(), '\r', '\n');
  return text;
}

std::string printable(std::string_view text) {
  std::string shown;
  while (!text.empty()) {
    const auto character = first_character(text);
    const auto code = static_cast<unsigned>(character.code);
    if (code == '\n' || code == '\t') {
      shown += ' ';
    } else if (!character.valid || is_within(code, {{0, 0x1f}, {0x7f, 0x9f}})) {
      shown += fmt::format("\\x{:02x}", code);
    } else if (is_within(code, {{0x2028, 0x202e}, {0x2066, 0x2069}})) {  // Reorder or break lines.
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
    width += character_width(character.code);
    text.remove_prefix(character.bytes);
  }
  return width;
}

std::string_view fitting_prefix(std::string_view text, std::size_t width) {
  std::size_t bytes = 0;
  for (std::size_t used = 0; bytes < text.size();) {
    const auto character = first_character(text.substr(bytes));
    used += character_width(character.code);
    if (used > width && bytes > 0) break;
    bytes += character.bytes;
  }
  return text.substr(0, bytes);
}

}  // namespace gpulife
