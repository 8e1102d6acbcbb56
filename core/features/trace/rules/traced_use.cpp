#include <fmt/core.h>

#include <algorithm>

#include "features/trace/rules/trace_rules.hpp"
#include "findings/traced.hpp"
#include "findings/vendor.hpp"

// Rules on whether, and how well, a traced program used its GPUs.
namespace gpulife {
namespace {

// In any run: one launch is enough to refute that there were none.
bool ever_launched(const Series& series) {
  return std::ranges::any_of(series.samples, [](const Sample& sample) {
    return sample.metrics.contains(metric_key::first_launch);
  });
}

// A claim that something never happened needs every process traced, to its own end. Only a process
// that was seen to end has a Total.
bool saw_everything(const Record& record) {
  const auto was_cut_short = [](const Sample& sample) {
    return !sample.total_seconds || sample.metrics.contains(metric_key::stopped_when_ready) ||
           (!sample.ok() && sample.status != status::error);
  };
  return record.notes.empty() && !record.interrupted &&
         std::ranges::none_of(record.series, [&](const Series& series) {
           return std::ranges::any_of(series.samples, was_cut_short);
         });
}

// A program that gave up early might have used the GPU later.
FindingDrafts unless_it_failed(const Record& record, FindingDraft found) {
  const auto* failed = record.series.empty() ? nullptr : first_failure(record.series[0]);
  if (found.evidence.empty() || failed == nullptr) return if_evident(found);
  found.confirmed = false;
  found.evidence.push_back(
      fmt::format("The program failed ({}), perhaps before it reached the GPU.",
                  failed->failure.value_or(Failure()).error));
  found.fix = {"Fix the program's own error first, and trace it again."};
  return {found};
}

FindingDrafts not_traced(const Evidence& evidence) {
  return if_evident({.severity = severity::warning,
                     .confirmed = true,
                     .summary = "Not all of the program could be traced, so calls may be missing.",
                     .evidence = texts_of(evidence.record().notes),
                     .fix = {"Trace the dynamically linked program that uses the GPU directly, and "
                             "keep LD_AUDIT and GPULIFE_TRACE in its environment."}});
}

std::string meaning_of_call(const ProfileEntry& call) {
  const auto api = std::ranges::find_if(vendor_list(), [&](const VendorNames& names) {
    return !names.call_prefix.empty() && call.name.starts_with(names.call_prefix);
  });
  // An API with one platform loads binaries, and its error says why; the others compile source.
  if (api != vendor_list().end() && !api->single_platform && call.step == "build")
    return "Its program does not build.";
  return meaning_of(api == vendor_list().end() ? "" : std::string(api->backend),
                    {.code = call.code})
      .meaning;
}

// Programs probe with calls that may fail, so this speaks only of a process that then did no work.
FindingDrafts call_failed(const Evidence& evidence) {
  FindingDraft found{.severity = severity::warning, .confirmed = true};
  for (const auto& process : evidence.record().series) {
    if (ever_launched(process) || traced_metric(process, metric_key::forked_after_start) > 0)
      continue;
    for (const auto* call : hopeless_calls(process)) {
      found.evidence.push_back(
          fmt::format("In {}, {} failed{}.", process.condition.program, call->name,
                      call->code ? fmt::format(" with error {}", *call->code) : ""));
      if (!found.summary.empty()) continue;
      found.summary =
          "A driver call failed, and the process launched no kernel. " + meaning_of_call(*call);
      found.fix = call->step == "build" || call->step == "launch"
                      ? Fix{"Read the program's own error output, and check that it was built for "
                            "this device."}
                      : Fix{"The doctor finds the cause and the fix.", {"gpulife doctor"}};
    }
  }
  return if_evident(found);
}

// Only suspected: a short-lived child without the tracer can slip by.
FindingDrafts no_gpu_api(const Evidence& evidence) {
  const auto& record = evidence.record();
  if (!saw_everything(record) ||
      std::ranges::count(record.series, "none", &Series::backend) < std::ssize(record.series))
    return {};
  Strings apis;
  for (const auto& names : vendor_list()) {
    if (!names.call_prefix.empty()) apis.emplace_back(names.title);
  }
  return unless_it_failed(
      record, {.severity = severity::warning,
               .summary = fmt::format("The program never called {}.", spoken_list(apis, "or")),
               .evidence = {"The tracer was loaded, and saw no such call in any process."},
               .fix = {"Check that it is a build with GPU support, that it is told to use the GPU, "
                       "and that a driver is installed.",
                       {"gpulife list"}}});
}

FindingDrafts gpu_unused(const Evidence& evidence) {
  const auto& record = evidence.record();
  if (!saw_everything(record) || std::ranges::any_of(record.series, ever_launched) ||
      !call_failed(evidence).empty())
    return {};
  FindingDraft found{
      .severity = severity::warning,
      .confirmed = true,
      .summary =
          "The program made a context, but never launched a kernel: its computing was not done "
          "there.",
      .fix = {"Look at the program's own choice of device; another driver will not help."}};
  for (const auto& use : device_uses(evidence)) {
    if (use.metric(metric_key::contexts) > 0) add_device(found, use, "made a context on");
  }
  return unless_it_failed(record, found);
}

// With peer access, another GPU's kernels may use its memory.
bool may_have_worked(const TracedDevice& use) {
  constexpr std::array kinds{metric_key::launches,        metric_key::graph_launches,
                             metric_key::bytes_to_device, metric_key::bytes_from_device,
                             metric_key::bytes_on_device, metric_key::copied_to_or_from};
  const auto opens_peers = [&](const ProfileEntry& call) {
    return contains(api_of(use.process.backend).peer_access_calls, call.name);
  };
  return traced_metric(use.process, metric_key::unplaced_work) > 0 ||
         std::ranges::any_of(kinds, [&](const char* kind) { return use.metric(kind) > 0; }) ||
         std::ranges::any_of(use.process.samples, [&](const Sample& sample) {
           return std::ranges::any_of(sample.profile, opens_peers);
         });
}

FindingDrafts context_unused(const Evidence& evidence) {
  const auto& record = evidence.record();
  if (!saw_everything(record) || std::ranges::none_of(record.series, ever_launched)) return {};
  FindingDraft found{
      .severity = severity::warning,
      .confirmed = true,
      .summary =
          "The program makes contexts on devices that it never uses, which costs time "
          "and their memory."};
  for (const auto& use : device_uses(evidence)) {
    if (use.metric(metric_key::contexts) == 0 || use.device().is_cpu() || may_have_worked(use))
      continue;
    add_device(found, use, "launched and copied nothing on");
    found.fix = with_vendor_fix(
        {"Choose the device before any other call, or show each process only its own GPU."},
        FixTopic::hide_gpus, api_of(use.process.backend));
  }
  return if_evident(found);
}

// Forking is harmless until the child calls the driver, and only such a child has a row.
FindingDrafts fork_after_init(const Evidence& evidence) {
  FindingDraft found{
      .severity = severity::warning,
      .summary =
          "A forked child calls a driver that its parent had already started, which "
          "drivers do not support.",
      .fix = {"Fork before the first GPU call, or start workers anew (in Python: the "
              "'spawn' start method)."}};
  for (const auto& process : evidence.record().series) {
    if (traced_metric(process, metric_key::forked_after_start) == 0) continue;
    const auto failed = hopeless_calls(process);
    found.confirmed |= !failed.empty();
    add_process(
        found, process,
        "is such a child" + (failed.empty() ? "" : ", and its " + failed[0]->name + " failed"));
  }
  return if_evident(found);
}

FindingDrafts child_crashed(const Evidence& evidence) {
  FindingDraft found{
      .severity = severity::warning,
      .confirmed = true,
      .summary =
          "A process that the program started has crashed, so some of its work may be missing.",
      .fix = {"Read the program's own error output, or run that process by itself."}};
  const auto& all = evidence.record().series;
  for (std::size_t child = 1; child < all.size(); ++child) {
    const auto* failed = first_failure(all[child]);
    if (failed == nullptr || failed->status != status::crash || !failed->failure) continue;
    const auto& failure = *failed->failure;
    add_process(
        found, all[child],
        "crashed with " + failure.error + (failure.call.empty() ? "" : " in " + failure.call));
  }
  return if_evident(found);
}

}  // namespace

Rules traced_use_rules() {
  return {{"not-traced", scope::trace, not_traced},
          {"call-failed", scope::trace, call_failed},
          {"child-crashed", scope::trace, child_crashed},
          {"no-gpu-api", scope::trace, no_gpu_api},
          {"gpu-unused", scope::trace, gpu_unused},
          {"fork-after-init", scope::trace, fork_after_init},
          {"context-unused", scope::trace, context_unused}};
}

}  // namespace gpulife
