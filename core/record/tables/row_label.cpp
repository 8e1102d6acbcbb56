#include "record/tables/row_label.hpp"

#include "record/facts/driver_version.hpp"
#include "record/text/series_text.hpp"
#include "support/text.hpp"

namespace gpulife {
namespace {

constexpr const char* cpu_term = "CPU";

// What one term of a label says. It is empty for any other words.
Facts meaning_of_term(const std::string& term) {
  if (term == cpu_term) return {{"device_type", "cpu"}};
  if (term == condition_labels({.cache = "cold"}).front()) return {{"cache", "cold"}};
  if (contains(Strings{status::error, status::timeout, status::crash, status::wrong_result}, term))
    return {{"status", term}};

  const auto first_word = term.substr(0, term.find(' '));
  if (const int count = parse_integer(first_word).value_or(0); count > 0) {
    if (term == device_count_text(SeriesKey{.gpus = count})) return {{"gpus", first_word}};
    if (term == device_count_text(SeriesKey{.gpus = count, .on_cpu = true}))
      return {{"gpus", first_word}, {"device_type", "cpu"}};
  }
  const auto& api = api_titled(first_word);
  if (api.backend.empty()) return {};
  const std::string backend(api.backend);
  if (term == first_word)
    return {{"backend", backend}, {"platform", api.single_platform ? term : ""}};
  const auto before_platform = first_word + " on ";
  if (api.single_platform || !term.starts_with(before_platform)) return {};
  return {{"backend", backend}, {"platform", term.substr(before_platform.size())}};
}

bool begins_with_term(const Strings& parts) {
  return !parts.empty() && !meaning_of_term(parts.front()).empty();
}

}  // namespace

std::string labelled_name(const std::string& machine, const Series& series, bool one_of_several) {
  auto parts = condition_labels(series.condition);
  if (!one_of_several && runs_on_cpu(series)) {
    parts.insert(parts.begin(), cpu_term);
  } else if (one_of_several || !(parts.empty() || begins_with_term(split_list(parts.front())))) {
    parts.insert(parts.begin(), series_name(series));
  }
  if (status_of(series) != status::ok) parts.push_back(status_of(series));
  std::erase(parts, "");
  return machine + (parts.empty() ? "" : " (" + join(parts, ", ") + ")");
}

std::string machine_in_title(const std::string& title) {
  constexpr std::size_t longest_unbroken_name = 78;  // A longer one is broken over lines.
  const std::string_view opening = table_title_opening;
  const auto zone = title.find(" UTC");
  const auto end = zone == std::string::npos ? zone : title.rfind(", ", zone);
  if (!title.starts_with(opening) || end == std::string::npos) return {};
  const auto name = title.substr(opening.size(), end - opening.size());
  return name.size() <= longest_unbroken_name ? name : "";
}

void take_label_from_name(Facts& texts) {
  const auto name = texts["machine"];
  if (!name.ends_with(')')) return;
  for (auto at = name.find(" ("); at != std::string::npos; at = name.find(" (", at + 1)) {
    const auto parts = split_list(name.substr(at + 2, name.size() - at - 3));
    if (!begins_with_term(parts)) continue;
    Strings condition;
    for (const auto& part : parts) {
      auto meaning = meaning_of_term(part);
      if (meaning.empty()) condition.push_back(part);
      texts.merge(meaning);
    }
    texts["machine"] = name.substr(0, at);
    texts.emplace("condition", join(condition, ", "));
    return;
  }
}

void take_label_from_heading(const std::string& heading, Facts& texts) {
  constexpr std::string_view before_driver = "driver ";
  for (const auto& part : split_list(heading)) {
    auto meaning = meaning_of_term(part);
    // The column Platform holds the whole heading, of which the platform is one part.
    if (!fact(meaning, "platform").empty()) texts.erase("platform");
    texts.merge(meaning);
    if (!part.starts_with(before_driver) || !texts.contains("backend")) continue;
    const auto name = part.substr(before_driver.size());
    const auto between = name.find(before_module_version);
    texts.emplace("driver", name.substr(0, between));
    if (between != std::string::npos)
      texts.emplace("kernel_module", name.substr(between + before_module_version.size()));
  }
}

}  // namespace gpulife
