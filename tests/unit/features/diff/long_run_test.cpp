#include <doctest/doctest.h>

#include <vector>

#include "features/diff/ab.hpp"

using namespace gpulife;

TEST_CASE("a log hears of a long ab once, with the time left, and of a quick one never") {
  double now = 500;
  std::vector<Progress> told;
  const auto listener = once_if_long([&](const Progress& progress) { told.push_back(progress); },
                                     [&] { return now; });
  now += 9;
  listener({"round 1", 96});
  now += 2;
  listener({"round 2", {}});
  CHECK(told.empty());
  listener({"round 3", 94});
  now += 60;
  listener({"round 4", 34});
  REQUIRE(told.size() == 1);
  CHECK(told[0].seconds_left == 94);
}
