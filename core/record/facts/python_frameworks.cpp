#include "record/facts/python_frameworks.hpp"

namespace gpulife {

Strings PythonFramework::switched_off_by(const Facts& environment) const {
  Strings names;
  for (const auto& [variable, values] : switches) {
    if (contains(values, lower(fact(environment, std::string(variable)))))
      names.emplace_back(variable);
  }
  return names;
}

}  // namespace gpulife
