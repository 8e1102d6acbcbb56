#include "compare/peers.hpp"

#include <algorithm>
#include <cmath>

#include "compare/summaries/run_facts.hpp"
#include "support/sorting.hpp"

namespace gpulife {
namespace {

double usual_excess(const SlowDevice& device, const SeriesSummaries& peers) {
  Values excesses;
  for (const auto* peer : peers) {
    const auto same = std::ranges::find_if(peer->slow_devices, [&](const SlowDevice& other) {
      return other.index == device.index && other.step == device.step;
    });
    excesses.push_back(same == peer->slow_devices.end() ? 0 : same->excess());
  }
  return excesses.empty() ? 0 : lower_median(std::move(excesses));
}

}  // namespace

Noise noise_among_peers(const Values& shifts) {
  return {.single_sample = single_sample_noise,
          .peers = shifts.size(),
          .among_peers = robust_scatter(shifts)};
}

SeriesComparison compare_peers(const std::vector<Match>& matches, const Criteria& criteria,
                               std::size_t series_compared, PeerNoise* noise) {
  SeriesComparison group;
  for (const auto& match : matches) {
    group.match.old_runs.push_back(match.old_runs[0]);
    group.match.new_runs.push_back(match.new_runs[0]);
  }
  for (const auto& measure : measures_of(group.match.old_runs)) {
    if (is_start_part(measure)) continue;
    Values before;
    Values after;
    Values shifts;
    for (const auto& match : matches) {
      const auto was = typical_seconds(match.old_runs, measure);
      const auto is = typical_seconds(match.new_runs, measure);
      if (!was || !is) continue;
      before.push_back(*was);
      after.push_back(*is);
      shifts.push_back(std::log(ratio_of(*is, *was)));
    }
    if (shifts.empty()) continue;
    group.judgements.push_back(
        {measure, median(before), median(after), shift_within_pairs(before, after)});
    if (noise != nullptr && shifts.size() >= fewest_to_show_scatter)
      (*noise)[group.match.new_runs[0]->kind][measure] = noise_among_peers(shifts);
  }
  for (auto& each : group.judgements) {
    each.own_threshold = own_threshold(criteria, group.match.new_runs, each.measure);
    if (is_first_build(each.measure))
      each.whole_seconds = typical_first_start(group.match.old_runs);
  }
  group.judgements =
      judge(std::move(group.judgements), criteria.for_series(group.kind()), series_compared);
  return group;
}

std::vector<Difference> fleet_differences(std::vector<Difference> differences) {
  for (auto& difference : differences) {
    for (auto* values : {&difference.old_values, &difference.new_values}) {
      for (auto& value : *values) value = rounded_value(difference.key, value);
      values->erase(std::unique(values->begin(), values->end()), values->end());
    }
  }
  std::erase_if(differences, [](const Difference& each) {
    return !may_explain(each.key) || each.old_values == each.new_values;
  });
  // Another driver shows in half a dozen facts, of which the first says it all.
  if (differences.empty() || differences[0].key != driver_fact) return differences;
  std::erase_if(differences, [driver = differences[0]](const Difference& each) {
    const auto holds = [](const std::string& whole, const std::string& part) {
      return contains(whole, part);
    };
    return each.key != driver_fact &&
           std::ranges::equal(each.old_values, driver.old_values, holds) &&
           std::ranges::equal(each.new_values, driver.new_values, holds);
  });
  return differences;
}

std::vector<FactChange> commonest_first(const std::vector<std::vector<Difference>>& by_node,
                                        const Strings& nodes) {
  std::map<Difference, std::size_t> places;
  std::vector<FactChange> changes;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    for (const auto& difference : by_node[i]) {
      const auto [place, is_new] = places.try_emplace(difference, changes.size());
      if (is_new) changes.push_back({difference});
      auto& names = changes[place->second].nodes;
      if (names.empty() || names.back() != nodes[i]) names.push_back(nodes[i]);
    }
  }
  sort_descending_by(changes, [](const FactChange& change) {
    return std::pair(cause_info_of(change.difference.key).likelihood != Likelihood::unlikely,
                     change.nodes.size());
  });
  return changes;
}

std::vector<FactChange> fact_changes(const std::vector<Match>& matches) {
  std::vector<std::vector<Difference>> differences;
  Strings nodes;
  for (const auto& match : matches) {
    differences.push_back(fleet_differences(differences_in({match})));
    nodes.push_back(match.new_runs[0]->node());
  }
  return commonest_first(differences, nodes);
}

std::vector<SlowDevice> devices_behind(const SeriesSummary& run, double lost_seconds,
                                       const SeriesSummaries& peers) {
  std::vector<SlowDevice> devices;
  double explained = 0;
  for (const auto& device : run.slow_devices) {
    const double lost = device.excess() - usual_excess(device, peers);
    if (lost < least_share_of_one_device * lost_seconds) continue;
    explained += lost;
    devices.push_back(device);
  }
  if (explained < least_share_of_slow_devices * lost_seconds) devices.clear();
  sort_descending_by(devices, &SlowDevice::excess);
  return devices;
}

bool changed_alike(const Change& one, const Change& other) {
  return one.kind->device == other.kind->device && one.judgement.changed() &&
         one.judgement.measure == other.judgement.measure &&
         one.judgement.verdict == other.judgement.verdict &&
         std::abs(one.judgement.shift.estimate - other.judgement.shift.estimate) <
             std::log(like_change_ratio);
}

}  // namespace gpulife
