#include "cuda/ptx.hpp"

#include <algorithm>
#include <cctype>

namespace gpulife::cuda {
namespace {

// PTX 6.0 for sm_35: older than any driver or GPU that CUDA 11.0 supports.
#define GPULIFE_FILL_PTX(MULTIPLY_AND_ADD)                                \
  ".version 6.0\n"                                                        \
  ".target sm_35\n"                                                       \
  ".address_size 64\n"                                                    \
  ".visible .entry gpulife_fill(.param .u64 words, .param .u32 seed) {\n" \
  "  .reg .b32 %index, %seed, %value;\n"                                  \
  "  .reg .b64 %base, %offset;\n"                                         \
  "  ld.param.u64 %base, [words];\n"                                      \
  "  ld.param.u32 %seed, [seed];\n"                                       \
  "  cvta.to.global.u64 %base, %base;\n"                                  \
  "  mov.u32 %index, %tid.x;\n" MULTIPLY_AND_ADD                          \
  "  mul.wide.u32 %offset, %index, 4;\n"                                  \
  "  add.u64 %base, %base, %offset;\n"                                    \
  "  st.global.u32 [%base], %value;\n"                                    \
  "  ret;\n"                                                              \
  "}\n"

bool is_word_letter(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_' || letter == '$' ||
         letter == '%';
}

// Takes the next word, directive or mark off the text; empty for a comment, string or blank.
std::string_view take_token(std::string_view& text) {
  const auto skip_past = [&](std::string_view end, std::size_t from) {
    const auto at = text.find(end, from);
    text.remove_prefix(at == std::string_view::npos ? text.size() : at + end.size());
    return std::string_view();
  };
  if (text.starts_with("//")) return skip_past("\n", 2);
  if (text.starts_with("/*")) return skip_past("*/", 2);
  if (text.starts_with('"')) return skip_past("\"", 1);
  if (std::isspace(static_cast<unsigned char>(text[0])) != 0) return skip_past("", 1);
  std::size_t length = 1;
  if (text[0] == '.' || is_word_letter(text[0])) {
    while (length < text.size() && is_word_letter(text[length])) ++length;
  }
  const auto token = text.substr(0, length);
  text.remove_prefix(length);
  return token;
}

}  // namespace

const char* built_in_ptx(bool other_program) {
  if (other_program) {
    return GPULIFE_FILL_PTX(
        "  mul.lo.u32 %value, %index, 1640531535;\n"
        "  sub.u32 %value, %seed, %value;\n");
  }
  return GPULIFE_FILL_PTX("  mad.lo.u32 %value, %index, 2654435761, %seed;\n");
}

std::vector<std::string> ptx_entry_names(std::string_view ptx) {
  std::vector<std::string> names;
  std::string_view previous;
  std::string_view before_previous;
  while (!ptx.empty()) {
    const auto token = take_token(ptx);
    if (token.empty()) continue;
    const bool defined_here = previous == ".entry" && before_previous != ".extern";
    if (defined_here && std::find(names.begin(), names.end(), token) == names.end()) {
      names.emplace_back(token);
    }
    before_previous = previous;
    previous = token;
  }
  return names;
}

}  // namespace gpulife::cuda
