#include "features/fleet/outliers.hpp"

#include <algorithm>

#include "stats/student_t.hpp"
#include "support/sorting.hpp"

namespace gpulife {
namespace {

// With so many degrees of freedom, Student's t is as good as normal.
constexpr double as_normal = 1000;

using OutliersByNode = std::map<std::string, Outlier>;

// Rows that name no device may be of unlike machines, whose columns differ freely. There a node
// must stand out against the scatter of the rows' whole times.
double least_difference(const Group& group) {
  if (!group.kind->device.empty()) return outlier_margin.seconds;
  Values sums;
  for (const auto* run : group.members) {
    sums.push_back(0);
    for (const Column column : all_columns) {
      const auto* level = run->level(column);
      if (level != nullptr && column != Column::total) sums.back() += level->median;
    }
  }
  return std::max(outlier_margin.seconds, outlier_deviations * robust_scatter(sums));
}

void note_outlier(OutliersByNode& outliers, Outlier outlier) {
  const auto [entry, is_new] = outliers.try_emplace(outlier.node(), outlier);
  if (is_new) return;
  auto& known = entry->second;
  known.measures.push_back(outlier.judgement.measure);
  const auto rank = [](const Outlier& each) {
    // In a table, Setup has no steps to stand for it.
    const bool has_parts =
        is_sum(each.judgement.measure) && each.runs[0]->level(Step::context) != nullptr;
    return std::tuple(each.judgement.measure != Measure(Column::total), !has_parts,
                      each.difference());
  };
  if (rank(outlier) <= rank(known)) return;
  outlier.measures = std::move(known.measures);
  known = std::move(outlier);
}

// Each node is judged as `diff` would judge it against the typical node, but by wider margins.
void judge_measure(Group& group, const Measure& measure, const Criteria& criteria,
                   OutliersByNode& slow, OutliersByNode& fast) {
  auto judged = group.members;
  std::erase_if(judged, [&](const SeriesSummary* run) {
    return run->level(measure) == nullptr ||
           (run->gpu_was_held && is_shortened_by_other_process(measure));
  });
  const auto levels = levels_of(judged.empty() ? group.members : judged, measure);
  if (levels.empty()) return;
  Values times;
  Values logarithms;
  for (const auto& level : levels) {
    times.push_back(level.median);
    logarithms.push_back(std::log(ratio_of(level.median, 1)));
  }
  auto& typical =
      group.typical[measure] = {lower_median(times), quantile(times, 0.25), quantile(times, 0.75)};
  auto norm = *std::ranges::find(levels, typical.seconds, &Level::median);
  Noise noise{.least_drift = drift_between_nodes, .single_sample = single_sample_noise};
  if (levels.size() >= fewest_to_show_scatter) {
    noise.peers = levels.size();
    noise.among_peers = robust_scatter(logarithms);
    typical.least_ratio =
        std::max(outlier_margin.ratio, std::exp(outlier_deviations * noise.among_peers));
    // Among many nodes, the typical time no longer has the noise of one.
    norm = {.median = norm.median, .samples = levels.size()};
  }
  for (std::size_t i = 0; i < judged.size(); ++i) {
    const double ratio = ratio_of(times[i], typical.seconds);
    // Nearly all nodes are within the margins, and need no test.
    if (std::abs(times[i] - typical.seconds) <= criteria.min_delta ||
        std::max(ratio, 1 / ratio) < outlier_margin.ratio)
      continue;
    const Shift shift{std::log(ratio), shift_between({norm}, {levels[i]}, noise).error, as_normal};
    const auto judgement = judge({{measure, typical.seconds, times[i], shift}}, criteria)[0];
    if (!judgement.changed()) continue;
    note_outlier(judgement.verdict == Verdict::slower ? slow : fast,
                 {{{judged[i]}, group.kind, judgement}, {measure}});
  }
}

}  // namespace

void judge_group(Group& group) {
  const Criteria criteria{.threshold = outlier_margin.ratio - 1,
                          .min_delta = least_difference(group),
                          .false_alarm_rate = two_sided_p(outlier_deviations, as_normal)};
  OutliersByNode slow;
  OutliersByNode fast;
  for (const auto& measure : all_measures()) judge_measure(group, measure, criteria, slow, fast);
  for (auto& [name, outlier] : slow) {
    outlier.devices = devices_behind(*outlier.runs[0], outlier.difference(), group.members);
    group.slow.push_back(outlier);
  }
  for (const auto& [name, outlier] : fast) {
    if (!slow.contains(name)) group.fast.push_back(outlier);
  }
  for (auto* outliers : {&group.slow, &group.fast})
    sort_descending_by(*outliers, &Outlier::difference);
}

}  // namespace gpulife
