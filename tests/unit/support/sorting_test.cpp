#include "support/sorting.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <random>
#include <string>

namespace gpulife {

TEST_CASE("sorting by a key agrees with std::stable_sort, in both directions") {
  using Item = std::pair<unsigned, std::string>;
  std::mt19937 random(1);
  for (unsigned count = 0; count < 70; ++count) {
    std::vector<Item> items(count);
    for (unsigned i = 0; i < count; ++i) items[i] = {random() % 9, std::to_string(i)};
    std::vector<Item> expected = items;

    sort_by(items, &Item::first);
    std::ranges::stable_sort(expected, {}, &Item::first);
    CHECK(items == expected);

    sort_descending_by(items, [](const Item& item) { return item.first; });
    std::ranges::stable_sort(expected, std::greater<>(), &Item::first);
    CHECK(items == expected);
  }
}

}  // namespace gpulife
