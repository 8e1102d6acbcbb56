#include "report/answer.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "support/host_ranges.hpp"

namespace gpulife {

Paragraph Headline::paragraph() const {
  auto sentences = failures;
  sentences.push_back(answer);
  sentences.insert(sentences.end(), caveats.begin(), caveats.end());
  std::erase(sentences, "");
  return {join(sentences, " "), is_bad || !failures.empty() ? Tone::bad : Tone::strong};
}

std::string node_list(const Strings& nodes) {
  constexpr std::size_t most_letters = 800;
  return host_ranges(nodes, most_letters);
}

void add_bounded_list(Document& document, const std::string& title, const Strings& items,
                      std::size_t most) {
  List list{.title = title};
  for (std::size_t i = 0; i < std::min(items.size(), most); ++i) list.items.push_back({items[i]});
  if (items.size() > most) list.items.push_back({fmt::format("and {} more", items.size() - most)});
  if (!items.empty()) document.emplace_back(std::move(list));
}

void add_damage_list(Document& document, const Strings& damage, std::size_t most) {
  add_bounded_list(document, "Skipped", damage, most);
  if (!damage.empty()) std::get<List>(document.back()).page_only = true;
}

void add_bounded_table(Document& document, Table table, std::size_t most) {
  if (table.rows.size() > most) {
    const auto rest = fmt::format("and {} more", table.rows.size() - most);
    table.rows.resize(most);
    table.rows.push_back({.group = table.rows.back().group, .message = {rest, "", Tone::faint}});
  }
  if (!table.rows.empty()) document.emplace_back(std::move(table));
}

}  // namespace gpulife
