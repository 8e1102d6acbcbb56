#include "support/sorting.hpp"

#include <algorithm>
#include <numeric>

namespace gpulife {

void Sortable::sort(std::size_t count) {
  if (count < 2) return;
  std::vector<std::size_t> source(count);  // Where the item that belongs at each position is.
  std::iota(source.begin(), source.end(), std::size_t{0});
  std::stable_sort(source.begin(), source.end(),
                   [this](std::size_t one, std::size_t other) { return is_before(one, other); });

  // Each swap fills one position, and hands its old item on, until that item's own is reached.
  for (std::size_t start = 0; start < count; ++start) {
    std::size_t at = start;
    while (source[at] != start) {
      swap(at, source[at]);
      at = std::exchange(source[at], at);
    }
    source[at] = at;
  }
}

}  // namespace gpulife
