// A stand-in for libnuma. It binds nothing, but tells the scenario's rules, through the variable
// SIMULATED_NODE, where the process asked to be.
#include <bit>
#include <cstdlib>
#include <string>

#include "scenario.hpp"

#pragma GCC visibility push(default)
extern "C" {

long set_mempolicy(int /*policy*/, const unsigned long* nodes, unsigned long /*bits*/) {
  return setenv("SIMULATED_NODE", std::to_string(std::countr_zero(*nodes)).c_str(), 1);
}

long move_pages(int /*process*/, unsigned long count, void** /*pages*/, const int* /*to*/,
                int* nodes, int /*flags*/) {
  const char* bound = std::getenv("SIMULATED_NODE");
  const auto& script = simulated::scenario();
  const int asked = bound == nullptr ? script.number("unbound-node", 0) : std::stoi(bound);
  for (unsigned long i = 0; i < count; ++i) nodes[i] = script.number("pages-land", asked);
  return 0;
}

}  // extern "C"
#pragma GCC visibility pop
