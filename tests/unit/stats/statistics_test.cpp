#include "stats/statistics.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include "stats/rates.hpp"
#include "stats/shift.hpp"
#include "stats/student_t.hpp"

using namespace gpulife;

TEST_CASE("quantiles and levels do not depend on the order of the times, be they few or many") {
  std::mt19937 random(1);
  for (std::size_t count = 1; count <= 100; ++count) {
    Values times(count);
    std::iota(times.begin(), times.end(), 1.0);
    const auto in_order = level_of(times);
    std::ranges::shuffle(times, random);
    for (const double fraction : {0.0, 0.25, 0.5, 1.0})
      CHECK(quantile(times, fraction) == 1 + fraction * static_cast<double>(count - 1));
    CHECK(level_of(times).median == static_cast<double>(count + 1) / 2);
    CHECK(level_of(times).centre == in_order.centre);
  }
}

TEST_CASE("a level's centre and variance leave out a fifth of the times at each end") {
  const auto level = level_of({std::exp(3), 1e6, std::exp(1), 1e-6, std::exp(2)});
  CHECK(level.centre == doctest::Approx(2));
  CHECK(level.variance == doctest::Approx(4.0 / 6));  // The squares of 1, 1, 2, 3, 3, over 3 * 2.
}

TEST_CASE("the robust scatter is the standard deviation, and hardly minds a slow half") {
  std::mt19937 chance(1);
  std::normal_distribution<double> noise(0, 0.05);
  Values values(1000);
  for (double& value : values) value = noise(chance);
  CHECK(robust_scatter(values) == doctest::Approx(0.05).epsilon(0.005));
  for (std::size_t i = 0; i < values.size(); i += 2) values[i] += 3;
  CHECK(robust_scatter(values) < 0.125);
}

TEST_CASE("the critical t is the inverse of the p-value, far into the tails") {
  CHECK(critical_t(0.05, 6) == doctest::Approx(2.446912).epsilon(1e-6));
  for (const double degrees : {1.0, 6.0, 8.5, 30.0, 1000.0}) {
    for (const double p : {0.5, 0.05, 1e-4, 1e-12})
      CHECK(two_sided_p(critical_t(p, degrees), degrees) / p == doctest::Approx(1).epsilon(1e-6));
  }
}

TEST_CASE("the chance of so many failures on one side is that of drawing them from all samples") {
  CHECK(p_of_more_failures(1, 30, 0, 30) == doctest::Approx(0.5));
  CHECK(p_of_more_failures(3, 4, 1, 4) == doctest::Approx(17.0 / 70));
  CHECK(p_of_more_failures(0, 5, 5, 5) == doctest::Approx(1));
}
