#include "features/fleet/rollout/rollout_text.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "compare/drivers.hpp"
#include "features/diff/public.hpp"
#include "features/fleet/fleet_text.hpp"
#include "record/text/series_text.hpp"
#include "support/host_ranges.hpp"
#include "support/units.hpp"

namespace gpulife {
namespace {

constexpr std::size_t letters_of_rollout_nodes = 40;
constexpr const char* pause_rollout = "Pause the rollout, and run 'gpulife doctor' there.";

std::string change_across_nodes(const Rollout& rollout, const std::vector<SeriesComparison>& groups,
                                Verdict verdict) {
  const auto strongest = largest_change(groups, verdict);
  if (!strongest) return {};
  return fmt::format("{}, {}{}", across_text(rollout, strongest->runs),
                     change_text(strongest->judgement),
                     groups.size() > 1 ? " on " + kind_heading(*strongest->kind) : "");
}

// "3 of 18 nodes are worse; across 18 nodes, ..."
std::string changed_nodes_text(const Rollout& rollout, Answer answer, std::size_t count,
                               std::size_t all, const std::vector<SeriesComparison>& groups) {
  const bool worse = answer == Answer::regression;
  Strings parts{count == 0 ? ""
                           : fmt::format("{} of {} {} {}", count, counted(all, "node"),
                                         count == 1 ? "is" : "are", worse ? "worse" : "better"),
                change_across_nodes(rollout, groups, worse ? Verdict::slower : Verdict::faster)};
  std::erase(parts, "");
  return join(parts, "; ");
}

std::string failures_sentence(const Rollout& rollout, FailureChange failure_change,
                              std::string_view when) {
  Strings nodes;
  for (const auto& change : rollout.nodes) {
    if (change.failure_change == failure_change) nodes.push_back(change.node);
  }
  if (nodes.empty()) return {};
  return fmt::format("{} {} {}.", host_ranges(nodes, letters_of_rollout_nodes),
                     nodes.size() > 1 ? "fail" : "fails", when);
}

Trouble failure_change_trouble(const NodeChange& change) {
  Trouble trouble{change.node, TroubleKind::failed, "", ask_doctor_there};
  if (change.failed_run != nullptr) {
    trouble = failure_trouble(*change.failed_run);
  } else if (change.loss) {
    trouble.what = backend_title(change.failed_kind->backend) + ": " + loss_text(*change.loss);
  } else if (change.failed != nullptr) {
    trouble = failure_trouble(*change.failed);
  } else {
    return {change.node, TroubleKind::unproved, "not compared, no series in common",
            "Measure both sides with the same flags."};
  }
  if (change.failure_change == FailureChange::now_fails)
    trouble.cause = "that did not happen before";
  if (change.failure_change == FailureChange::still_fails)
    trouble.cause = "the old side failed too";
  if (change.failure_change == FailureChange::may_fail_more)
    trouble.cause = "more failures than before are not proved";
  return trouble;
}

// What changed on every node is in the report's table, and sets no node apart.
Trouble slowdown_trouble(const Rollout& rollout, const Change& change) {
  Trouble trouble{change.node(), TroubleKind::slower, change_text(change.judgement)};
  Strings causes{slow_devices_text(change.devices)};
  bool has_new_driver = false;
  for (const auto& [difference, nodes] : rollout.facts) {
    if (!std::ranges::binary_search(nodes, change.node())) continue;
    const bool is_driver = is_driver_version(difference.key, *change.runs[0]);
    has_new_driver |= is_driver;
    if (is_driver || nodes.size() == rollout.nodes.size()) continue;
    const auto fix = fix_for(difference.key, difference.new_values[0], change.judgement.measure);
    if (causes.size() < 2 || !fix.empty()) {
      causes.push_back(fmt::format("{} changed from {} to {}", short_fact_title(difference.key),
                                   old_text(difference), new_text(difference)));
    }
    if (!fix.empty() && change.devices.empty()) trouble.advice = fix;
  }
  if (trouble.advice.empty()) trouble.advice = has_new_driver ? pause_rollout : ask_doctor_there;
  if (has_new_driver && causes.size() == 1) causes.emplace_back("the driver is new");
  std::erase(causes, "");
  trouble.cause = join(causes, "; ");
  trouble.seconds = change.judgement.delta();
  return trouble;
}

std::string nodes_without_first_build(const Rollout& rollout) {
  const auto count = static_cast<std::size_t>(
      std::ranges::count_if(rollout.nodes, &NodeChange::lacks_first_build));
  if (count == 0) return {};
  return fmt::format("The first build was not compared{}.",
                     count == rollout.nodes.size() ? "" : " on " + counted(count, "node"));
}

std::string paired_nodes_headline(const Rollout& rollout) {
  const auto answer = rollout.answer();
  const auto all = counted(rollout.nodes.size(), "node");
  const auto open = rollout.nodes_with(Answer::inconclusive).size();
  // "No change was found" would be false of a table's rows, whose times may differ a lot.
  if (const auto* single = rollout.largest_in_single_samples();
      single != nullptr && answer == Answer::inconclusive)
    return fmt::format("No verdict from single samples, but on {}, {}", single->node(),
                       change_text(single->judgement));
  if (answer == Answer::inconclusive)
    return fmt::format("Inconclusive: no change was found, but {} of {} cannot be judged", open,
                       all);
  if (answer == Answer::same) {
    // Without every node's own proof, the groups speak only for their typical node.
    double bound = 0;
    for (const auto& change : rollout.nodes) bound = std::max(bound, open == 0 ? change.bound : 0);
    for (const auto& group : rollout.groups) bound = std::max(bound, open == 0 ? 0 : group.bound());
    return fmt::format(
        "No change that matters across {}: no step is slower by more than {} on {}{}", all,
        bound_text(bound), open == 0 ? "any node" : "the typical node",
        open == 0 ? "" : fmt::format(", though {} cannot be judged alone", open));
  }
  return fmt::format("{}: {}", capitalised(std::string(name_of(answer))),
                     changed_nodes_text(rollout, answer, rollout.nodes_with(answer).size(),
                                        rollout.nodes.size(), rollout.groups));
}

}  // namespace

Paragraph rollout_headline(const Rollout& rollout) {
  const auto answer = rollout.answer();
  Strings more{failures_sentence(rollout, FailureChange::now_fails, "now"),
               failures_sentence(rollout, FailureChange::still_fails, "on both sides"),
               untested_half_text(rollout.latest_runs), nodes_without_first_build(rollout)};
  if (const auto gone = rollout.only_old.size(); gone > 0)
    more.push_back(
        fmt::format("{} {} no new record.", counted(gone, "node"), gone == 1 ? "has" : "have"));
  if (const auto kept = rollout.kept_driver().size(); kept > 0)
    more.push_back(counted(kept, "node") + " did not change driver.");
  Strings not_tried;
  for (const auto& model : rollout.models) {
    if (!model.answer && !model.model.empty()) not_tried.push_back(model.model);
  }
  if (!not_tried.empty()) more.push_back(fmt::format("Not tried: {}.", spoken_list(not_tried)));
  if (!rollout.damage.empty())
    more.push_back(counted(rollout.damage.size(), "damaged record") + " skipped.");
  const auto changes = rollout.changes();
  if (!changes.empty() && changes[0]->judgement.verdict == Verdict::faster &&
      answer == Answer::improvement)
    more.push_back(fmt::format("The largest change is on {}: {}.", changes[0]->node(),
                               change_text(changes[0]->judgement)));
  if (answer == Answer::improvement && !rollout.is_settled())
    more.emplace_back("But a slowdown in another step is not ruled out.");
  return Headline{.answer = paired_nodes_headline(rollout) + ".",
                  .caveats = more,
                  .is_bad = answer == Answer::regression}
      .paragraph();
}

std::string across_text(const Rollout& rollout, const SeriesSummaries& runs) {
  return "across " + counted(runs.size(), "node") +
         (rollout.node(runs[0]->node()).kept_driver ? " that kept their driver" : "");
}

std::string model_sentence(const Rollout& rollout, const ModelChange& model) {
  Strings parts;
  const auto count = static_cast<std::size_t>(std::ranges::count_if(
      model.tried, [&](const auto& name) { return rollout.node(name).answer == model.answer; }));
  const auto all = counted(model.tried.size(), "node");
  if (model.answer == Answer::same) {
    parts.push_back("no change that matters across " + all);
  } else if (model.answer == Answer::inconclusive) {
    parts.push_back(fmt::format("{} of {} cannot be judged", count, all));
  } else if (model.answer) {
    parts.push_back(
        changed_nodes_text(rollout, *model.answer, count, model.tried.size(), model.groups));
  }
  if (!model.kept_driver.empty())
    parts.push_back(counted(model.kept_driver.size(), "node") + " did not change driver");
  if (!model.only_old.empty())
    parts.push_back("no new record of " + counted(model.only_old.size(), "node"));
  return fmt::format("{} {}.", model_answer(model), capitalised(join(parts, "; ")));
}

std::string model_answer(const ModelChange& model) {
  return fmt::format("{}: {}.", model.model.empty() ? "Unknown model" : model.model,
                     model.answer ? name_of(*model.answer) : "not tried");
}

std::string reason_for(const NodeChange& change) {
  if (change.largest) {
    const auto* largest = &change.largest->judgement;
    if (largest->changed()) return change_text(*largest);
    if (largest->cause == InconclusiveCause::other_process)
      return "another process was on the GPU on one side only";
    return change_text(*largest) + (largest->cause == InconclusiveCause::single_sample
                                        ? ", in a single sample"
                                        : ", within the noise");
  }
  auto failure = change.failed == nullptr ? "" : failure_text(*change.failed);
  if (change.loss)
    failure = backend_title(change.failed_kind->backend) + ": " + loss_text(*change.loss);
  if (change.failed_run != nullptr) {
    const auto& failures = change.failed_run->failures;
    failure =
        failure_with_backend(*change.failed_run) +
        (failures.lasting ? ""
                          : fmt::format(" ({} of {} samples)", failures.failed, failures.tried));
  }
  if (change.failure_change == FailureChange::now_fails) return "now fails: " + failure;
  if (change.failure_change == FailureChange::now_works) return "failed and now works";
  if (change.failure_change == FailureChange::still_fails) return "fails on both sides: " + failure;
  if (change.failure_change == FailureChange::may_fail_more)
    return "may fail more often: " + failure;
  if (change.failure_change == FailureChange::works) return {};
  return failure.empty() ? "no series in common; measure both sides with the same flags" : failure;
}

Troubles rollout_troubles(const Rollout& rollout) {
  auto troubles = contents_troubles(rollout.new_contents);
  // A node that the rollout has not reached must not be urged to follow it.
  const auto kept = rollout.kept_driver();
  std::erase_if(troubles, [&](const Trouble& each) {
    return each.kind == TroubleKind::stray_driver && std::ranges::binary_search(kept, each.node);
  });
  for (const auto& change : rollout.nodes) {
    if (change.failure_change != FailureChange::works &&
        change.failure_change != FailureChange::now_works)
      troubles.push_back(failure_change_trouble(change));
  }
  auto slower = rollout.changes();
  std::erase_if(slower, [](auto* change) { return change->judgement.verdict != Verdict::slower; });
  const auto sets = sets_of_like(slower, changed_alike);
  for (std::size_t i = 0; i < sets.size(); ++i) {
    for (const auto* change : sets[i])
      troubles.emplace_back(slowdown_trouble(rollout, *change)).like_times = i;
  }
  for (const auto& node : rollout.only_old)
    troubles.push_back({node, TroubleKind::missing, "no new record", measure_again});
  return troubles;
}

Strings rollout_states(const Rollout& rollout, const Layout& layout) {
  Strings lines;
  const auto add = [&](std::string_view state, const Strings& nodes) {
    if (nodes.empty()) return;
    lines.push_back(fmt::format(
        "{} ({}): {}", state, nodes.size(),
        layout.in_full() ? node_list(nodes) : host_ranges(nodes, letters_of_rollout_nodes)));
  };
  add("Better", rollout.nodes_with(Answer::improvement));
  add("Inconclusive", rollout.nodes_with(Answer::inconclusive));
  add("Same", rollout.nodes_with(Answer::same));
  add("Did not change driver", rollout.kept_driver());
  add("No old record", rollout.only_new);
  add("Stale old record", rollout.old_contents.stale_nodes());
  add("Old record dated in the future", rollout.old_contents.in_future);
  return lines;
}

Strings rollout_notes(const Rollout& rollout) {
  auto notes = left_out_note(rollout.left_out);
  Strings by_peers;
  Strings with_failures;
  for (const auto& change : rollout.nodes) {
    if (change.judged_by_peers) by_peers.push_back(change.node);
    if (change.had_failures && change.failure_change == FailureChange::works)
      with_failures.push_back(change.node);
  }
  if (!with_failures.empty())
    notes.push_back(
        "Some samples failed, which does not decide the answer: " + node_list(with_failures) + ".");
  if (!by_peers.empty()) {
    notes.push_back(fmt::format(
        "Noise is estimated from the peers, so 'gpulife diff' on one node alone may give another "
        "answer ({}).",
        counted(by_peers.size(), "node")));
  }
  if (!rollout.held.empty())
    notes.push_back(
        fmt::format("Another process was on the GPU on one side only, so discovery, Setup, Exit "
                    "and Total are not judged: {}.",
                    node_list(rollout.held)));
  return notes;
}

}  // namespace gpulife
