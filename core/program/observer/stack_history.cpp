#include "program/observer/stack_history.hpp"

#include <algorithm>
#include <cstring>

namespace gpulife {

std::size_t StackHistory::note_changes(const std::vector<Address>& words,
                                       const std::function<bool(Address)>& is_code) {
  constexpr std::size_t block = 64;
  words_.resize(words.size());
  auto deepest = words.size();
  for (std::size_t first = 0; first < words.size(); first += block) {
    const auto count = std::min(block, words.size() - first);
    if (std::memcmp(&words[first], &words_[first], count * sizeof(Address)) == 0) continue;
    for (auto at = first; at < first + count; ++at) {
      if (words[at] == words_[at]) continue;
      deepest = std::min(deepest, at);
      words_[at] = words[at];
      written_in_.erase(at);
      if (is_code(plain_address(words[at]))) written_in_[at] = copies_;
    }
  }
  return deepest;
}

std::vector<Address> StackHistory::update(const std::vector<Address>& words,
                                          const std::function<bool(Address)>& is_code) {
  // A loop writes the same return address again and again, just below the variables that change.
  constexpr std::size_t call_below_variables = 8;
  const auto deepest = note_changes(words, is_code);
  if (copies_++ == 0) return {};
  const bool has_changed = deepest < words.size();
  // The thread may have had no CPU since the last copy.
  if (!has_changed && !in_loop_.empty()) return in_loop_;
  std::vector<Address> in_use;
  std::size_t before_newest = 0;
  unsigned newest = 0;
  // NOLINTNEXTLINE(modernize-loop-convert): Clang 14 cannot compile the library's reverse_view.
  for (auto entry = written_in_.rbegin(); entry != written_in_.rend(); ++entry) {
    const auto [at, copy] = *entry;
    if (has_changed && at + call_below_variables < deepest) break;
    if (copy < newest) continue;
    if (copy > newest) before_newest = in_use.size();
    newest = copy;
    in_use.push_back(plain_address(words_[at]));
  }
  // Of the newest calls, only the outermost is then sure not to have ended.
  if (!has_changed) in_use.resize(newest == 0 ? 0 : before_newest + 1);
  std::ranges::reverse(in_use);
  in_loop_ = has_changed && newest + 1 < copies_ ? in_use : std::vector<Address>();
  return in_use;
}

}  // namespace gpulife
