#include "measure/budget.hpp"

#include <doctest/doctest.h>

#include "measure/engine.hpp"

namespace gpulife {

TEST_CASE("shares of a budget are equal, and what one leaves goes to the later ones") {
  const Budget budget(30, 100);
  CHECK(budget.share(3).ends() == 110);
  CHECK(budget.share(2, 110).seconds() == 10);
  CHECK(budget.share(2, 104).ends() == 117);
  CHECK(budget.allows(26, 104));
  CHECK(!budget.allows(27, 104));
  CHECK(!budget.share(2, 131).allows(0, 131));
  CHECK(Budget(unlimited, 5).share(4, 9).ends() == unlimited);
}

}  // namespace gpulife
