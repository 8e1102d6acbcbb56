#pragma once

#include <string>
#include <vector>

#include "analysis/fleet/outliers.hpp"

namespace gpulife {

// A fact that some odd nodes have, and their twins do not.
struct Trait {
  std::string name;
  std::string value;
  std::string usual;  // The twins' commonest value.
  Strings nodes;      // Sorted.
  std::size_t twins_with_it = 0;
  std::size_t twins = 0;
};

// In the order of circumstances_of, so the driver comes first.
std::vector<Trait> traits_of(const Members& odd, const Members& twins);

// A variable that is absent is unset, and a problem is not there. Other facts are merely unknown.
bool absence_tells(const std::string& name);

// A circumstance's value as it is shown where a node lacks it.
std::string absent_value(const std::string& name);

}  // namespace gpulife
