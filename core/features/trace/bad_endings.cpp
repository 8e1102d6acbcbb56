#include "features/trace/bad_endings.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "compare/summaries/trace_summary.hpp"
#include "record/text/failure_text.hpp"
#include "support/text.hpp"

namespace gpulife {
namespace {

// Nothing for one that exited inside a driver's call, since that call has to be named.
std::optional<int> bad_exit_status(const Series& process) {
  const auto* failed = first_failure(process);
  if (failed == nullptr || !failed->failure || !failed->failure->call.empty()) return {};
  return exit_status_of(*failed->failure);
}

}  // namespace

bool exited_before_first_kernel(const Record& record, const Series& process) {
  return bad_exit_status(process) && !has_unseen_calls(record) &&
         std::ranges::none_of(record.series, [](const Series& each) {
           return std::ranges::any_of(each.samples, [](const Sample& run) {
             const auto first = run.metrics.find(metric_key::first_launch);
             return first != run.metrics.end() && first->second.value > 0;
           });
         });
}

std::string bad_ending_of(const Series& process) {
  if (const auto* failed = first_failure(process)) return failure_text(*failed);
  for (const auto* sample : runs_to_show(process)) {
    const auto open = std::ranges::find(sample->profile, "in-progress", &ProfileEntry::kind);
    if (open != sample->profile.end()) return "last seen inside " + open->name;
  }
  return {};
}

std::string bad_ending_sentence(const Record& record, const Series& process) {
  if (const auto exit_status = bad_exit_status(process)) {
    return fmt::format(
        "{} exited with status {}{}.", process.condition.program, *exit_status,
        exited_before_first_kernel(record, process) ? " before its first kernel" : "");
  }
  const auto ending = bad_ending_of(process);
  if (ending.empty()) return {};
  const auto* failed = first_failure(process);
  const char* link = " was ";
  if (failed != nullptr) {
    // A description may begin in any way, while the text for these statuses begins with a verb.
    const bool has_verb = (failed->status == status::crash || failed->status == status::error) &&
                          (!failed->failure || failed->failure->described.empty());
    link = has_verb ? " " : ": ";
  }
  return process.condition.program + link + ending + ".";
}

bool has_crashed_or_hung(const Record& record) {
  return std::ranges::any_of(record.series, [](const Series& process) {
    const auto* failed = first_failure(process);
    return failed != nullptr && failed->status != status::error;
  });
}

const Finding* possible_cause_of_failure(const Record& record) {
  // The other findings are about time, or follow from the failure.
  for (const std::string_view id : {"fork-after-init", "call-failed"}) {
    const auto found = std::ranges::find(record.findings, id, &Finding::id);
    if (found != record.findings.end()) return &*found;
  }
  return nullptr;
}

std::string bad_endings_text(const Record& record, std::size_t first) {
  constexpr std::size_t most_named = 3;
  Strings sentences;
  bool has_failed = false;
  for (std::size_t i = 0; i < record.series.size() && record.series[i].trial.empty(); ++i) {
    const auto& process = record.series[i];
    has_failed |= first_failure(process) != nullptr;
    if (i >= first && !bad_ending_of(process).empty())
      add_once(sentences, bad_ending_sentence(record, process));
  }
  if (!has_failed) return {};
  if (sentences.size() > most_named) {
    const auto more = sentences.size() - most_named;
    sentences.resize(most_named);
    sentences.push_back(
        fmt::format("{} more {} badly.", more, more == 1 ? "process ended" : "processes ended"));
  }
  if (const auto* cause = possible_cause_of_failure(record))
    sentences.push_back("A possible cause: " + cause->summary);
  return join(sentences, " ");
}

}  // namespace gpulife
