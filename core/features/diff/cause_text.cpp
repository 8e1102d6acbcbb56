#include "features/diff/cause_text.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "compare/drivers.hpp"
#include "features/diff/change_view.hpp"

namespace gpulife {
namespace {

constexpr std::size_t most_named_facts = 3;
// Longer values, such as commands and paths, are left to the list of differences.
constexpr std::size_t letters_of_named_values = 60;

std::string changed_fact_text(const Difference& difference) {
  auto values = fmt::format(" ({} to {})", old_text(difference), new_text(difference));
  if (difference.old_values == Strings{""}) values = fmt::format(" (now {})", new_text(difference));
  if (difference.new_values == Strings{""}) values = fmt::format(" (was {})", old_text(difference));
  return short_fact_title(difference.key) + (values.size() > letters_of_named_values ? "" : values);
}

}  // namespace

std::vector<Match> matches_of(const Comparison& comparison) {
  std::vector<Match> matches;
  matches.reserve(comparison.series.size());
  for (const auto& series : comparison.series) matches.push_back(series.match);
  return matches;
}

std::vector<Difference> likely_causes(const Comparison& comparison, const Change& change) {
  auto matches = matches_of(comparison);
  std::erase_if(matches, [&](const Match& match) { return match.new_runs != change.runs; });
  auto causes = fleet_differences(differences_in(matches));
  std::erase_if(causes, [&](const Difference& each) {
    return likelihood_of(each.key, *change.runs[0], change.judgement.measure) != Likelihood::likely;
  });
  return causes;
}

std::string likely_cause_text(const Comparison& comparison, const Change& change) {
  Strings causes;
  bool has_new_driver = false;
  for (const auto& each : likely_causes(comparison, change)) {
    const bool is_driver = is_driver_version(each.key, *change.runs[0]);
    has_new_driver |= is_driver;
    add_once(causes, is_driver ? "driver" : changed_fact_text(each));
  }
  // The user of `ab` chose what differs, but may not know what else a driver brings.
  if (causes.empty() || (comparison.criteria.paired && !(has_new_driver && causes.size() > 1)))
    return {};
  causes.resize(std::min(causes.size(), most_named_facts));
  return fmt::format("Likely cause: the change of {}.", join(causes, ", or of "));
}

std::string uncompared_facts_text(const Comparison& comparison) {
  auto matches = matches_of(comparison);
  // A table records next to nothing, as its reader knows.
  std::erase_if(matches, [](const Match& match) {
    return match.new_runs.empty() || match.old_runs[0]->kind->from_table ||
           match.new_runs[0]->kind->from_table;
  });
  Strings titles;
  for (const auto& key : facts_of_one_side(matches)) add_once(titles, short_fact_title(key));
  if (titles.empty()) return {};
  titles = with_rest_counted(titles, most_named_facts, "other fact");
  return fmt::format("Recorded on one side only, and so not compared: {}.", spoken_list(titles));
}

}  // namespace gpulife
