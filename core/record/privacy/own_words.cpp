#include "record/privacy/own_words.hpp"

#include <cerrno>
#include <string>
#include <system_error>
#include <unordered_set>

#include "support/text.hpp"

namespace gpulife {

bool is_own_word(std::string_view word) {
  static const auto words = [] {
    // The dynamic loader has no list of its messages.
    std::string text =
        "cannot open shared object file undefined symbol version not found required by wrong ELF "
        "class ELFCLASS32 ELFCLASS64 invalid header too short failed to map segment from allocate "
        "memory in static TLS block GLIBC GLIBCXX CXXABI \u00b5s \u00b1 \u2192 ";
    for (int code = 1; code <= EHWPOISON; ++code)
      text += std::generic_category().message(code) + " ";
    text = replace_all(replace_all(text, "/", " "), "-", " ");
    const auto list = split_list(lower(text) + own_words(), ' ');
    return std::unordered_set<std::string>(list.begin(), list.end());
  }();
  const auto wanted = lower(word);
  // A sentence may add the s of a plural or a verb, or leave it out.
  return words.contains(wanted) || words.contains(wanted + "s") ||
         (wanted.ends_with('s') && words.contains(wanted.substr(0, wanted.size() - 1)));
}

}  // namespace gpulife
