#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "record/privacy.hpp"

namespace gpulife {

// What a fact is about. The same name may occur in several scopes, as `memory_bytes` does. In
// `calls` the name is a driver function's, and the value how often a traced program called it.
enum class FactScope { run, node, api, device, variable, calls };

// The stable name of a fact. Code chooses and compares facts by it, and never by their titles.
struct FactKey {
  FactScope scope = FactScope::run;
  std::string name;     // As the record spells it.
  std::string backend;  // Only in the scope `api`.

  // NOLINTNEXTLINE(modernize-use-nullptr): it takes the comparison with 0 for one of pointers.
  auto operator<=>(const FactKey&) const = default;
};

// What a fact's value is counted in.
enum class FactUnit { none, bytes };

// What it means when a fact differs between two runs.
enum class FactRole {
  setting,       // It may explain a change in time. A run that lacks it merely did not record it.
  problem,       // The same, but a run that lacks it did not have it.
  names_node,    // It only tells one node or device from another.
  names_series,  // It repeats a part of the SeriesKey.
  passing        // It differs at every run, and is never compared.
};

// One row of the table of facts. A fact without a row is a setting, titled by its name.
struct FactInfo {
  FactScope scope = FactScope::run;
  std::string_view name;
  std::string_view title;
  FactRole role = FactRole::setting;
  FactUnit unit = FactUnit::none;
  bool also_of_node = false;  // A device's fact whose title could be taken for the node's.
  std::string_view choices;   // All its values, with commas between them, if they are few.
};

FactInfo info_of(const FactKey& key);

// Facts of one scope that share a privacy class. A record's settings have the scope `run`, and the
// facts of a backend, a platform or a series have `api`.
struct FactClass {
  FactScope scope = FactScope::run;
  Privacy privacy = Privacy::withheld;
  std::string_view names;  // Separated by spaces.
};

// Nothing for a fact that has no class. Then --redact withholds both its name and its value.
std::optional<Privacy> privacy_of(const FactKey& key);

// The names of the facts that have a class.
std::vector<std::string> listed_facts(FactScope scope);

// The rows of the facts that a policy can require: the settings of a node or a device, but no
// sizes.
const std::vector<FactInfo>& requirable_facts();

// Whether the fact could be why one node is slower than its peers, or than it was.
bool may_explain(const FactKey& key);

// Whether a run that lacks the fact is known not to have had it, as with a variable that is unset.
bool absence_tells(const FactKey& key);

// "device persistence", "memory bytes", "CUDA library", "$CUDA_CACHE_PATH"
std::string fact_title(const FactKey& key);

// For a fleet's sentences, whose values carry their units: "persistence", "memory".
std::string short_fact_title(const FactKey& key);

// A size is rounded to a tenth of its unit, since the memory of like nodes differs by a few pages.
std::string rounded_value(const FactKey& key, const std::string& value);

}  // namespace gpulife
