#include "compare/match_judgement.hpp"

#include <algorithm>

#include "compare/summaries/run_facts.hpp"
#include "support/sorting.hpp"

namespace gpulife {
namespace {

std::optional<Shift> paired_shift(const Series& a, const Series& b, const Measure& measure) {
  const auto by_round = [&](const Series& series) {
    std::map<int, double> times;
    for (const auto& sample :
         is_first_build(measure) ? series.first_build.samples : series.samples) {
      const auto seconds = seconds_of(sample, measure);
      const bool counts =
          std::holds_alternative<StartMeasure>(measure) ? !sample.warmup : sample.counts();
      if (counts && seconds) times[sample.round] = *seconds;
    }
    return times;
  };
  const auto of_a = by_round(a);
  Values old_times;
  Values new_times;
  for (const auto& [round, seconds] : by_round(b)) {
    if (!of_a.contains(round)) continue;
    old_times.push_back(of_a.at(round));
    new_times.push_back(seconds);
  }
  if (old_times.empty()) return std::nullopt;
  return shift_within_pairs(old_times, new_times);
}

// Another process spares a run most of some steps, so both sides must have had one equally often.
void discount_shared_steps(const Match& match, Judgements& judgements) {
  const auto held = [](const SeriesSummaries& runs) {
    return std::ranges::count_if(runs, &SeriesSummary::gpu_was_held);
  };
  if (held(match.old_runs) * std::ssize(match.new_runs) ==
      held(match.new_runs) * std::ssize(match.old_runs))
    return;
  for (auto& judgement : judgements) {
    if (!is_shortened_by_other_process(judgement.measure)) continue;
    judgement.verdict = Verdict::inconclusive;
    judgement.cause = InconclusiveCause::other_process;
  }
}

// A run whose account lacks a part spent no time on it.
Levels levels_with_zeros(const SeriesSummaries& runs, const StartMeasure& part) {
  Levels levels;
  for (const auto* run : runs) {
    const auto* whole = run->level(part.whole());
    const bool has_account = std::ranges::any_of(*run->measures, is_start_part);
    if (const auto* level = run->level(part)) {
      levels.push_back(*level);
    } else if (whole != nullptr && has_account) {
      levels.push_back(level_of(Values(whole->samples)));
    }
  }
  return levels;
}

double median_of_runs(const Levels& levels) {
  Values medians;
  for (const auto& level : levels) medians.push_back(level.median);
  return median(std::move(medians));
}

// Nothing if a side lacks the measure.
std::optional<Judgement> set_against(const Match& match, const Measure& measure, bool paired,
                                     const Noise& noise) {
  const auto levels_in = [&](const SeriesSummaries& runs) {
    return is_start_part(measure) ? levels_with_zeros(runs, std::get<StartMeasure>(measure))
                                  : levels_of(runs, measure);
  };
  const auto before = levels_in(match.old_runs);
  const auto after = levels_in(match.new_runs);
  if (before.empty() || after.empty()) return std::nullopt;
  const auto shift =
      paired ? paired_shift(*match.old_runs[0]->whole, *match.new_runs[0]->whole, measure)
             : shift_between(before, after, noise);
  if (!shift) return std::nullopt;
  Judgement judgement{measure, median_of_runs(before), median_of_runs(after), *shift};
  if (is_first_build(measure)) {
    judgement.whole_seconds = typical_first_start(match.old_runs);
    const auto is_lone = [](const Levels& runs) {
      return runs.size() == 1 && runs[0].samples == 1;
    };
    if (is_lone(before) || is_lone(after)) judgement.own_min_delta = single_sample_stall_seconds;
  }
  return judgement;
}

// A record from before paths were followed has "child" where a later one has that child's parts.
bool divide_time_differently(const SeriesSummaries& runs, const Judgement& whole,
                             double least_seconds) {
  const StartMeasure children{std::get<StartMeasure>(whole.measure).event, startup_kind::child};
  return std::ranges::any_of(runs, &SeriesSummary::has_path) &&
         std::ranges::any_of(runs, [&](const SeriesSummary* run) {
           const auto* level = run->level(children);
           return !run->has_path && level != nullptr && level->median >= least_seconds;
         });
}

// The parts of a program's start are many and small. They have a false-alarm rate of their own, so
// that they take no power from the whole, and count only if they are a fair share of it.
Judgements judge_start_parts(const Match& match, const Judgement& whole, Criteria criteria,
                             std::size_t series_compared) {
  criteria.min_delta = std::max({criteria.min_delta, least_start_part_seconds,
                                 least_start_part_share * criteria.threshold * whole.old_seconds});
  auto runs = match.old_runs;
  runs.insert(runs.end(), match.new_runs.begin(), match.new_runs.end());
  Judgements parts;
  if (divide_time_differently(runs, whole, criteria.min_delta)) return parts;
  for (const auto& measure : measures_of(runs)) {
    if (!is_start_part(measure) ||
        Measure(std::get<StartMeasure>(measure).whole()) != whole.measure)
      continue;
    const auto part = set_against(match, measure, criteria.paired, {});
    if (part && std::max(part->old_seconds, part->new_seconds) >= criteria.min_delta)
      parts.push_back(*part);
  }
  sort_by(parts, &Judgement::measure);
  parts = judge(std::move(parts), criteria, series_compared);
  // They explain a change, and must not leave open what the whole has settled.
  if (whole.verdict != Verdict::inconclusive)
    std::erase_if(parts,
                  [](const Judgement& each) { return each.verdict == Verdict::inconclusive; });
  return parts;
}

// Then the two did different amounts of work, and only their starts can be compared.
bool were_stopped_differently(const Match& match) {
  return match.old_runs[0]->find_fact(until_fact) != match.new_runs[0]->find_fact(until_fact);
}

// A machine drifts no more than its whole starts scatter. One step that scatters far more, as an
// exit that waits for the GPU does, says nothing about drift.
Noise own_noise(const Match& match) {
  const auto* before = match.old_runs[0]->level(Column::total);
  const auto* after = match.new_runs[0]->level(Column::total);
  if (before == nullptr || after == nullptr) return {};
  return {.most_drift = std::max(scatter_of(*before), scatter_of(*after))};
}

}  // namespace

Judgements judge_match(const Match& match, const Criteria& criteria, std::size_t series_compared,
                       const PeerNoise& peers) {
  const auto of_kind = peers.find(match.new_runs[0]->kind);
  // A timed program is stopped when it is ready, so its Total would only repeat that time.
  const bool only_start =
      were_stopped_differently(match) ||
      (match.old_runs[0]->kind->condition.workload == timed_program &&
       std::holds_alternative<StartMeasure>(match.old_runs[0]->measures->front()));
  std::size_t nodes = 1;
  Judgements measures;
  for (const auto& measure : measures_of(match.old_runs)) {
    if (is_start_part(measure) || (only_start && !std::holds_alternative<StartMeasure>(measure)))
      continue;
    const bool has_peers = of_kind != peers.end() && of_kind->second.contains(measure);
    auto noise = has_peers ? of_kind->second.at(measure) : own_noise(match);
    // A slow node affords one first build, which must not leave all its comparisons open.
    if (is_first_build(measure)) noise.single_sample = single_sample_noise;
    const auto both = set_against(match, measure, criteria.paired, noise);
    if (!both) continue;
    nodes = std::max(nodes, noise.peers);
    measures.emplace_back(*both).own_threshold = own_threshold(criteria, match.new_runs, measure);
  }
  // Peers that lend each other their scatter also share the false-alarm rate.
  auto judgements = judge(std::move(measures), criteria.for_series(*match.old_runs[0]->kind),
                          series_compared * nodes);
  discount_shared_steps(match, judgements);
  if (!judgements.empty() && std::holds_alternative<StartMeasure>(judgements[0].measure)) {
    const auto parts = judge_start_parts(match, judgements[0], criteria, series_compared * nodes);
    judgements.insert(judgements.begin() + 1, parts.begin(), parts.end());
  }
  return judgements;
}

}  // namespace gpulife
