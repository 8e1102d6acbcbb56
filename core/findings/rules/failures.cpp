#include <fmt/core.h>

#include <algorithm>

#include "findings/diagnosis.hpp"
#include "findings/vendor.hpp"

namespace gpulife {
namespace {

// Adds how to keep to the GPUs that work alone, if some do not, or not all together.
void add_way_around(const Evidence& evidence, Fix& fix) {
  Strings sound;
  std::string variable;
  bool any_failed = false;
  for (const auto& series : evidence.record().series) {
    if (series.trial != trial_kind::gpu_alone || series.samples.empty()) continue;
    const auto setting = split(fact(series.facts, fact_key::visible_alone_by), '=');
    const bool failed = std::ranges::any_of(evidence.faults(), [&](const Fault& fault) {
      const auto* gpu = fault.device();
      return fault.series == &series ||
             (gpu != nullptr && setting.size() == 2 && gpu->visibility_token == setting[1]);
    });
    any_failed |= failed;
    if (failed || first_failure(series) != nullptr || setting.size() != 2) continue;
    variable = setting[0];
    add_once(sound, setting[1]);
  }
  if (!any_failed && sound.size() > 1 && evidence.devices().empty()) {
    fix.sentence +=
        " Each GPU starts when it is the only one visible, so make fewer GPUs visible until then.";
    fix.commands.push_back(export_command(variable, sound[0]));
  }
  if (!any_failed || sound.empty()) return;
  fix.sentence += " Until then, the export keeps jobs on the GPUs that work, and needs no root.";
  fix.commands.push_back(export_command(variable, join(sound, ",")));
}

// A check's summary is a drain reason, so it starts with the fault's place.
FindingDraft as_drain_reason(const Evidence& evidence, const Fault& fault, FindingDraft found) {
  found.evidence.insert(found.evidence.begin(), found.summary);
  found.summary = (fault.kind == FaultKind::busy ? "busy: " : "") + fault.text();
  if (fault.kind == FaultKind::hang && layer_behind(evidence, fault))
    found.summary += ". " + found.evidence[0];
  if (fault.kind == FaultKind::once) found.summary.insert(0, "not repeated: ");
  return found;
}

// In a check each fault has its own draft. Elsewhere all share one that starts with the
// meaning.
template <class Explain>
FindingDrafts for_faults(const Evidence& evidence, FaultKind kind, const Explain& explain) {
  FindingDrafts all;
  for (const auto& fault : evidence.faults(kind)) {
    FindingDraft found = explain(fault);
    found.confirmed = true;
    if (evidence.is_check()) {
      found = as_drain_reason(evidence, fault, std::move(found));
      if (std::ranges::count(all, found.summary, &FindingDraft::summary) == 0) all.push_back(found);
      continue;
    }
    if (all.empty())
      all.push_back(
          {found.severity, true, found.summary, {}, {}, found.fix, {}, found.cause_is_open});
    add_once(all[0].evidence, fault.text() + ".");
    for (const auto& line : found.evidence) add_once(all[0].evidence, line);
    if (found.fix.sentence != all[0].fix.sentence) continue;
    for (const auto& command : found.fix.commands) add_once(all[0].fix.commands, command);
  }
  if (!all.empty() && all[0].severity == std::string_view(severity::critical))
    add_way_around(evidence, all[0].fix);
  return all;
}

Fix with_vendor_fix_for(const Fault& fault, FixTopic topic, Fix fix) {
  return with_vendor_fix(std::move(fix), topic, maker_for(fault), fault.device());
}

// A container hides other jobs, and a vendor may know of further ways to share a GPU.
bool is_seen_unused(const Evidence& evidence, const Fault& fault) {
  const auto* gpu = fault.device();
  if (gpu == nullptr || !evidence.node_fact("container").empty()) return false;
  const auto shows_use = [](const std::string& value) {
    return !contains(Strings{"", "0", "none", "off", "passthrough"}, value);
  };
  const auto may_be_shared = [&](const Vendor& vendor) {
    return std::ranges::any_of(vendor.sharing_facts, [&](const std::string& name) {
      return shows_use(fact(gpu->facts, name)) || shows_use(evidence.node_fact(name));
    });
  };
  return fact(gpu->facts, fact_key::other_processes) == "0" &&
         !shows_use(fact(gpu->facts, fact_key::graphics_processes)) &&
         std::ranges::none_of(vendors(), may_be_shared);
}

Fix fix_for_hang(const Evidence& evidence, const Fault& fault) {
  Fix fix{fmt::format("If it is only very slow, raise {}. Otherwise read the kernel's log, ",
                      evidence.is_check() ? "--deadline" : "--timeout"),
          {"dmesg"},
          as_root};
  if (is_seen_unused(evidence, fault)) {
    fix.sentence += "and reset the GPU, which no process is using.";
    return with_vendor_fix_for(fault, FixTopic::reset_gpu, fix);
  }
  // Only a process that sleeps in the kernel and takes no signal shows that the kernel is stuck.
  fix.sentence +=
      fault.failure().process_state.starts_with("D")
          ? "keep new jobs off the node, and reboot it when the running ones have ended."
          : "and keep new jobs off the node while it hangs.";
  return fix;
}

ErrorMeaning meaning_of_fault(const Fault& fault) {
  if (fault.sample->status != status::crash) return meaning_of(fault.backend, fault.failure());
  return {"The driver crashes the process.",
          {"Try another release of the driver, or send its vendor a report.", {report_command}}};
}

FindingDrafts gpu_hang(const Evidence& evidence) {
  return for_faults(evidence, FaultKind::hang, [&](const Fault& fault) {
    const auto& failure = fault.failure();
    auto found =
        layer_behind(evidence, fault)
            .value_or(with_leads(
                {.summary = evidence.a_gpu_works() ? "A GPU hangs at times: other starts worked."
                                                   : "The driver hangs.",
                 .evidence = {pollers_text(evidence)},
                 .fix = fix_for_hang(evidence, fault)},
                leads_for(evidence, fault)));
    found.severity = severity::critical;
    found.evidence.push_back(said_if_known(
        "The process was in state {}.",
        failure.process_state + said_if_known(", waiting in {}", failure.wait_channel)));
    return found;
  });
}

FindingDrafts wrong_result(const Evidence& evidence) {
  return for_faults(evidence, FaultKind::wrong_result, [](const Fault& fault) -> FindingDraft {
    return {
        .severity = severity::critical,
        .summary = "A device computes a wrong result without reporting an error.",
        .fix = with_vendor_fix_for(fault, FixTopic::test_memory,
                                   {"Take it out of service, and check its memory.", {}, as_root}),
        .cause_is_open = true};
  });
}

// With the installation at fault, the maker's other APIs fail too, and that is no second problem.
FindingDrafts driver_error(const Evidence& evidence) {
  if (cause_is_known(evidence)) return {};
  return for_faults(evidence, FaultKind::error, [&](const Fault& fault) {
    auto found = layer_behind(evidence, fault);
    if (!found) {
      const auto error = meaning_of_fault(fault);
      const auto leads = leads_for(evidence, fault);
      found = FindingDraft{.summary = error.meaning, .fix = error.fix};
      if (!error.is_certain || any_confirmed(leads)) found = with_leads(*found, leads);
    }
    found = with_driver_output(*found, *fault.sample);
    found->severity = evidence.tolerates(fault) ? severity::warning : severity::critical;
    return *found;
  });
}

FindingDrafts failed_once(const Evidence& evidence) {
  return for_faults(evidence, FaultKind::once, [&](const Fault& fault) -> FindingDraft {
    return {.severity = severity::warning,
            .summary = evidence.is_check()
                           ? "The driver failed, and no later try failed in that way."
                           : "The driver failed once, and the same work succeeded at another try.",
            .evidence = {meaning_of_fault(fault).meaning},
            .fix = {"Run again to see whether it returns, and read the kernel's log.", {"dmesg"}}};
  });
}

FindingDrafts trial_failed(const Evidence& evidence) {
  return for_faults(evidence, FaultKind::in_trial, [](const Fault& fault) -> FindingDraft {
    // A GPU need not have room for the doctor's extra contexts.
    return {.severity = means_busy(fault) ? severity::info : severity::warning,
            .summary = "The driver failed in a trial, in which the doctor had changed a setting.",
            .fix = {"Run the doctor again. If the same trial fails, avoid that setting. If another "
                    "one does, the driver fails now and then.",
                    {"gpulife doctor"}}};
  });
}

FindingDrafts hiding_failed(const Evidence& evidence) {
  return for_faults(evidence, FaultKind::hiding, [](const Fault&) -> FindingDraft {
    return {.severity = severity::warning,
            .summary = "A GPU was not tried alone, because gpulife could not hide the others.",
            .fix = {"The GPU is not at fault. Give the variable that hides devices as a plain list "
                    "of numbers, or measure without hiding.",
                    {"gpulife --no-hide"}}};
  });
}

FindingDrafts gpus_unlisted(const Evidence& evidence) {
  FindingDrafts all;
  for (const auto& backend : evidence.record().backends) {
    for (const auto& platform : backend.platforms) {
      const auto reason = fact(platform.facts, fact_key::devices_unlisted);
      if (reason.empty()) continue;
      all.push_back({.severity = severity::warning,
                     .summary = fmt::format("{} may have devices that were not tried: {}.",
                                            platform.name, reason),
                     .fix = {"Run gpulife once for each device, with only that one visible."}});
    }
  }
  return all;
}

const char* why_busy(const Fault& fault) {
  const bool shared = fault.series != nullptr && had_other_process(*fault.series);
  if (fault.failure().error_class == error_class::out_of_memory)
    return shared ? "another process is using it, and its memory is full." : "its memory is full.";
  if (!shared) return "it accepts no further process now.";
  const auto* gpu = fault.device();
  return gpu != nullptr && fact(gpu->facts, fact_key::compute_mode) == "exclusive"
             ? "another process has it, and it is in exclusive compute mode."
             : "another process has it, and it accepts no further one now.";
}

FindingDrafts gpu_busy(const Evidence& evidence) {
  auto all = for_faults(evidence, FaultKind::busy, [](const Fault& fault) -> FindingDraft {
    return {.severity = severity::warning,
            .summary = std::string("A GPU is busy, not broken: ") + why_busy(fault),
            .fix = {"Try again when the GPU is idle, or choose another with --devices."}};
  });
  if (evidence.is_check()) return all;
  auto found =
      all.empty()
          ? FindingDraft{.summary =
                             "Another process is using a GPU, so these times may differ from those "
                             "of an idle node.",
                         .fix =
                             {"Run again when the GPU is idle, or choose another with --devices."}}
          : all[0];
  for (const auto* device : evidence.devices()) {
    const auto owners = fact(device->facts, fact_key::other_process_ids);
    if (owners.empty()) continue;
    found.evidence.push_back(fmt::format("{} is in {} compute mode and used by process {}.",
                                         device_title(*device),
                                         fact(device->facts, fact_key::compute_mode), owners));
  }
  return if_evident(found);
}

}  // namespace

// A probe leaves the causes of errors to the doctor.
Rules failure_rules() {
  constexpr unsigned doctor_and_check = scope::doctor | scope::check;
  return {{"gpu-hang", doctor_and_check | scope::probe, gpu_hang},
          {"wrong-result", doctor_and_check | scope::probe, wrong_result},
          {"driver-error", doctor_and_check, driver_error},
          {"gpu-busy", doctor_and_check, gpu_busy},
          {"failed-once", doctor_and_check, failed_once},
          {"hiding-failed", doctor_and_check, hiding_failed},
          {"gpus-unlisted", doctor_and_check, gpus_unlisted},
          {"trial-failed", scope::doctor, trial_failed}};
}

}  // namespace gpulife
