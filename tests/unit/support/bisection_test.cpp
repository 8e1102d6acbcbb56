#include "support/bisection.hpp"

#include <doctest/doctest.h>

#include <algorithm>

namespace gpulife::testing {

TEST_CASE("one cause, or two that act only together, is found among 64 in few trials") {
  Strings candidates;
  while (candidates.size() < 64) candidates.push_back(std::to_string(candidates.size()));
  for (std::size_t first = 0; first < candidates.size(); first += 3) {
    for (std::size_t second = first; second < candidates.size(); second += 5) {
      Strings guilty{candidates[first]};
      add_once(guilty, candidates[second]);
      std::size_t trials = 0;
      const auto found = smallest_cause(candidates, [&](const Strings& some) {
        ++trials;
        return std::ranges::all_of(guilty, [&](auto& each) { return contains(some, each); });
      });
      CHECK(found == guilty);
      CHECK(trials <= 12 * guilty.size());
    }
  }
}

TEST_CASE("narrowing tries each list once, and keeps all suspects if they have no effect") {
  const Strings suspects{"a", "b", "c", "d"};
  std::vector<Strings> tried;
  const auto has_d = [&](const Strings& some) {
    CHECK(std::ranges::count(tried, some) == 0);
    tried.push_back(some);
    return contains(some, "d");
  };
  CHECK(narrow_down(suspects, has_d) == Strings{"d"});
  CHECK(std::ranges::count(tried, Strings{"d"}) == 1);
  tried.clear();
  CHECK(narrow_down({"a", "b"}, has_d) == Strings{"a", "b"});
  CHECK(tried.size() == 1);
}

}  // namespace gpulife::testing
