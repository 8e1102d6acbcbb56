#include "record/step_map.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <map>
#include <random>

namespace gpulife {

TEST_CASE("a StepMap holds what a std::map would, in the same order") {
  std::mt19937 chance(1);
  StepMap<double> ours;
  std::map<Step, double> theirs;
  for (int round = 0; round < 500; ++round) {
    const Step step = all_steps.at(chance() % all_steps.size());
    if (chance() % 8 == 0) {
      ours.erase_after(step);
      theirs.erase(theirs.upper_bound(step), theirs.end());
    }
    CHECK(ours.contains(step) == theirs.contains(step));
    if (!ours.contains(step)) CHECK_THROWS(ours.at(step));
    ours[step] += round;
    theirs[step] += round;
    CHECK(ours.at(step) == theirs.at(step));
    CHECK(std::ranges::equal(ours, theirs, [](const auto& one, const auto& other) {
      return one.first == other.first && one.second == other.second;
    }));
  }
}

}  // namespace gpulife
