#include "features/check/health.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "features/check/gpu_states.hpp"
#include "features/check/policy_rules.hpp"
#include "findings/caller.hpp"
#include "findings/diagnosis.hpp"
#include "findings/vendor.hpp"
#include "record/facts/partitions.hpp"
#include "record/text/series_text.hpp"
#include "support/clock.hpp"
#include "support/units.hpp"

namespace gpulife {
namespace {

// A backend that was not reached may be the one that has the GPUs.
bool all_backends_asked(const Record& record) {
  return std::ranges::none_of(record.backends, [](const Backend& backend) {
    return backend.survey.status == status::interrupted;
  });
}

FindingDrafts missing_gpus(const std::string& summary) {
  return {{.severity = severity::critical,
           .confirmed = true,
           .summary = summary,
           .fix = {"The doctor finds out why.", {"gpulife doctor"}}}};
}

FindingDrafts no_gpu(const CheckEvidence& evidence) {
  const auto& record = evidence.record();
  Strings reasons;
  for (const auto& series : record.series) {
    if (status_of(series) != status::absent) continue;
    const Fault lack{first_failure(series), series.backend};
    // The GPUs may be behind the driver that the caller's environment keeps from working.
    if (!callers_cause(record, lack).empty() && !evidence.criteria().backends_named) return {};
    if (callers_cause(record, lack).empty()) reasons.push_back(lack.text());
  }
  if (reasons.empty() || !(all_backends_asked(record) || evidence.criteria().backends_named))
    return {};
  return missing_gpus(fmt::format("no GPU ({})", join(reasons, "; ")));
}

FindingDrafts too_few_gpus(const CheckEvidence& evidence) {
  const int expected = gpus_expected(evidence.record(), evidence.criteria());
  if (expected == 0) return {};
  // For a policy a CPU device is no GPU, and policy-breach says so.
  if (!evidence.criteria().expected_gpus &&
      std::ranges::all_of(evidence.record().series, runs_on_cpu))
    return {};
  const int shown = gpus_shown(evidence.record());
  if (shown == 0 || shown >= expected || !all_backends_asked(evidence.record()) ||
      !no_gpu(evidence).empty())
    return {};
  const bool split = std::ranges::any_of(evidence.record().series, [](const Series& series) {
    return has_partitions(series.devices);
  });
  const auto* rule =
      find_rule(policy_rules_for(evidence.record(), evidence.criteria()), RuleSubject::gpus);
  return missing_gpus(fmt::format("only {} of {} GPUs found{}{}", shown, expected,
                                  split ? " (a GPU that is split counts once)" : "",
                                  citation(rule, evidence.record())));
}

FindingDraft too_slow(const Series& series, const Excess& excess, const std::string& against) {
  return {.severity = severity::warning,
          .confirmed = excess.times > 1,
          .summary = fmt::format("{} {} took {}{}, {}", backend_title(series.backend),
                                 lower(title_of(excess.limit.measure)),
                                 excess.unfinished ? "at least " : "",
                                 format_duration(excess.seconds), against),
          .fix = {"The doctor says where the time goes.", {"gpulife doctor"}}};
}

FindingDrafts limit_exceeded(const CheckEvidence& evidence) {
  FindingDrafts all;
  for (const auto& series : evidence.record().series) {
    // What a few GPUs take, all of them take at least.
    for (const auto& excess : excesses_of(series, limits_for(series, evidence.criteria()))) {
      all.push_back(
          too_slow(series, excess,
                   fmt::format("over the limit of {}{}{}", format_duration(excess.limit.seconds),
                               excess.times > 1 ? "" : " (measured once)",
                               citation(excess.limit.rule, evidence.record()))));
      const bool far_over =
          excess.seconds - excess.limit.seconds >= evidence.criteria().shares().far_over_limit();
      if (excess.times > 1 || far_over) all.back().severity = severity::critical;
    }
  }
  return all;
}

FindingDrafts no_baseline(const CheckEvidence& evidence) {
  const auto& baseline = evidence.criteria().baseline;
  FindingDrafts all;
  for (const auto* series : evidence.measured({})) {
    if (!baseline || !baseline_limits(*baseline, *series).empty()) continue;
    all.push_back(
        {.severity = severity::warning,
         .summary = fmt::format("the baseline has no times for {} ({})", series_name(*series),
                                device_model(*series)),
         .fix = {"Save one on a healthy node of this kind.", {"gpulife -o baseline.json"}}});
  }
  return all;
}

FindingDrafts slower_than_baseline(const CheckEvidence& evidence) {
  const auto& baseline = evidence.criteria().baseline;
  FindingDrafts all;
  for (const auto* series : evidence.measured({})) {
    const auto excesses =
        excesses_of(*series, baseline ? baseline_limits(*baseline, *series) : TimeLimits());
    // A column says more than the total that it is part of.
    const auto worst = std::ranges::max_element(excesses, {}, [](const Excess& excess) {
      return std::pair(excess.limit.measure != Measure(Column::total),
                       excess.seconds - excess.limit.usual_seconds);
    });
    if (worst == excesses.end()) continue;
    const double usual = worst->limit.usual_seconds;
    all.push_back(too_slow(*series, *worst,
                           fmt::format("against {} in the baseline", format_duration(usual))));
    all.back().seconds_lost = worst->seconds - usual;
  }
  return all;
}

// Any other call would have counted as a hang by then.
FindingDrafts driver_start_slow(const CheckEvidence& evidence) {
  FindingDrafts all;
  for (const auto& backend : evidence.record().backends) {
    const auto start_of = [](const Sample& sample) {
      return seconds_of(sample, Step::load).value_or(0) +
             seconds_of(sample, Step::discovery).value_or(0);
    };
    double longest = start_of(backend.survey);
    for (const auto& series : evidence.record().series) {
      if (series.backend != backend.name) continue;
      for (const auto& sample : series.samples) longest = std::max(longest, start_of(sample));
    }
    if (longest < evidence.criteria().shares().hang()) continue;
    all.push_back({.severity = severity::warning,
                   .confirmed = true,
                   .summary = fmt::format("{} took {} to start", backend_title(backend.name),
                                          format_duration(longest)),
                   .fix = {"The doctor says where the time goes.", {"gpulife doctor"}}});
  }
  return all;
}

// " in CUDA context", if a worker was cut short.
std::string where_cut_short(const Record& record) {
  const auto place = [](const std::string& backend, const Sample& sample) {
    return sample.status == status::interrupted && sample.failure
               ? fmt::format(" in {} {}", backend_title(backend), sample.failure->step)
               : "";
  };
  std::string text;
  for (const auto& backend : record.backends) text += place(backend.name, backend.survey);
  for (const auto& series : record.series) {
    for (const auto& sample : series.samples) text += place(series.backend, sample);
  }
  return text;
}

FindingDrafts unfinished(const CheckEvidence& evidence) {
  const auto& record = evidence.record();
  if (!record.interrupted) return {};
  if (fact(record.settings, setting_key::stopped) != "deadline")
    return {{.severity = severity::warning,
             .summary = "not finished: interrupted by a signal",
             .fix = {"Check again."}}};
  return {{.severity = severity::warning,
           .summary =
               fmt::format("not finished within {}: still at work{}",
                           format_duration(evidence.criteria().deadline), where_cut_short(record)),
           .fix = {"Raise --deadline, or let the doctor find where the time goes.",
                   {"gpulife doctor"}}}};
}

template <FindingDrafts (*apply)(const CheckEvidence&)>
FindingDrafts with_criteria(const Evidence& evidence) {
  return apply(dynamic_cast<const CheckEvidence&>(evidence));
}

constexpr Rule worker_stuck{"worker-stuck"};
constexpr Rule check_not_made{"not-checked"};

}  // namespace

Rules check_rules() {
  const Rules own{{"no-gpu", scope::check, with_criteria<no_gpu>},
                  {"too-few-gpus", scope::check, with_criteria<too_few_gpus>},
                  {"limit-exceeded", scope::check, with_criteria<limit_exceeded>},
                  {"policy-breach", scope::check, with_criteria<policy_breach>},
                  caller_rule,
                  {"no-baseline", scope::check, with_criteria<no_baseline>},
                  {"slower-than-baseline", scope::check, with_criteria<slower_than_baseline>},
                  {"unfinished", scope::check, with_criteria<unfinished>},
                  {"driver-start-slow", scope::check, with_criteria<driver_start_slow>},
                  {"policy-unchecked", scope::check, with_criteria<policy_unchecked>},
                  worker_stuck,
                  check_not_made};
  return joined_rules({shared_rules(), own});
}

std::vector<Finding> health_findings(const Record& record, const HealthCriteria& criteria) {
  return diagnose(CheckEvidence(record, criteria), check_rules());
}

int gpus_expected(const Record& record, const HealthCriteria& criteria) {
  const auto* rule = find_rule(policy_rules_for(record, criteria), RuleSubject::gpus);
  return criteria.expected_gpus.value_or(rule == nullptr ? 0 : static_cast<int>(rule->amount));
}

Finding stuck_worker_finding(int pid, const std::string& state, const std::string& wait_channel) {
  return make_finding(worker_stuck,
                      {.severity = severity::critical,
                       .confirmed = true,
                       .summary = fmt::format(
                           "an earlier worker is still stuck in the driver: process {}, state {}{}",
                           pid, state, said_if_known(", in {}", wait_channel)),
                       .fix = {"Read the kernel's log, and reboot when the node's jobs have ended.",
                               {"dmesg"},
                               as_root}});
}

Record unchecked_record(const std::string& node, const std::string& label) {
  return {.kind = record_kind::check,
          .started = utc_timestamp(unix_seconds()),
          .label = label,
          .node = {node},
          .findings = {make_finding(check_not_made, {.severity = severity::critical})}};
}

bool CheckEvidence::tolerates(const Fault& fault) const {
  const auto& counts = api_of(fault.backend).gpu_count_facts;
  const bool has_its_hardware = !counts.empty() && record().node.facts.contains(counts[0]);
  return !criteria_.backends_named && fault.series->gpus == 0 && !has_its_hardware &&
         gpus_shown(record()) > 0;
}

bool seems_slow(const Series& series, const HealthCriteria& criteria) {
  return !excesses_of(series, limits_for(series, criteria)).empty() ||
         (criteria.baseline &&
          !excesses_of(series, baseline_limits(*criteria.baseline, series)).empty());
}

}  // namespace gpulife
