#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "support/text.hpp"

// How --redact takes a text apart. A name, such as libfoo.so.1 or n-01, is kept or replaced as a
// whole. It is made of words, which have only letters and digits.
namespace gpulife {

// A name in a text, with the characters beside it. Those are 0 at the text's ends.
struct NameInText {
  std::string name;
  char before = 0;
  char after = 0;

  bool is_in_path() const { return before == '/' || after == '/'; }
};

// The text with what `replacement` returns in the place of each name.
std::string with_names_replaced(std::string_view text,
                                const std::function<std::string(const NameInText&)>& replacement);

Strings words_in(std::string_view text);

// In lower case, and without the version and the ending: "libllvm" for libLLVM-15.so.1.
std::string stem_of(std::string_view name);

// A count, a size, a time of day or a request's code. A longer number could be an id or a password.
bool is_plain_number(std::string_view word);

bool is_network_address(const std::string& name);

}  // namespace gpulife
