#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "features/probe/probe_results.hpp"
#include "features/probe/probe_tuning.hpp"
#include "features/probe/rules/probe_rules.hpp"
#include "findings/vendor.hpp"
#include "support/units.hpp"

namespace gpulife {
namespace {

std::vector<DeviceSeries> transfers_in(const Evidence& evidence) {
  return probed_devices(evidence.record().series, workload::transfer);
}

std::string placement_text(const Series& series) {
  if (series.condition.numa_node) return fmt::format("on node {}", *series.condition.numa_node);
  return series.condition.hide ? "unbound" : "with its neighbours visible";
}

std::string penalty_text(const Penalty& penalty, const std::string& slow_place) {
  const auto& [slow, fast] = penalty;
  return fmt::format(
      "{}: {} takes {} times as long {} ({}) as {} ({}){}.", probed_title(*slow.series),
      slow.quantity.name, format_factor(penalty.factor()), slow_place, bandwidth_text(slow),
      placement_text(*fast.series), bandwidth_text(fast),
      penalty.repeated() ? "" : ", but in too few processes to be sure; raise --budget");
}

void weigh_penalty(FindingDraft& found, const Penalty& penalty, bool jobs_pay_it) {
  found.confirmed |= penalty.repeated();
  if (jobs_pay_it && penalty.repeated()) found.severity = severity::warning;
}

// After line encoding, in bytes a second each way. PCIe 1 and 2 use 8b/10b, and later ones
// 128b/130b.
double link_capacity(double generation, double lanes) {
  return lanes * (generation < 3 ? 0.25e9 * generation : 0.985e9 * std::pow(2, generation - 3));
}

FindingDrafts numa_remote(const Evidence& evidence) {
  FindingDraft found{.fix = {.sentence =
                                 "Bind the program to the GPU's NUMA node. Define this shell "
                                 "function, and put its name before the program.",
                             .cost = "The program then has only that node's CPUs and memory."}};
  double worst = 0;
  bool unbound_pays = false;
  for (const auto& transfers : transfers_in(evidence)) {
    const auto placements = placements_of(transfers);
    const auto& penalty = placements.unbound ? placements.unbound : placements.worst_node;
    if (!penalty) continue;
    weigh_penalty(found, *penalty, placements.unbound.has_value());
    found.evidence.push_back(penalty_text(*penalty, placement_text(*penalty->slow.series)));
    add_once(
        found.fix.commands,
        fmt::format(R"(near_gpu{0}() {{ numactl --cpunodebind={1} --membind={1} "$@"; }})",
                    transfers[0]->devices[0].index, *placements.best_node->condition.numa_node));
    worst = std::max(worst, penalty->factor());
    unbound_pays |= placements.unbound.has_value();
  }
  found.summary = fmt::format(
      "Copies take up to {} times as long {}.", format_factor(worst),
      unbound_pays
          ? "unless the program is bound to the GPU's NUMA node"
          : "from a far NUMA node, though programs that are not bound were not slowed here");
  return if_evident(found);
}

FindingDrafts hiding_slows_copies(const Evidence& evidence) {
  FindingDraft found{
      .summary = "Copies are slower while the other GPUs are hidden from the program.",
      .fix = {"Bind the program to the GPU's NUMA node, or pin its host buffers; the "
              "table shows which of the two helps."}};
  for (const auto& transfers : transfers_in(evidence)) {
    const auto penalty = placements_of(transfers).hidden;
    if (!penalty) continue;
    weigh_penalty(found, *penalty, true);
    found.evidence.push_back(penalty_text(*penalty, "with the GPU alone"));
  }
  return if_evident(found);
}

FindingDrafts gpu_copies_slowly(const Evidence& evidence) {
  FindingDraft found{
      .summary = "A GPU's copies are slower than its peer's, wherever the program is placed."};
  const auto all = transfers_in(evidence);
  for (const auto& transfers : all) {
    const auto penalty =
        runs_on_cpu(*transfers[0]) ? std::nullopt : penalty_against_peers(transfers, all);
    if (!penalty) continue;
    weigh_penalty(found, *penalty, true);
    found.evidence.push_back(
        fmt::format("{}: {} reaches {}, and on GPU {} {}.", probed_title(*transfers[0]),
                    penalty->slow.quantity.name, bandwidth_text(penalty->slow),
                    penalty->fast.series->devices[0].index, bandwidth_text(penalty->fast)));
    found.fix = with_vendor_fix(
        {"Compare the two slots, and look for other traffic on the slow one's PCIe switch."},
        FixTopic::compare_slots, *transfers[0]);
  }
  return if_evident(found);
}

FindingDrafts pinning_helps(const Evidence& evidence) {
  const Fix pin{.sentence = "Keep host buffers that are copied often in pinned memory.",
                .cost = "Pinned memory cannot be swapped, and takes time to allocate."};
  FindingDraft found{.confirmed = true};
  double best = 0;
  for (const auto& transfers : transfers_in(evidence)) {
    const auto& series = *transfers[0];
    for (const auto& pinning : timings_named(series, observed::pinning)) {
      const Timing pageable{&series, {observed::pageable_to_device, pinning.quantity.bytes}};
      const Timing pinned{&series, {observed::pinned_to_device, pinning.quantity.bytes}};
      if (runs_on_cpu(series) || !clearly_slower(pageable, pinned, probe_tuning::gain_by_pinning))
        continue;
      found.fix = with_vendor_fix(pin, FixTopic::pin_memory, api_of(series.backend));
      best = std::max(best, pageable.median() / pinned.median());
      const auto copies =
          static_cast<std::size_t>(pinning.median() / (pageable.median() - pinned.median())) + 1;
      found.evidence.push_back(fmt::format(
          "{}: {} pinned, {} pageable; pinning {} takes {}, which pays off from copy number {}.",
          probed_title(series), bandwidth_text(pinned), bandwidth_text(pageable),
          format_bytes(pinning.quantity.bytes), format_duration(pinning.median()), copies));
    }
  }
  found.summary = fmt::format("Copies to the device are up to {} times as fast from pinned memory.",
                              format_factor(best));
  return if_evident(found);
}

// A link's generation and width.
struct PcieLink {
  double generation = 0;
  double lanes = 0;

  double capacity() const { return link_capacity(generation, lanes); }
  std::string text() const { return fmt::format("generation {} x{}", generation, lanes); }
};

// The monitor's best link is that of the card and its slot together, so it takes the card's own
// figures to see a narrow or old slot. Many machines are built so, and that is only worth knowing.
FindingDrafts pcie_degraded(const Evidence& evidence) {
  FindingDraft broken{
      .severity = severity::warning,
      .summary = "Under load, a GPU's PCIe link is slower than the card and its slot allow.",
      .fix = {"Reseat the card and its riser, and look at the firmware's link settings.",
              {},
              as_root,
              "Downtime."}};
  FindingDraft limited{.summary =
                           "A GPU sits in a slot that is narrower or older than the card, and that "
                           "limits its copies.",
                       .fix = {"If the machine has a better slot, move the card there. Check that "
                               "the slot does not share its lanes.",
                               {},
                               as_root,
                               "Downtime."}};
  for (const auto& transfers : transfers_in(evidence)) {
    const auto& series = *transfers[0];
    const auto metric = [&](const char* name) { return metric_of(series, name).value_or(0); };
    const auto own = [&](const char* name) { return parse_number(device_fact(series, name)); };
    const PcieLink now{metric(metric_key::link_generation), metric(metric_key::link_width)};
    const PcieLink slot{metric(metric_key::best_link_generation),
                        metric(metric_key::best_link_width)};
    const PcieLink card{own(fact_key::pcie_card_generation).value_or(slot.generation),
                        own(fact_key::pcie_card_width).value_or(slot.lanes)};
    const bool is_broken_link = now.capacity() < slot.capacity();
    for (const auto& copy : timings_named(series, observed::pinned_to_device)) {
      // Copies faster than the link take another way, such as NVLink.
      const bool limits_copies =
          static_cast<double>(copy.quantity.bytes) <= now.capacity() * copy.median();
      if (!limits_copies || (!is_broken_link && slot.capacity() >= card.capacity())) continue;
      (is_broken_link ? broken : limited)
          .evidence.push_back(
              fmt::format("{}: {} instead of {}; pinned copies reach {}.", probed_title(series),
                          now.text(), (is_broken_link ? slot : card).text(), bandwidth_text(copy)));
      if (slot.lanes <= probe_tuning::narrow_slot_share * card.lanes)
        limited.severity = severity::warning;
    }
  }
  return if_evident(broken.evidence.empty() ? limited : broken);
}

}  // namespace

Rules transfer_rules() {
  return {{"numa-remote", scope::probes, numa_remote},
          {"hiding-slows-copies", scope::probes, hiding_slows_copies},
          {"pcie-degraded", scope::probes, pcie_degraded},
          {"gpu-copies-slowly", scope::probes, gpu_copies_slowly},
          {"pinning-helps", scope::probes, pinning_helps}};
}

}  // namespace gpulife
