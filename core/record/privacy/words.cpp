#include "record/privacy/words.hpp"

#include <arpa/inet.h>

#include <algorithm>
#include <cctype>

#include "record/privacy/own_words.hpp"
#include "record/privacy/privacy_tuning.hpp"

namespace gpulife {
namespace {

constexpr std::string_view decimal_digits = "0123456789";

bool is_word_character(char letter) {
  const auto byte = static_cast<unsigned char>(letter);
  return byte >= 0x80 || std::isalnum(byte) != 0;
}

bool is_name_character(char letter) {
  return is_word_character(letter) || letter == '_' || letter == '.' || letter == '-' ||
         letter == '+';
}

}  // namespace

std::string with_names_replaced(std::string_view text,
                                const std::function<std::string(const NameInText&)>& replacement) {
  std::string result;
  for (std::size_t at = 0; at < text.size();) {
    auto end = at;
    while (end < text.size() && is_name_character(text[end])) ++end;
    // A full stop ends the sentence, and a dash begins a flag.
    while (end > at && text[end - 1] == '.') --end;
    if (end == at || text[at] == '-') {
      result += text[at++];
      continue;
    }
    result += replacement({std::string(text.substr(at, end - at)), at == 0 ? '\0' : text[at - 1],
                           end == text.size() ? '\0' : text[end]});
    at = end;
  }
  return result;
}

Strings words_in(std::string_view text) {
  Strings words;
  for (auto at = text.begin();
       (at = std::find_if(at, text.end(), is_word_character)) != text.end();) {
    const auto end = std::find_if_not(at, text.end(), is_word_character);
    words.emplace_back(at, end);
    at = end;
  }
  return words;
}

std::string stem_of(std::string_view name) {
  name.remove_prefix(std::min(name.find_first_not_of("._"), name.size()));
  name = name.substr(0, name.find('.'));
  // A wheel adds a hash of eight digits to the name of each library that it brings.
  constexpr std::size_t hash_size = 8;
  while (name.size() > hash_size && name[name.size() - hash_size - 1] == '-' &&
         name.find_last_not_of("0123456789abcdef") == name.size() - hash_size - 1)
    name.remove_suffix(hash_size + 1);
  return lower(name.substr(0, name.find_last_not_of("0123456789_-") + 1));
}

bool is_plain_number(std::string_view word) {
  const auto has_only = [](std::string_view text, std::string_view letters) {
    return text.find_first_not_of(letters) == std::string_view::npos;
  };
  if (word.starts_with("0x"))
    return word.size() <= longest_plain_code && has_only(word.substr(2), "0123456789abcdef");
  // As in the names of saved records: 20260131T120000Z.
  if (word.find('T') == 8 && word.ends_with('Z')) return has_only(word, "0123456789TZ");
  const auto digits = std::min(word.find_first_not_of(decimal_digits), word.size());
  return digits > 0 && digits <= most_plain_digits &&
         (digits == word.size() || is_own_word(word.substr(digits)));
}

bool is_network_address(const std::string& name) {
  in_addr address{};
  return inet_pton(AF_INET, name.c_str(), &address) == 1;
}

}  // namespace gpulife
