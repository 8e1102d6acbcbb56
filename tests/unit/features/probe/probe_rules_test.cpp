#include "made_up_records.hpp"

namespace gpulife::testing::made_up {
namespace {

constexpr std::uint64_t probe_bytes = 100'000'000;

Observation timed(const Quantity& quantity, double seconds) {
  return {quantity, "s", {seconds, seconds * 1.01, seconds * 1.02}};
}

Series probed(Condition condition, const std::vector<Observation>& observations, int device = 0) {
  auto made = series(trial_kind::probe, {}, device);
  condition.device = device;
  made.condition = condition;
  made.samples.assign(3, {.probe = {observations}});
  return made;
}

Series copying(double seconds, Condition condition = {}, int device = 0) {
  condition.workload = workload::transfer;
  return probed(condition, {timed({observed::pinned_to_device, probe_bytes}, seconds)}, device);
}

Record probe_record(std::vector<Series> all) {
  return {.kind = record_kind::probe, .series = std::move(all)};
}

Cases transfer_cases() {
  return {{"numa-remote", "warning", "numactl --cpunodebind=1 --membind=1",
           [](bool faulty) {
             return probe_record({copying(faulty ? 0.02 : 0.01), copying(0.02, {.numa_node = 0}),
                                  copying(0.01, {.numa_node = 1})});
           },
           "info"},
          {"hiding-slows-copies", "warning", "with the GPU alone",
           [](bool faulty) {
             return probe_record({copying(faulty ? 0.013 : 0.011), copying(0.01, {.hide = false})});
           }},
          {"gpu-copies-slowly", "warning", "nvidia-smi topo -m",
           [](bool faulty) {
             return probe_record({copying(0.01), copying(faulty ? 0.016 : 0.014, {}, 1)});
           }},
          {"pcie-degraded", "warning", "generation 4 x4 instead of generation 4 x16",
           [](bool faulty) {
             // The near miss copies faster than that link could, so by another way.
             auto transfer = copying(faulty ? 0.02 : 0.002);
             transfer.samples[0].metrics = {{"link_generation", {4}},
                                            {"link_width", {4}},
                                            {"best_link_generation", {4}},
                                            {"best_link_width", {16}}};
             return probe_record({transfer});
           }},
          {"pcie-degraded", "warning", "generation 4 x4 instead of generation 5 x16",
           [](bool faulty) {
             // The monitor's best link is the slot's. The near miss has a slot that is merely
             // older.
             const double lanes = faulty ? 4 : 16;
             auto transfer = copying(0.02);
             transfer.devices[0].facts = {{"pcie_card_generation", "5"}, {"pcie_card_width", "16"}};
             transfer.samples[0].metrics = {{"link_generation", {4}},
                                            {"link_width", {lanes}},
                                            {"best_link_generation", {4}},
                                            {"best_link_width", {lanes}}};
             return probe_record({transfer});
           },
           "info"},
          {"pinning-helps", "info", "pays off from copy number", [](bool faulty) {
             return probe_record({probed(
                 {.workload = workload::transfer},
                 {timed({observed::pinning, probe_bytes}, 0.05),
                  timed({observed::pinned_to_device, probe_bytes}, 0.01),
                  timed({observed::pageable_to_device, probe_bytes}, faulty ? 0.016 : 0.014)})});
           }}};
}

Series in_memory(const char* kind, const std::vector<Observation>& observations) {
  return probed({.workload = workload::memory, .memory = kind}, observations);
}

Cases memory_cases() {
  return {{"untouched-memory-costs", "warning", "With managed memory",
           [](bool faulty) {
             return probe_record({in_memory(
                 "managed", {timed({observed::launch, 1000}, 0.002),
                             timed({observed::launch, probe_bytes}, faulty ? 0.005 : 0.0035)})});
           }},
          {"slow-atomics", "info", "on mapped memory",
           [](bool faulty) {
             return probe_record(
                 {in_memory("device", {timed({observed::atomics}, 0.001)}),
                  in_memory("mapped", {timed({observed::atomics}, faulty ? 0.005 : 0.003)})});
           }},
          {"leak", "warning", "more host memory", [](bool faulty) {
             Observation resident{{observed::host_memory}, "B"};
             for (int cycle = 0; cycle < 30; ++cycle)
               resident.values.push_back(2e6 * (faulty || cycle < 9 ? cycle : 9));
             return probe_record({probed({.workload = workload::leak}, {resident})});
           }}};
}

Cases launch_cases() {
  return {{"slow-episodes", "warning", "coincides with thermal throttling",
           [](bool faulty) {
             auto jitter =
                 probed({.workload = workload::jitter},
                        {timed({observed::launch}, 0.001), timed({observed::on_device}, 0.001)});
             const double slow = faulty ? 0.004 : 0.0014;
             jitter.samples[0].probe.periods = {
                 {0, 5, 5000, 0.001, 0.001, 0.001, Reading()},
                 {5, 2, 500, slow, slow, slow, Reading{.throttles = {"thermal"}}}};
             return probe_record({jitter});
           }},
          {"idle-slowdown", "warning", "nvidia-smi -i 0000:10:00.0 --lock-gpu-clocks=",
           [](bool faulty) {
             return probe_record(
                 {probed({.workload = workload::idle_gaps},
                         {timed({observed::launch}, 0.004), timed({observed::on_device}, 0.004),
                          timed({observed::launch, 0, 1}, 0.02),
                          timed({observed::on_device, 0, 1}, faulty ? 0.02 : 0.004)})});
           },
           "info"}};
}

}  // namespace

Cases probe_cases() {
  auto all = transfer_cases();
  for (const auto& more : {memory_cases(), launch_cases()})
    all.insert(all.end(), more.begin(), more.end());
  return all;
}

}  // namespace gpulife::testing::made_up
