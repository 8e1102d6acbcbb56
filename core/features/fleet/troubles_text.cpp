#include "features/fleet/troubles_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "features/diff/public.hpp"
#include "features/fleet/fleet_tuning.hpp"
#include "findings/vendor.hpp"
#include "record/text/failure_text.hpp"
#include "record/text/series_text.hpp"
#include "report/screen.hpp"
#include "support/host_ranges.hpp"
#include "support/sorting.hpp"

namespace gpulife {
namespace {

constexpr std::size_t letters_of_troubled_nodes = 60;

// The nodes that have the same troubles, which are told as those of the worst.
struct TroubledNodes {
  Strings nodes;
  std::span<const Trouble> troubles;
  bool times_differ = false;
};

bool must_be_drained(const SeriesSummary& run) {
  return run.failures && (run.failures.first->status == status::timeout ||
                          run.failures.first->status == status::wrong_result);
}

auto likeness_of(const Trouble& trouble) {
  return std::tuple(trouble.kind, trouble.like_times,
                    trouble.like_times ? std::string_view() : std::string_view(trouble.what),
                    std::string_view(trouble.cause), std::string_view(trouble.advice));
}

// The troubles are sorted by node, and a node's own by kind.
std::vector<TroubledNodes> troubled_nodes(const Troubles& troubles) {
  std::vector<std::span<const Trouble>> nodes;
  for (auto first = troubles.begin(); first != troubles.end();) {
    const auto last = std::find_if(first, troubles.end(),
                                   [&](const Trouble& each) { return each.node != first->node; });
    nodes.emplace_back(first, last);
    first = last;
  }
  sort_by(nodes, [](auto own) { return std::pair(own[0].kind, -own[0].seconds); });
  std::vector<TroubledNodes> sets;
  std::map<std::vector<decltype(likeness_of({}))>, std::size_t> places;
  for (const auto own : nodes) {
    decltype(places)::key_type key;
    for (const auto& trouble : own) key.push_back(likeness_of(trouble));
    const auto [place, is_new] = places.try_emplace(std::move(key), sets.size());
    if (is_new) sets.push_back({.troubles = own});
    auto& set = sets[place->second];
    set.nodes.push_back(own[0].node);
    set.times_differ |= !std::ranges::equal(own, set.troubles, {}, &Trouble::what, &Trouble::what);
  }
  return sets;
}

// A node that does not work is mended first, and its other troubles can wait.
std::string advice_for(const TroubledNodes& set, bool may_drain) {
  const auto& worst = set.troubles[0];
  if (worst.kind == TroubleKind::hung && may_drain) {
    return fmt::format("Drain {}, and run 'gpulife doctor' there.",
                       set.nodes.size() > 1 ? "them" : "it");
  }
  if (worst.kind <= TroubleKind::missing) return worst.advice;
  Strings sentences;
  for (const auto& trouble : set.troubles) {
    // General advice is for a node that has no other.
    const bool is_general =
        trouble.advice == ask_doctor_there || trouble.kind == TroubleKind::breach;
    if (!trouble.advice.empty() && (sentences.empty() || !is_general))
      add_once(sentences, trouble.advice);
  }
  return join(sentences, " ");
}

std::string trouble_entry(const TroubledNodes& set, bool may_drain, const Layout& layout) {
  Strings clauses;
  for (const auto& trouble : set.troubles) {
    add_once(clauses, trouble.what);
    if (!trouble.cause.empty()) add_once(clauses, trouble.cause);
  }
  const auto names =
      layout.in_full() ? node_list(set.nodes) : host_ranges(set.nodes, letters_of_troubled_nodes);
  return trim(fmt::format("{}{}: {}. {}", names,
                          set.times_differ ? " (times of " + set.nodes[0] + ")" : "",
                          join(clauses, "; "), advice_for(set, may_drain)));
}

std::string other_nodes_entry(TroubleKind kind, const Strings& nodes) {
  constexpr std::array states{"hung or wrong", "failed", "fewer GPUs",    "missing",
                              "slower",        "slow",   "policy breach", "stray driver",
                              "wrong date",    "stale",  "failed before", "not judged",
                              "unusually fast"};
  return fmt::format("Also {}: {}", states.at(static_cast<std::size_t>(kind)),
                     host_ranges(nodes, letters_of_troubled_nodes * 2 / 3));
}

std::string breach_advice(const PolicyRule& rule) {
  if (rule.subject == RuleSubject::age) return measure_again;
  if (rule.subject == RuleSubject::driver || rule.subject == RuleSubject::fact)
    return "Change the node, or the rule.";
  return ask_doctor_there;
}

}  // namespace

Trouble failure_trouble(const SeriesSummary& run) {
  Trouble trouble{run.node(), must_be_drained(run) ? TroubleKind::hung : TroubleKind::failed,
                  failure_with_backend(run), ask_doctor_there};
  const auto& sample = *run.failures.first;
  if (!sample.failure || !sample.failure->described.empty() || sample.status == status::absent)
    return trouble;
  auto failure = *sample.failure;
  auto subject = backend_title(run.kind->backend);
  if (failure.device)
    subject = fmt::format("{} {}", run.kind->on_cpu ? "device" : "GPU", *failure.device);
  failure.device.reset();
  failure.call.clear();
  if (sample.status == status::timeout) failure.detail.clear();
  trouble.what =
      trim(fmt::format("{} {}{}", subject, sample.status == status::wrong_result ? "gave a " : "",
                       failure_text(Sample{.status = sample.status, .failure = failure})));
  if (!run.failures.lasting && trouble.kind == TroubleKind::failed)
    trouble.cause = "a later try worked";
  return trouble;
}

Trouble failure_trouble(const RecordSummary& record) {
  const auto& runs = record.runs;
  auto worst = std::ranges::find_if(runs, must_be_drained);
  if (worst == runs.end() && !record.critical)
    worst = std::ranges::find_if(runs, [](const auto& run) { return run.failures.failed > 0; });
  if (worst != runs.end()) return failure_trouble(*worst);
  auto what = record.critical && !record.critical->summary.empty() ? record.critical->summary
                                                                   : failure_text(record);
  if (what.ends_with('.')) what.pop_back();
  const bool was_stopped = record.interrupted && !record.critical;
  return {record.node, TroubleKind::failed, what, was_stopped ? measure_again : ask_doctor_there};
}

std::string fix_for(const FactKey& key, const std::string& value, const Measure& slowed) {
  const auto is_slowed = [&](Step step) {
    return slowed == Measure(step) || slowed == Measure(column_of(step));
  };
  for (const auto& vendor : vendors()) {
    for (const auto& fix : vendor.fact_fixes) {
      if (fix.fact == key.name && contains(fix.values, value) &&
          std::ranges::any_of(fix.steps, is_slowed))
        return fix.sentence;
    }
  }
  return {};
}

Troubles with_breaches(Troubles troubles, const Compliance* compliance) {
  if (compliance == nullptr) return troubles;
  std::set<std::string> failed;
  std::set<std::pair<std::string, std::string>> told;  // Nodes, each with a fact.
  for (const auto& trouble : troubles) {
    if (trouble.kind <= TroubleKind::failed) failed.insert(trouble.node);
    for (const auto& name : trouble.told_facts) told.emplace(trouble.node, name);
  }
  for (const auto& breach : compliance->breaches) {
    if (!breach.is_certain) continue;
    const auto* rule = breach.rule;
    auto& trouble = troubles.emplace_back(Trouble{
        breach.node, TroubleKind::breach, breach.found + " (" + compliance->cited(breach) + ")",
        rule == nullptr ? ask_doctor_there : breach_advice(*rule)});
    if (rule == nullptr) {
      if (failed.contains(breach.node)) trouble.what = compliance->cited(breach);
    } else if (rule->subject == RuleSubject::fact && told.contains({breach.node, rule->name})) {
      trouble.what = "a breach of " + compliance->cited(breach);
    } else if (rule->subject == RuleSubject::time_limit ||
               rule->subject == RuleSubject::threshold) {
      trouble.like_times = static_cast<std::size_t>(rule->line);
    }
  }
  return troubles;
}

List trouble_list(Troubles troubles, std::size_t nodes, const Layout& layout, std::size_t most) {
  sort_by(troubles,
          [](const Trouble& each) { return std::pair(std::string_view(each.node), each.kind); });
  const auto sets = troubled_nodes(troubles);
  std::size_t hung = 0;
  for (const auto& set : sets)
    hung += set.troubles[0].kind == TroubleKind::hung ? set.nodes.size() : 0;
  const bool may_drain = hung == 1 || share_of(hung, nodes) <= most_share_to_drain;
  List list;
  std::map<TroubleKind, Strings> others;
  if (layout.in_full()) most = layout.steps ? sets.size() : layout.most_rows;
  for (const auto& set : sets) {
    if (list.items.size() < most) {
      list.add({trouble_entry(set, may_drain, layout)});
    } else {
      std::ranges::copy(set.nodes, std::back_inserter(others[set.troubles[0].kind]));
    }
  }
  for (const auto& [kind, names] : others) list.add({other_nodes_entry(kind, names)});
  if (!others.empty()) list.add({steps_hint("what is wrong with each of those")});
  return list;
}

void lead_with_troubles(Document& document, const Troubles& troubles, std::size_t nodes,
                        const Layout& layout) {
  const auto with_room = [&](std::size_t most) {
    auto whole = document;
    whole.emplace(whole.begin() + 1, trouble_list(troubles, nodes, layout, most));
    return whole;
  };
  // If the report is too long whatever the list says, cutting the list gains nothing.
  auto fitted = fit_to_screen(most_troubles_on_screen,
                              layout.in_full() ? most_troubles_on_screen : 1, with_room);
  document = layout.in_full() || fits_one_screen(fitted) ? std::move(fitted)
                                                         : with_room(most_troubles_on_screen);
}

}  // namespace gpulife
