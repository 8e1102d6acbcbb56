#include "compare/matching.hpp"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "record/text/series_text.hpp"
#include "support/sorting.hpp"

namespace gpulife {
namespace {

// The series of one side, each with its runs.
using Groups = std::vector<SeriesSummaries>;

// Rows of a table, and probes, are runs of one thing only on one machine. Nor are two series of
// one record, such as two versions of a platform installed side by side.
Groups group_runs(const SeriesSummaries& runs) {
  std::map<std::tuple<const SeriesKey&, int, std::string_view>, std::size_t> places;
  Groups groups;
  for (const auto* run : runs) {
    const auto& kind = *run->kind;
    const bool by_name = (kind.from_table && kind.device.empty()) || is_probe(kind.condition);
    const auto [place, is_new] = places.try_emplace(
        {kind, kind.repeat, by_name ? run->node() : std::string_view()}, groups.size());
    if (is_new) groups.emplace_back();
    groups[place->second].push_back(run);
  }
  return groups;
}

// Each of these says what two series must share, in one pass of the matching.
SeriesKey whole_key(const SeriesSummary& run) { return run.kind->key(); }
auto key_and_name(const SeriesSummary& run) {
  return std::tuple(whole_key(run), run.node(), run.kind->repeat);
}
SeriesKey devices_and_work(const SeriesSummary& run) {
  return without_environment(run.kind->key());
}

SeriesKey as_in_table(const SeriesSummary& run) {
  auto key = whole_key(run);
  key.condition = condition_in_table(key.condition);
  return key;
}

// The classic format names the machine, but not its model.
auto as_classic_row(const SeriesSummary& run) {
  return std::pair(run.node(), without_model(as_in_table(run)));
}

SeriesKey api_and_work(const SeriesSummary& run) {
  auto key = without_model(devices_and_work(run));
  key.platform.clear();
  return key;
}

Condition work_alone(const SeriesSummary& run) { return devices_and_work(run).condition; }
auto count_and_work(const SeriesSummary& run) { return std::pair(run.kind->gpus, work_alone(run)); }

bool any_pair(const SeriesSummary& /*one*/, const SeriesSummary& /*other*/) { return true; }
bool has_table(const SeriesSummary& one, const SeriesSummary& other) {
  return one.kind->from_table || other.kind->from_table;
}

// A table may not say which backend or how many GPUs.
bool fits_unnamed_row(const SeriesSummary& one, const SeriesSummary& other) {
  return (one.kind->backend.empty() || other.kind->backend.empty()) &&
         (one.kind->gpus == other.kind->gpus || one.kind->gpus == 0 || other.kind->gpus == 0);
}

// The last resort. On one machine, another API or device count is another question.
bool worth_comparing(const SeriesSummary& old_run, const SeriesSummary& new_run) {
  const auto& one = *old_run.kind;
  const auto& other = *new_run.kind;
  const bool alike =
      (one.backend == other.backend || one.backend.empty() || other.backend.empty()) &&
      (one.gpus == other.gpus || one.gpus == 0 || other.gpus == 0);
  return one.condition.cache == other.condition.cache &&
         one.condition.workload == other.condition.workload &&
         (alike || old_run.node() != new_run.node());
}

// Nothing is lost if the later job was merely given other devices.
std::optional<Loss> loss_in(const RecordSummary& later, const SeriesSummary& earlier,
                            int devices_needed) {
  const auto& kind = *earlier.kind;
  const auto backend = later.backends.find(kind.backend);
  const bool was_given_them =
      (later.missing_gpus && later.missing_gpus->backend == kind.backend) ||
      std::ranges::includes(earlier.record->device_choice, later.device_choice);
  if (later.node != earlier.node() || backend == later.backends.end() ||
      later.kind == record_kind::ab || later.interrupted || kind.on_cpu || !was_given_them) {
    return std::nullopt;
  }
  const auto platform = backend->second.devices.find(kind.platform);
  if (platform == backend->second.devices.end()) return Loss{backend->second.failure.get()};
  if (platform->second >= devices_needed) return std::nullopt;
  return Loss{.devices = platform->second, .devices_before = kind.gpus_in_node};
}

class Matcher {
 public:
  Matcher(const Side& old_side, const Side& new_side)
      : result_{{}, group_runs(old_side.runs), group_runs(new_side.runs)} {
    const bool one_each = result_.only_old.size() == 1 && result_.only_new.size() == 1;
    pair_sole_candidates(whole_key, any_pair, {});
    pair_sole_candidates(key_and_name, any_pair, {});
    pair_sole_candidates(as_in_table, has_table, {});
    pair_sole_candidates(as_classic_row, has_table, {});
    pair_rows_by_name(result_.only_old, result_.only_new, false);
    pair_rows_by_name(result_.only_new, result_.only_old, true);
    pair_sole_candidates(devices_and_work, any_pair, {});
    pair_failed_starts(result_.only_new, result_.only_old, true);
    pair_failed_starts(result_.only_old, result_.only_new, false);
    pair_sole_candidates(api_and_work, any_pair, {.exact = false});
    pair_sole_candidates(count_and_work, fits_unnamed_row, {.exact = false});
    pair_sole_candidates(work_alone, fits_unnamed_row, {.exact = false});
    find_losses(new_side.records);
    if (one_each) {
      pair_sole_candidates([](const SeriesSummary&) { return 0; }, worth_comparing,
                           {.exact = false, .same_work = false});
    }
    pair_lone_row(result_.only_old, result_.only_new, false);
    pair_lone_row(result_.only_new, result_.only_old, true);
  }

  Matching result() && { return std::move(result_); }

 private:
  // Pairs two series where they alone have some value of `shared`, and `fit` agrees.
  template <class Shared, class Fit>
  void pair_sole_candidates(const Shared& shared, const Fit& fit, const Match& pattern) {
    if (result_.only_old.empty() || result_.only_new.empty()) return;
    std::map<std::invoke_result_t<Shared, const SeriesSummary&>,
             std::array<std::vector<SeriesSummaries*>, 2>>
        candidates;
    for (auto& runs : result_.only_old) candidates[shared(*runs[0])][0].push_back(&runs);
    for (auto& runs : result_.only_new) candidates[shared(*runs[0])][1].push_back(&runs);
    for (const auto& [value, sides] : candidates) {
      const auto& [olds, news] = sides;
      if (olds.size() != 1 || news.size() != 1 || !fit(*olds[0]->front(), *news[0]->front()))
        continue;
      auto& match = result_.matches.emplace_back(pattern);
      match.old_runs.swap(*olds[0]);
      match.new_runs.swap(*news[0]);
    }
    std::erase(result_.only_old, SeriesSummaries());
    std::erase(result_.only_new, SeriesSummaries());
  }

  // Sets one series against each of the other side that fits, and says whether there was any.
  template <class Fit>
  bool pair_with_all(const SeriesSummaries& one, Groups& others, bool one_is_new, bool exact,
                     const Fit& fit) {
    return 0 < std::erase_if(others, [&](const SeriesSummaries& other) {
             if (!fit(*other[0])) return false;
             result_.matches.push_back({one_is_new ? other : one, one_is_new ? one : other, exact});
             return true;
           });
  }

  // A driver that fails in discovery leaves one row, which stands for all that it would have given.
  void pair_failed_starts(Groups& failed, Groups& others, bool failed_is_new) {
    std::set<std::string> backends;
    std::erase_if(failed, [&](const SeriesSummaries& runs) {
      const auto& kind = *runs[0]->kind;
      return kind.gpus == 0 && !kind.from_table && runs[0]->failures &&
             backends.insert(kind.backend).second &&
             pair_with_all(runs, others, failed_is_new, true, [&](const SeriesSummary& other) {
               return other.kind->backend == kind.backend;
             });
    });
  }

  // A row that does not say what it measured is set beside each series of the machine that it
  // names.
  void pair_rows_by_name(Groups& rows, Groups& others, bool row_is_new) {
    std::erase_if(rows, [&](const SeriesSummaries& runs) {
      const auto& row = *runs[0];
      const auto fits = [&](const SeriesSummary& other) {
        return other.node() == row.node() && !other.kind->backend.empty() &&
               fits_unnamed_row(row, other) &&
               as_in_table(row).condition == as_in_table(other).condition;
      };
      return row.kind->backend.empty() && pair_with_all(runs, others, row_is_new, false, fits);
    });
  }

  // One row that does not say what it measured is set beside each series of the other side.
  void pair_lone_row(Groups& rows, Groups& others, bool row_is_new) {
    if (!result_.matches.empty() || rows.size() != 1 || !rows[0][0]->kind->backend.empty()) return;
    const auto& row = *rows[0][0];
    const auto fits = [&](const SeriesSummary& other) {
      return !other.kind->backend.empty() && fits_unnamed_row(row, other) &&
             work_alone(row) == work_alone(other);
    };
    if (pair_with_all(rows[0], others, row_is_new, false, fits)) rows.clear();
  }

  void find_losses(const RecordSummaries& new_records) {
    auto nodes = by_node(new_records);
    for (auto& entry : nodes) entry.second = latest_records(entry.second);
    const auto lost_whole_series =
        std::erase_if(result_.only_old, [&](const SeriesSummaries& runs) {
          const auto& earlier = latest_run(runs);
          for (const auto* later : nodes[earlier.node()]) {
            const auto loss = loss_in(*later, earlier, earlier.kind->gpus);
            if (!loss) continue;
            result_.matches.push_back({.old_runs = runs, .loss = loss});
            return true;
          }
          return false;
        });
    if (lost_whole_series > 0) return;
    // A series on one GPU still works after the node has lost another.
    for (auto& match : result_.matches) {
      const auto& earlier = latest_run(match.old_runs);
      const auto loss =
          loss_in(*latest_run(match.new_runs).record, earlier, earlier.kind->gpus_in_node);
      if (loss && loss->devices) match.loss = loss;
    }
  }

  Matching result_;
};

}  // namespace

Condition condition_in_table(Condition condition) {
  const auto cache = std::exchange(condition.cache, Condition().cache);
  return {.cache = cache, .described = join(condition_labels(condition), ", ")};
}

Matching match_series(const Side& old_side, const Side& new_side) {
  auto matching = Matcher(old_side, new_side).result();
  std::unordered_map<const SeriesSummary*, std::size_t> places;
  for (const auto* run : old_side.runs) places.emplace(run, places.size());
  sort_by(matching.matches, [&](const Match& match) { return places[match.old_runs[0]]; });
  return matching;
}

}  // namespace gpulife
