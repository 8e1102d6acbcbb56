#include "features/history/trend_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "compare/drivers.hpp"
#include "compare/summaries/run_facts.hpp"
#include "features/diff/public.hpp"
#include "features/fleet/public.hpp"
#include "record/text/series_text.hpp"
#include "report/cells.hpp"
#include "support/host_ranges.hpp"

namespace gpulife {
namespace {

constexpr std::size_t letters_of_trend_nodes = 60;

// "in the week of 2026-03-02", "at driver 550.1"
std::string when_text(const Trends& trends, const std::string& name) {
  const auto& by = trends.choice.by;
  return (by == PeriodKind::week ? "in " : (by == PeriodKind::date ? "on " : "at ")) +
         period_text(trends, name);
}

std::string model_text(const SeriesKind& kind) {
  return kind.device.empty() ? kind_heading(kind) : kind.device;
}

std::string series_text(const SeriesKind& kind) {
  return with_commas({series_name(kind), with_commas(condition_labels(kind.condition)),
                      kind.of_check ? "health check" : ""});
}

// A model is told once, whatever its series did. Nodes must also share the beginning and the facts.
bool is_like_trend(const TrendChange& one, const TrendChange& other) {
  if (one.scope == TrendScope::group)
    return one.kind->device == other.kind->device &&
           one.judgement.verdict == other.judgement.verdict;
  const auto difference_in = [](const DatedFact& fact) { return fact.change.difference; };
  return changed_alike(one, other) && one.began == other.began && one.sudden == other.sudden &&
         one.devices.empty() && other.devices.empty() &&
         std::ranges::equal(one.facts, other.facts, {}, difference_in, difference_in);
}

// A node that missed an update, or was rolled back, leaves its peers' trend without changing.
bool is_as_at_baseline(const Trends& trends, const TrendChange& change) {
  const double was = change.own_old_seconds();
  const double is = change.judgement.new_seconds;
  return change.scope == TrendScope::node_in_group &&
         std::max(was, is) <= trends.criteria.longest_tolerated(std::min(was, is));
}

// A node in a group is told by its own times, which a reader can look up, and not by expected ones.
std::string size_text(const Trends& trends, const TrendChange& change) {
  const auto& judgement = change.judgement;
  auto text = change_text(judgement);
  if (change.scope == TrendScope::node_in_group) {
    const auto name = title_of(judgement.measure);
    const auto now = format_duration(judgement.new_seconds);
    const auto peers = format_duration(judgement.old_seconds);
    if (is_as_at_baseline(trends, change)) {
      return fmt::format(
          "its peers got {} in {} (to about {}), but it takes {}, as at the baseline",
          change.peers_ratio > 1 ? "slower" : "faster", name, peers, now);
    }
    text = fmt::format("{} went from {} to {}, where {} is expected from the peers", name,
                       format_duration(change.own_old_seconds()), now, peers);
  }
  if (!change.total || change.total->measure == judgement.measure) return text;
  return fmt::format("{}; Total {} to {}", text,
                     format_duration(change.total->old_seconds / change.peers_total_ratio),
                     format_duration(change.total->new_seconds));
}

std::string fact_change_text(const Difference& difference) {
  return fmt::format("{} {} to {}", short_fact_title(difference.key), old_text(difference),
                     new_text(difference));
}

Strings nodes_with(const Trends& trends, Verdict verdict) {
  std::set<std::string> nodes;
  for (const auto* change : trends.changes()) {
    if (change->judgement.verdict != verdict) continue;
    for (const auto& node : change->nodes()) nodes.insert(node);
  }
  return {nodes.begin(), nodes.end()};
}

std::string failure_sentence(const Trends& trends, const FailedPeriod& failure) {
  const auto& run = latest_run(failure.period->runs);
  return fmt::format("{}, {} {}: {}.", capitalised(when_text(trends, failure.period->name)),
                     run.node(), failure.is_last ? "fails" : "failed", failure_with_backend(run));
}

std::string loss_sentence(const Match& match) {
  const auto& run = *match.old_runs[0];
  return fmt::format("{} has lost devices since the baseline. {}: {}.", run.node(),
                     backend_title(run.kind->backend), loss_text(match.loss.value_or(Loss())));
}

bool any_group_is(const Trends& trends, bool GroupTrend::*what) {
  return std::ranges::any_of(trends.groups, what);
}

std::string nothing_judged_text(const Trends& trends) {
  return fmt::format("nothing to compare, since no series has times after its baseline {}",
                     name_of(trends.choice.by));
}

// What the step from the baseline to the latest period leaves untested of the driver.
std::string untested_since_baseline(const Trends& trends) {
  std::vector<Match> matches;
  for (const auto& history : trends.histories) {
    if (const auto periods = history.since_baseline(); periods.size() > 1)
      matches.push_back({{periods.front()->runs.back()}, {periods.back()->runs.back()}});
  }
  return untested_half_text(matches);
}

// Only one series of a platform has a first build.
std::string first_build_since_baseline(const Trends& trends) {
  std::map<std::array<std::string_view, 3>, bool> is_compared;  // By node and platform.
  for (const auto& history : trends.histories) {
    const auto periods = history.since_baseline();
    const auto& run = history.last_run();
    const auto& kind = *run.kind;
    if (periods.size() < 2 || kind.condition.workload != Condition().workload) continue;
    is_compared[{run.node(), kind.backend, kind.platform}] |=
        kind.condition.cache == "cold" || (typical_seconds(periods.front()->runs, FirstBuild{}) &&
                                           typical_seconds(periods.back()->runs, FirstBuild{}));
  }
  std::set<std::string_view> nodes;
  for (const auto& [platform, compared] : is_compared) {
    if (!compared) nodes.insert(platform[0]);
  }
  if (nodes.empty()) return {};
  return fmt::format(
      "The first build was not compared with the baseline{}.",
      nodes.size() == trends.nodes.size() ? "" : " on " + counted(nodes.size(), "node"));
}

Headline node_headline(const Trends& trends) {
  Headline headline;
  auto& failures = headline.failures;
  for (const auto& [node, failure] : trends.failures)
    (failure.is_last ? failures : headline.caveats).push_back(failure_sentence(trends, failure));
  for (const auto& [node, match] : trends.losses) failures.push_back(loss_sentence(match));
  if (const auto& failed = trends.fleet.failed.nodes; failures.empty() && !failed.empty()) {
    failures.push_back(fmt::format("The latest record of {} has a failure: {}.", failed[0],
                                   failure_text(*trends.fleet.nodes.at(failed[0]).failed)));
  }
  if (const auto changes = trends.changes(); !changes.empty()) {
    const auto& change = *changes[0];
    headline.answer = capitalised(trend_sentence(trends, change));
    if (trends.groups.size() > 1)
      headline.answer += fmt::format(" The series is {}.", series_text(*change.kind));
    headline.is_bad = change.judgement.verdict == Verdict::slower;
  } else if (failures.empty()) {
    headline.answer = any_group_is(trends, &GroupTrend::is_judged)
                          ? "No change was found since the baseline."
                          : "There is " + nothing_judged_text(trends) + ".";
  }
  headline.caveats.push_back(untested_since_baseline(trends));
  headline.caveats.push_back(first_build_since_baseline(trends));
  return headline;
}

void add_trend_counts(const Trends& trends, Strings& parts) {
  for (const auto& like : like_changes(trends, TrendScope::group, true))
    parts.push_back(model_text(*like[0]->kind) + " got " +
                    std::string(name_of(like[0]->judgement.verdict)));
  std::map<Verdict, std::size_t, std::greater<>> alone;
  for (const auto& like : like_changes(trends, TrendScope::node_alone, true))
    alone[like[0]->judgement.verdict] += nodes_of(like).size();
  for (const auto& [verdict, count] : alone)
    parts.push_back(fmt::format("{} got {}", counted(count, "node"), name_of(verdict)));
  std::size_t left = 0;
  for (const auto& like : like_changes(trends, TrendScope::node_in_group, true))
    left += nodes_of(like).size();
  if (left > 0)
    parts.push_back(counted(left, "node") + " did not follow " + (left > 1 ? "their" : "its") +
                    " peers");
}

// Only those that have no proved slowdown in another series.
Strings unproved_nodes(const Trends& trends) {
  auto nodes = nodes_with(trends, Verdict::inconclusive);
  const auto slower = nodes_with(trends, Verdict::slower);
  std::erase_if(nodes, [&](const auto& node) { return std::ranges::binary_search(slower, node); });
  return nodes;
}

// The nodes that got slower by themselves, or that left the trend of their peers either way.
Troubles own_trend_troubles(const Trends& trends) {
  auto sets = like_changes(trends, TrendScope::node_in_group, true);
  for (auto& like : like_changes(trends, TrendScope::node_alone, true)) sets.push_back(like);
  Troubles troubles;
  for (std::size_t i = 0; i < sets.size(); ++i) {
    for (const auto* change : sets[i]) {
      const bool slower = change->judgement.verdict == Verdict::slower;
      if (!slower && change->scope == TrendScope::node_alone) continue;
      auto what = trend_sentence(trends, *change);
      what.pop_back();
      if (trends.groups.size() > 1) what += " (" + series_text(*change->kind) + ")";
      const auto facts = facts_text(trends, change->facts, change->began);
      Strings causes{slow_devices_text(change->devices),
                     facts.empty() ? "" : "also changed: " + facts};
      std::erase(causes, "");
      if (causes.empty() && slower) causes = {"no recorded fact changed then"};
      troubles.push_back({change->nodes()[0], slower ? TroubleKind::slower : TroubleKind::fast,
                          what, trend_advice(*change), join(causes, "; "), i,
                          change->judgement.delta()});
    }
  }
  return troubles;
}

}  // namespace

std::vector<LikeChanges> like_changes(const Trends& trends, TrendScope scope, bool lasting) {
  LikeChanges wanted;
  std::set<std::string> told;
  for (const auto* change : trends.changes()) {
    if (change->scope != scope || change->lasts != lasting || !change->judgement.changed())
      continue;
    if (scope == TrendScope::group || told.insert(change->node()).second) wanted.push_back(change);
  }
  return sets_of_like(wanted, is_like_trend);
}

Strings nodes_of(const LikeChanges& changes) {
  std::set<std::string> nodes;
  for (const auto* change : changes) {
    for (const auto& node : change->nodes()) nodes.insert(node);
  }
  return {nodes.begin(), nodes.end()};
}

std::string period_text(const Trends& trends, const std::string& name) {
  const auto& by = trends.choice.by;
  return by == PeriodKind::date
             ? name
             : (by == PeriodKind::week ? "the week of " : name_of(by) + " ") + name;
}

std::string facts_text(const Trends& trends, const std::vector<DatedFact>& facts,
                       const std::string& usual_period, std::size_t nodes) {
  constexpr std::size_t most_told = 4;
  Strings texts;
  for (const auto& [period, fact] : facts) {
    if (trends.choice.by == PeriodKind::driver && fact.difference.key == driver_fact) continue;
    auto text = fact_change_text(fact.difference);
    if (fact.nodes.size() < nodes) text += " on " + counted(fact.nodes.size(), "node");
    texts.push_back(period == usual_period ? text : text + " " + when_text(trends, period));
  }
  return join(with_rest_counted(texts, most_told - 1, "other fact"), "; ");
}

std::string trend_sentence(const Trends& trends, const TrendChange& change) {
  const auto size = size_text(trends, change);
  if (!change.judgement.changed()) {
    const bool was_held = change.judgement.cause == InconclusiveCause::other_process;
    return fmt::format("no verdict: since {}, {}. But {}.", period_text(trends, change.from), size,
                       was_held ? "another process was on the GPU on one side only"
                                : "the samples are too few or too noisy to prove that");
  }
  const auto began = period_text(trends, change.began);
  if (change.apart_from_update) {
    return fmt::format(
        "{}, but that did not begin with the update to {}. --by week shows when it began.", size,
        began);
  }
  if (!change.sudden) {
    return fmt::format("{} little by little since about {}: {}.", name_of(change.judgement.verdict),
                       began, size);
  }
  return fmt::format("{}, {}.{}",
                     change.began == change.to ? when_text(trends, change.began) : "since " + began,
                     size, change.lasts ? "" : " The latest records prove no slowdown.");
}

std::string cause_sentences(const Trends& trends, const TrendChange& change) {
  const auto facts = facts_text(trends, change.facts, change.began, change.members.size());
  const auto* then = change.sudden ? "then" : "about then";
  return (change.devices.empty() ? "" : slow_devices_text(change.devices) + ". ") +
         (facts.empty() ? fmt::format("Nothing else that is recorded changed {}.", then)
                        : fmt::format("Also changed {}: {}.", then, facts));
}

std::string trend_line(const Trends& trends, const LikeChanges& changes) {
  const auto& largest = *changes[0];
  const auto nodes = nodes_of(changes);
  auto subject =
      largest.scope == TrendScope::group
          ? fmt::format("{}, {}", model_text(*largest.kind), counted(nodes.size(), "node"))
          : host_ranges(nodes, letters_of_trend_nodes);
  const bool of_several_nodes = largest.scope != TrendScope::group && nodes.size() > 1;
  const auto place = with_commas({of_several_nodes ? largest.nodes()[0] : "",
                                  trends.groups.size() > 1 ? series_text(*largest.kind) : ""});
  if (!place.empty())
    subject += fmt::format(" ({}{})", changes.size() > 1 ? "most on " : "", place);
  return trim(fmt::format("{}: {} {} {}", subject, trend_sentence(trends, largest),
                          cause_sentences(trends, largest), trend_advice(largest)));
}

std::string trend_advice(const TrendChange& change) {
  if (!change.lasts || change.judgement.verdict != Verdict::slower) return {};
  for (const auto& [period, fact] : change.facts) {
    const auto& difference = fact.difference;
    auto fix = fix_for(difference.key, difference.new_values[0], change.judgement.measure);
    // The fact may have changed back since.
    const auto* now = change.members[0]->last_run().find_fact(difference.key);
    if (!fix.empty() && change.devices.empty() && fact.nodes.size() == change.members.size() &&
        now != nullptr && now->value == difference.new_values[0])
      return fix;
  }
  return change.scope == TrendScope::group ? "Run 'gpulife doctor' on one of them."
                                           : ask_doctor_there;
}

Troubles trend_troubles(const Trends& trends) {
  auto troubles = own_trend_troubles(trends);
  // The history of a time says more than today's distance from the peers.
  std::set<std::pair<std::string, TroubleKind>> told;
  for (const auto& each : troubles)
    told.emplace(each.node, each.kind == TroubleKind::slower ? TroubleKind::slow : each.kind);
  for (auto& trouble : fleet_troubles(trends.fleet)) {
    if (!told.contains({trouble.node, trouble.kind})) troubles.push_back(std::move(trouble));
  }
  for (const auto& [node, match] : trends.losses) {
    troubles.push_back({node, TroubleKind::fewer_gpus,
                        "since the baseline, " + loss_text(match.loss.value_or(Loss())),
                        ask_doctor_there});
  }
  for (const auto& [node, failure] : trends.failures) {
    if (contains(trends.fleet.failed.nodes, node)) continue;
    troubles.push_back({node, TroubleKind::failed_earlier,
                        fmt::format("{}, {}", when_text(trends, failure.period->name),
                                    failure_trouble(latest_run(failure.period->runs)).what),
                        "Run 'gpulife check' there.", "the latest record has no failure"});
  }
  for (const auto& node : unproved_nodes(trends)) {
    troubles.push_back({node, TroubleKind::unproved,
                        "may be slower than at the baseline, which is not proved", measure_again});
  }
  return troubles;
}

Paragraph trend_headline(const Trends& trends) {
  if (trends.nodes.size() == 1) return node_headline(trends).paragraph();
  Strings parts;
  add_trend_counts(trends, parts);
  if (const auto open = unproved_nodes(trends).size(); open > 0)
    parts.push_back(counted(open, "node") + " may be slower");
  if (parts.empty()) {
    parts.push_back(any_group_is(trends, &GroupTrend::is_judged)
                        ? "no change in time was found since the baseline"
                        : nothing_judged_text(trends));
  }
  auto today = fleet_problems(trends.fleet);
  if (!trends.losses.empty()) today.push_back(fmt::format("{} lost devices", trends.losses.size()));
  if (const auto slow = trends.fleet.slow.nodes.size(); slow > 0)
    today.insert(today.begin(), fmt::format("{} slow", slow));
  const auto changes = trends.changes();
  const bool bad =
      !trends.fleet.failed.nodes.empty() || !trends.losses.empty() ||
      (!changes.empty() && changes[0]->judgement.verdict == Verdict::slower && changes[0]->lasts);
  const auto answer = fmt::format("{}, {}: {}{}.", counted(trends.nodes.size(), "node"),
                                  counted(trends.periods, name_of(trends.choice.by)),
                                  join(parts, "; "), fleet_gaps(trends.fleet));
  const auto latest = today.empty() ? "" : "By the latest records: " + join(today, ", ") + ".";
  return Headline{
      .answer = answer,
      .caveats = {untested_since_baseline(trends), first_build_since_baseline(trends), latest},
      .is_bad = bad}
      .paragraph();
}

std::string trend_method(const Trends& trends) {
  Strings sentences;
  if (!trends.groups.empty()) {
    const auto& first = *std::ranges::min_element(trends.groups, {}, &GroupTrend::baseline_place);
    sentences.push_back(
        fmt::format("The baseline is {}, or a node's first record after that.",
                    period_text(trends, first.periods.at(first.baseline_place).name)));
  }
  sentences.push_back(rule_text(trends.criteria, format_duration(trends.criteria.min_delta)));
  if (any_group_is(trends, &GroupTrend::has_trend)) {
    sentences.push_back(fmt::format("With {} or more peers, a node is compared with their trend.",
                                    fewest_to_show_scatter));
  } else if (trends.choice.is_over_time() && trends.periods > fewest_to_show_scatter) {
    sentences.push_back(fmt::format("Noise is estimated from the variation from {0} to {0}.",
                                    name_of(trends.choice.by)));
  }
  return join(sentences, " ");
}

Strings trend_notes(const Trends& trends) {
  auto unjudged = trends.nodes;
  for (const auto& history : trends.histories) {
    if (history.since_baseline().size() > 1) unjudged.erase(history.last_run().node());
  }
  if (unjudged.empty() || unjudged.size() == trends.nodes.size()) return {};
  return {fmt::format("Not judged, since there are no times after their baseline {}: {}.",
                      name_of(trends.choice.by), node_list({unjudged.begin(), unjudged.end()}))};
}

}  // namespace gpulife
