#include "compare/node_records.hpp"

#include <algorithm>

#include "record/facts/vendor_names.hpp"
#include "support/sorting.hpp"

namespace gpulife {
namespace {

// The doctor and a check sample in other ways than a run, so their times are not pooled with its.
int preference(const RecordSummary* record) {
  if (!record->times_node() || record->kind == record_kind::list) return 0;
  if (record->kind == record_kind::check) return 1;
  return record->kind == record_kind::doctor ? 2 : 3;
}

bool same_kinds(const RecordSummary& one, const RecordSummary& other) {
  return std::ranges::equal(one.runs, other.runs, {}, &SeriesSummary::kind, &SeriesSummary::kind);
}

bool is_on_gpu(const SeriesSummary& run) { return !run.kind->on_cpu && run.kind->gpus > 0; }

// Nothing is lost if the later job was given no GPU, or did not ask the same driver.
bool shows_loss(const RecordSummary& later, const RecordSummary& earlier) {
  const auto was_asked = [&](const SeriesSummary& run) {
    return is_on_gpu(run) && later.backends.contains(run.kind->backend);
  };
  const auto chooses_other_drivers = [&](const auto& variable) {
    return !is_visibility_variable(variable.first) &&
           fact(earlier.device_choice, variable.first) != variable.second;
  };
  return later.times_node() && !later.interrupted && later.gpus.value_or(0) == 0 &&
         later.gpus_allowed != 0 && std::ranges::any_of(earlier.runs, was_asked) &&
         (later.missing_gpus || std::ranges::none_of(later.device_choice, chooses_other_drivers));
}

bool replaces_record(const RecordSummary& later, const RecordSummary& earlier) {
  if (later.is_table() && earlier.is_table() && later.started == earlier.started)
    return same_kinds(later, earlier);
  return !later.only_cpu() || earlier.gpus.value_or(0) == 0 || earlier.only_cpu() ||
         shows_loss(later, earlier);
}

// A probe's fault is cleared by the same probe, and any other by a run, a check or the doctor.
const RecordSummary* untested_fault(const RecordSummaries& records_newest_first) {
  std::map<std::string_view, GpuSet> tested_since;
  for (const auto* record : records_newest_first) {
    if (!record->times_node() && record->probe.empty()) continue;
    auto& tested = tested_since[record->probe];
    if (!std::ranges::includes(tested, *record->suspect_gpus)) return record;
    tested.insert(record->tested_gpus->begin(), record->tested_gpus->end());
  }
  return nullptr;
}

// The true place of a record from the future is not known, so a fault stands if it does with that
// record first or last.
const RecordSummary* standing_fault_in(RecordSummaries sorted) {
  if (const auto* fault = untested_fault(sorted)) return fault;
  sort_descending_by(sorted, &RecordSummary::in_future);
  if (sorted[0]->in_future && preference(sorted[0]) > 0 && sorted[0]->failed()) return sorted[0];
  return sorted[0]->in_future ? untested_fault(sorted) : nullptr;
}

// The one way in which later items displace earlier ones. Of equal ages, the last in the list is
// the later. The result has the oldest first.
template <class Item, class Age, class Replaces>
std::vector<Item> not_replaced(std::vector<Item> items, const Age& age,
                               const Replaces& replaces_it) {
  if (items.size() < 2) return items;
  sort_by(items, age);
  std::vector<Item> kept;
  for (const auto& item : items) {
    std::erase_if(kept, [&](const Item& earlier) { return replaces_it(item, earlier); });
    kept.push_back(item);
  }
  return kept;
}

bool replaces_series(const RecordedSeries& later, const RecordedSeries& earlier) {
  if (earlier.record->started.empty() || later.record->recency() == earlier.record->recency() ||
      later.record->node != earlier.record->node || later.record->kind != earlier.record->kind)
    return false;
  if (later.summary == nullptr || earlier.summary == nullptr) return true;
  if (!later.summary->has_times() && !later.summary->failures) return false;  // It was interrupted.
  const auto& one = *later.summary->kind;
  const auto& other = *earlier.summary->kind;
  // A driver that failed to start has no device count, and speaks for every count.
  return one.backend == other.backend && one.condition == other.condition &&
         (one.gpus == 0 || other.gpus == 0 ||
          (one.gpus == other.gpus && one.platform == other.platform));
}

}  // namespace

std::map<std::string, RecordSummaries> by_node(const RecordSummaries& records) {
  std::map<std::string, RecordSummaries> nodes;
  for (const auto* record : records) nodes[record->node].push_back(record);
  return nodes;
}

RecordSummaries newest_first(RecordSummaries records) {
  sort_by(records, &RecordSummary::recency);
  std::ranges::reverse(records);
  return records;
}

void drop_future_records(RecordSummaries& records) {
  if (!std::ranges::all_of(records, &RecordSummary::in_future))
    std::erase_if(records, [](const RecordSummary* record) { return record->in_future; });
}

RecordSummaries latest_records(const RecordSummaries& of_node) {
  auto latest = not_replaced(of_node, &RecordSummary::recency, [](auto* later, auto* earlier) {
    return preference(later) == preference(earlier) && later->probe == earlier->probe &&
           replaces_record(*later, *earlier);
  });
  if (latest.size() < 2) return latest;
  sort_descending_by(latest, [](const RecordSummary* record) {
    return std::pair(preference(record), std::string_view(record->probe));
  });
  return latest;
}

std::vector<RecordedSeries> latest_series(std::vector<RecordedSeries> all) {
  const auto age = [](const RecordedSeries& each) { return each.record->recency(); };
  const auto latest = not_replaced(all, age, replaces_series);
  std::erase_if(all,
                [&](const RecordedSeries& each) { return std::ranges::count(latest, each) == 0; });
  return all;
}

std::vector<const Record*> latest_of_each_label(std::span<const Record> records) {
  using Key = std::tuple<std::string_view, std::string_view, std::string_view>;
  std::map<Key, std::vector<const Record*>> alike;
  for (const auto& each : records)
    alike[{each.node.name, each.kind.name(), each.label}].push_back(&each);
  const auto age = [](const Record* record) { return recency_of(*record); };
  const auto replaces = [](const Record* later, const Record* earlier) {
    return !later->is_table() || later->started != earlier->started;
  };
  std::vector<const Record*> latest;
  for (auto& entry : alike)
    std::ranges::copy(not_replaced(std::move(entry.second), age, replaces),
                      std::back_inserter(latest));
  return latest;
}

NodeState state_of(const RecordSummaries& of_node) {
  const auto sorted = newest_first(of_node);
  NodeState state{latest_records(of_node), standing_fault_in(sorted)};
  const auto with_gpus = std::ranges::find_if(sorted, [](const RecordSummary* record) {
    return record->times_node() && std::ranges::any_of(record->runs, is_on_gpu);
  });
  if (with_gpus == sorted.end()) return state;
  state.last_with_gpus = *with_gpus;
  const auto lost = std::ranges::find_if(sorted, [&](const RecordSummary* record) {
    const bool may_be_later = record->recency() > (*with_gpus)->recency() ||
                              record->start_time > (*with_gpus)->start_time;
    return may_be_later && shows_loss(*record, **with_gpus);
  });
  if (lost != sorted.end()) state.lost_gpus = *lost;
  return state;
}

bool repeats(const RecordSummary& later, const RecordSummary& failed) {
  return later.kind == failed.kind && later.probe == failed.probe &&
         std::ranges::includes(*later.tested_gpus, *failed.suspect_gpus) &&
         (failed.failed() || !later.only_cpu());
}

const RecordSummary* failure_beside_runs(const NodeState& state) {
  const auto* first = state.latest[0];
  const RecordSummary* failed = nullptr;
  if (!first->failed())
    failed = state.lost_gpus == nullptr ? state.standing_fault : state.lost_gpus;
  for (const auto* record : state.latest) {
    const bool later_doctor = record->kind == record_kind::doctor && record != first &&
                              record->recency() >= first->recency();
    const auto keeps_failing = [](const SeriesSummary& run) { return run.failures.lasting; };
    if (record->critical || (later_doctor && std::ranges::any_of(record->runs, keeps_failing)))
      failed = record;
  }
  return failed;
}

Side side_of(const RecordSummaries& records) {
  Side side{records};
  std::map<std::string, int> preferred;
  for (const auto& [node, own] : by_node(records)) {
    const auto state = state_of(own);
    preferred[node] = preference(state.latest[0]);
    if (const auto* failed = failure_beside_runs(state)) side.failed = failed;
  }
  for (const auto* record : records) {
    if (record->times_node() && preference(record) < preferred[record->node]) {
      ++side.left_out;
      continue;
    }
    for (const auto& run : record->runs) side.runs.push_back(&run);
  }
  return side;
}

CurrentNode current_node(const RecordSummaries& records) {
  CurrentNode node{state_of(records)};
  node.failed = failure_beside_runs(node.state);
  const auto& latest = node.state.latest;
  for (const auto* record : latest) {
    // Checks are peers of each other, so a run does not displace one, as it does the doctor's.
    const bool is_displaced =
        (record->kind == record_kind::doctor || record->kind == record_kind::list) &&
        record != latest[0];
    if (!record->times_node() || is_displaced) continue;
    if (record->missing_gpus && node.failed == nullptr) node.failed = record;
    if (record->failed() && record->kind != record_kind::check) node.failed = record;
    for (const auto& run : record->runs) {
      if (run.kind->condition.workload == Condition().workload) node.runs.push_back(&run);
    }
  }
  return node;
}

bool CurrentNode::has_hidden_failure() const {
  return failed != nullptr && (!failed->failed() || std::ranges::count(state.latest, failed) == 0);
}

SeriesSummaries latest_driver_runs(const RecordSummaries& of_node) {
  const auto names_driver = [](const SeriesSummary& run) { return !run.driver.empty(); };
  const RecordSummary* latest = nullptr;
  for (const auto* record : of_node) {
    if (record->times_node() && (latest == nullptr || record->recency() >= latest->recency()) &&
        std::ranges::any_of(record->runs, names_driver))
      latest = record;
  }
  SeriesSummaries runs;
  if (latest == nullptr) return runs;
  const bool only_cpu = latest->only_cpu();
  for (const auto& run : latest->runs) {
    if (names_driver(run) && (only_cpu || !run.kind->on_cpu)) runs.push_back(&run);
  }
  return runs;
}

}  // namespace gpulife
