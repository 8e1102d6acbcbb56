#include <fmt/core.h>

#include <algorithm>

#include "findings/diagnosis.hpp"
#include "findings/driver_chain.hpp"
#include "findings/traced.hpp"
#include "findings/vendor.hpp"
#include "record/text/series_text.hpp"

namespace gpulife {
namespace {

// Adds the CPU devices on which traced processes launched kernels. True if they used a GPU too.
bool add_traced_cpus(const Evidence& evidence, FindingDraft& found) {
  bool also_gpu = false;
  for (const auto& use : device_uses(evidence)) {
    if (use.metric(metric_key::launches) + use.metric(metric_key::graph_launches) == 0) continue;
    also_gpu |= !use.device().is_cpu();
    if (use.device().is_cpu()) add_device(found, use, "launched kernels on");
  }
  return also_gpu;
}

// Adds the CPU devices that a program gets if it takes the first. True if a GPU works too.
bool add_first_cpus(const Evidence& evidence, FindingDraft& found) {
  const bool also_gpu = evidence.a_gpu_works();
  for (const auto* series : evidence.measured()) {
    if (!also_gpu && runs_on_cpu(*series))
      found.evidence.push_back(fmt::format("The only usable device is {}, of {}.",
                                           device_model(*series), series->platform));
  }
  for (const auto& backend : evidence.record().backends) {
    if (!also_gpu || backend.platforms.empty()) continue;
    const auto& first = backend.platforms[0];
    if (!runs_on_cpu({.devices = first.devices})) continue;
    found.evidence.push_back(fmt::format(
        "{}'s platform 0 is {}, so a program that takes the first one will not use the GPU.",
        backend_title(backend.name), first.name));
    found.fix = with_vendor_fix(found.fix, FixTopic::prefer_gpu, api_of(backend.name));
  }
  return also_gpu;
}

FindingDrafts cpu_device(const Evidence& evidence) {
  if (evidence.record().settings.contains(setting_key::cpu_wanted)) return {};
  const bool traced = evidence.record().kind == record_kind::trace;
  FindingDraft found{.fix = {"If this node has a GPU, have programs choose a device of that type.",
                             {"gpulife list"}}};
  const bool also_gpu = traced ? add_traced_cpus(evidence, found) : add_first_cpus(evidence, found);
  // A program cannot do better there. The doctor still warns, since the node may have lost its GPU.
  if (traced && !also_gpu && !has_sign_of_gpu(evidence)) return {};
  found.severity = also_gpu ? severity::info : severity::warning;
  found.confirmed = traced || !also_gpu;
  found.summary = "Kernels run on the CPU, not on a GPU.";
  if (also_gpu) {
    found.summary = traced ? "Some kernels run on the CPU, though a GPU works."
                           : "Programs that take the first platform run on the CPU, not the GPU.";
  }
  if (!traced && !also_gpu) {
    found.fix.sentence =
        "If this node has no GPU, add --device-type cpu. Otherwise this shows what is missing.";
    if (has_broken_link(evidence)) found.fix = {"Fix the GPU problem that is described above."};
  }
  return if_evident(found);
}

}  // namespace

Rules cpu_device_rules() { return {{"cpu-device", scope::doctor | scope::trace, cpu_device}}; }

}  // namespace gpulife
