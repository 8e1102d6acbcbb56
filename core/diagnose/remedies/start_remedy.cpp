#include "diagnose/remedies/start_remedy.hpp"

#include <fmt/core.h>

#include "diagnose/remedies/remedy_script.hpp"

namespace gpulife {
namespace {

std::string settings_text(const StartRemedy& remedy) {
  Strings settings;
  for (const auto& [name, value] : remedy.environment) {
    if (!value) {
      settings.push_back(name + " unset");
    } else if (!value->starts_with(own_directory)) {
      settings.push_back(name + "=" + *value);
    } else if (remedy.place != DirectoryPlace::nowhere) {
      settings.push_back(name + " set to a private directory");
    }
  }
  return join(settings, ", ");
}

}  // namespace

StartRemedy narrowed_to(StartRemedy group, const Strings& variables) {
  group.title = "without " + spoken_list(variables);
  group.evidence =
      fmt::format("You have set {}, which the driver may read.", spoken_list(variables));
  group.environment.clear();
  for (const auto& name : variables) group.environment[name] = std::nullopt;
  return group;
}

Facts facts_of(const StartRemedy& remedy) {
  const bool has_own_cache = remedy.is_cache && remedy.place != DirectoryPlace::nowhere;
  Facts facts{
      {"remedy", remedy.id},
      {"title", remedy.title},
      {"evidence", remedy.evidence},
      {"settings", settings_text(remedy)},
      {"script", join(script_lines(remedy), "\n")},
      {"wrapper", remedy.held_backend.empty() ? join(remedy.wrapper, " ") : "gpulife hold --"},
      {"cost", remedy.cost},
      {"only_if", remedy.only_if},
      {"is_cache", has_own_cache ? "yes" : ""},
      {"lasting_fix", remedy.lasting_fix},
      {"lasting_command", remedy.lasting_command}};
  std::erase_if(facts, [](const auto& entry) { return entry.second.empty(); });
  return facts;
}

bool did_harm(std::string_view result) {
  using namespace remedy_result;
  return contains(Strings{slower, fails, changes_output, changes_work}, result);
}

}  // namespace gpulife
