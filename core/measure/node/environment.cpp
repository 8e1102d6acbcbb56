#include "measure/node/environment.hpp"

#include <unistd.h>

#include <cstdlib>

#include "record/privacy/secrets.hpp"

namespace gpulife {

Facts environment_with(const EnvironmentChanges& changes) {
  Facts variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const auto at = text.find('=');
    if (at != std::string_view::npos) variables.emplace(text.substr(0, at), text.substr(at + 1));
  }
  apply_changes(variables, changes);
  return variables;
}

Facts gpu_variables(Facts environment) {
  std::erase_if(environment, [](const auto& entry) {
    return role_of_variable(entry.first) == VariableRole::none || suggests_secret(entry.first);
  });
  for (auto& [name, value] : environment) {
    if (holds_secret(value)) value = withheld_text;
  }
  return environment;
}

}  // namespace gpulife
