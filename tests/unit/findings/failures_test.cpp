#include <doctest/doctest.h>

#include "made_up_records.hpp"

namespace gpulife::testing::made_up {
namespace {

Record failing(const Sample& failure, const Facts& device_facts = {}) {
  auto record = working();
  record.series[0].samples = {failure};
  record.series[0].devices[0].facts = device_facts;
  return record;
}

Record with_facts(Record record, const Facts& facts, const Facts& environment = {}) {
  record.node = {.facts = facts, .environment = environment};
  return record;
}

Record with_icds(std::vector<InstalledDriver> drivers) {
  auto record = working();
  record.backends.push_back({.name = "opencl",
                             .drivers = std::move(drivers),
                             .platforms = {{.name = "Good", .devices = {gpu(0)}}}});
  return record;
}

const InstalledDriver good_icd{
    .name = "/etc/v/good.icd", .path = "/good.so", .alone = sample(), .platforms = {"Good"}};

Cases installation_cases() {
  const auto absent = failed(status::absent, "discovery");
  return {
      {"stub-library", "critical", "stub libcuda",
       [](bool faulty) { return discovery_error(faulty ? 34 : 3); }},
      {"driver-mismatch", "critical", "module is 550.1",
       [](bool faulty) {
         return with_facts(faulty ? discovery_error(803) : working(), {{"nvidia_module", "550.1"}});
       }},
      {"driver-mismatch", "warning", "NVML failed",
       [](bool faulty) {
         return with_facts(working(), {{"nvml_problem", "failed (18)"},
                                       {"nvml_error_code", faulty ? "18" : "999"}});
       }},
      {"fabric-manager", "critical", "PCI bus: 4",
       [](bool faulty) {
         return with_facts(discovery_error(faulty ? 802 : 999), {{"nvswitches", "4"}});
       }},
      {"no-device", "critical", "CUDA_VISIBLE_DEVICES is ''",
       [=](bool faulty) {
         return with_facts(faulty ? unlisted(absent) : working(), {},
                           {{"CUDA_VISIBLE_DEVICES", faulty ? "" : "0"}});
       }},
      {"gpu-missing", "warning", "1 of the node's 2", [](bool faulty) {
         return with_facts(working(),
                           {{"nvidia_pci_gpus", "2"}, {"nvidia_device_files", faulty ? "2" : "1"}});
       }}};
}

Cases icd_cases() {
  return {
      {"icd-broken", "warning", "mv -- '/etc/v/a b.icd' '/etc/v/a b.icd.off'",
       [](bool faulty) {
         return with_icds(
             {good_icd, {.name = "/etc/v/a b.icd", .problem = "gone", .unloadable = faulty}});
       }},
      {"icd-broken", "critical", "bad.icd, alone: crashed",
       [](bool faulty) {
         auto record = with_icds(
             {good_icd, {.name = "bad.icd", .alone = failed(status::crash, "discovery")}});
         if (faulty) record.backends[1].survey = failed(status::crash, "discovery");
         return record;
       },
       "warning"},
      {"icd-ignored", "warning", "offers 'Other'",
       [](bool faulty) {
         return with_icds(
             {{.name = "a.icd", .alone = sample(), .platforms = {faulty ? "Other" : "Good"}}});
       }},
      {"icd-duplicate", "info", "both lead to /good.so",
       [](bool faulty) {
         return with_icds({good_icd,
                           {.name = "b.icd",
                            .path = faulty ? "/good.so" : "/other.so",
                            .alone = sample(),
                            .platforms = {"Good"}}});
       }},
      {"icd-slow", "warning", "slow.icd.off; mv -- again.icd", [](bool faulty) {
         auto record = with_icds(
             {good_icd,
              {.name = "slow.icd", .path = "/slow.so", .alone = sample({{Step::discovery, 0.6}})}});
         record.backends[1].drivers.push_back({.name = "again.icd", .path = "/slow.so"});
         record.series = {
             through(series(trial_kind::overview, {{Step::discovery, 0.6}}), "opencl", "Good")};
         add_what_if(record, TrialKind("icd-alone"), {{Step::discovery, faulty ? 0.01 : 0.6}});
         return record;
       }}};
}

Cases fault_cases() {
  const auto error = failed(status::error, "context", 999, error_class::fault);
  return {{"gpu-hang", "critical", "export CUDA_VISIBLE_DEVICES=0,2",
           [](bool faulty) {
             auto record = working();
             for (int device = 0; device < 3; ++device)
               record.series.push_back(series(trial_kind::gpu_alone, {}, device));
             record.series[2].samples = {
                 failed(faulty ? status::timeout : status::interrupted, "context")};
             return record;
           }},
          {"wrong-result", "critical", "GPU 0 (0000:10:00.0) gave a wrong result",
           [](bool faulty) {
             return failing(failed(faulty ? status::wrong_result : status::crash, "launch"));
           }},
          {"driver-error", "critical", "nvidia-uvm is not loaded",
           [](bool faulty) { return discovery_error(faulty ? 999 : 802); }},
          {"gpu-busy", "warning", "used by process 42",
           [](bool faulty) {
             return failing(
                 faulty ? failed(status::error, "context", 46, error_class::busy) : sample(),
                 {{"compute_mode", "exclusive"},
                  {"other_processes", "1"},
                  {"other_process_ids", "42"}});
           },
           "info"},
          {"failed-once", "warning", "THE_ERROR (999)",
           [=](bool faulty) {
             auto record = failing(error);
             record.series[0].samples.push_back(faulty ? sample() : error);
             return record;
           }},
          {"trial-failed", "warning", "(with a working local cache) failed", [=](bool faulty) {
             auto record = working();
             add_what_if(record, trial_kind::private_cache, {}).samples.back() =
                 faulty ? error : sample();
             return record;
           }}};
}

}  // namespace

Cases failure_cases() {
  auto all = installation_cases();
  for (const auto& more : {icd_cases(), fault_cases()})
    all.insert(all.end(), more.begin(), more.end());
  return all;
}

TEST_CASE("check and doctor tell busy from broken alike, for any API") {
  struct Refusal {
    const char* backend;
    int code;
    const char* kind;
    Facts gpu;
    const char* verdict;
  };
  const Facts idle{{"compute_mode", "default"}, {"other_processes", "0"}};
  const Facts shared{{"compute_mode", "default"}, {"other_processes", "1"}};
  const Facts taken{{"compute_mode", "exclusive"}, {"other_processes", "1"}};
  const auto* busy = "gpu-busy warning";
  const auto* broken = "driver-error critical";
  for (const auto& each : std::vector<Refusal>{
           {"cuda", 46, error_class::busy, taken, busy},
           {"cuda", 46, error_class::busy, {}, busy},
           {"cuda",
            46,
            error_class::busy,
            {{"compute_mode", "exclusive"}, {"other_processes", "0"}},
            busy},
           {"cuda", 46, error_class::busy, idle, broken},
           {"cuda", 46, error_class::busy, {{"compute_mode", "prohibited"}}, broken},
           {"cuda", 808, error_class::busy, idle, busy},
           {"cuda", 807, error_class::passing, idle, busy},
           {"cuda", 2, error_class::out_of_memory, idle, busy},
           {"cuda", 999, error_class::fault, shared, broken},
           {"opencl", -5, error_class::fault, shared, busy},
           {"opencl", -5, error_class::fault, idle, broken},
           {"third", 7, error_class::out_of_memory, {}, busy},
           {"third", 7, error_class::busy, idle, busy},
           {"third", -5, error_class::fault, shared, broken},
           {"third", -4, "", {}, broken}}) {
    INFO(std::string(each.backend), " ", each.code, " ", fact(each.gpu, "compute_mode"));
    auto record = failing(failed(status::error, "context", each.code, each.kind), each.gpu);
    record.series[0].backend = each.backend;
    CHECK(verdict_of(record) == each.verdict);
    record.kind = record_kind::check;
    auto& tries = record.series[0].samples;
    tries.push_back(tries[0]);  // A check drains for an error only if it comes again.
    CHECK(verdict_of(record) == each.verdict);
  }
}

TEST_CASE("a wrong result, hang or crash is reported whichever sample met it") {
  auto sound = working();
  sound.series.push_back(series(trial_kind::attribution));
  sound.series.push_back(series(trial_kind::gpu_alone, {}, 1));
  add_what_if(sound, trial_kind::held_open, {});
  sound.series.push_back(series(trial_kind::probe));
  sound.series.back().condition.workload = workload::transfer;
  REQUIRE(verdict_of(sound).empty());
  for (std::size_t at = 0; at < sound.series.size(); ++at) {
    for (const std::size_t round : {0U, 7U}) {
      INFO(sound.series[at].trial.name(), " ", round);
      const auto verdict_with = [&](const char* how) {
        auto record = sound;
        record.series[at].samples[round] = failed(how, "launch");
        return verdict_of(record);
      };
      CHECK(verdict_with(status::wrong_result) == "wrong-result critical");
      CHECK(verdict_with(status::timeout) == "gpu-hang critical");
      CHECK(
          contains(Strings{"driver-error critical", "failed-once warning", "trial-failed warning"},
                   verdict_with(status::crash)));
    }
  }
}

TEST_CASE("an error that ends a series is not excused by the samples before it") {
  auto record = working();
  record.series[0].samples.push_back(failed(status::error, "context", 999));
  CHECK(verdict_of(record) == "driver-error critical");
}

TEST_CASE("a vendor's commands are given only for its own GPU, and with that GPU's address") {
  const auto fix_for = [](const char* backend, const char* maker, const char* address) {
    auto record = failing(failed(status::timeout, "context"));
    record.series[0] = through(record.series[0], backend, maker);
    record.series[0].devices[0].pci = address;
    record.series[0].devices[0].facts["other_processes"] = "0";
    return whole_fix(findings_of(record).at(0));
  };
  CHECK(contains(fix_for("cuda", "NVIDIA", "0000:41:00.0"), "nvidia-smi -r -i 0000:41:00.0"));
  CHECK(contains(fix_for("cuda", "NVIDIA", "0000:41:00.0"), "End any 'gpulife hold' first"));
  CHECK(contains(fix_for("opencl", "NVIDIA Corporation", "0000:41:00.0"), "nvidia-smi -r -i"));
  CHECK(!contains(fix_for("cuda", "NVIDIA", ""), "nvidia-smi"));
  CHECK(!contains(lower(fix_for("opencl", "Advanced Micro Devices, Inc.", "0000:41:00.0")),
                  "nvidia"));
  CHECK(!contains(lower(fix_for("third", "Third", "0000:41:00.0")), "nvidia"));
}

TEST_CASE("an unknown API's error is not explained with another API's codes") {
  const auto text =
      whole_text(findings_of(unlisted(failed(status::error, "discovery", -6), "third")).at(0));
  CHECK(contains(text, "The driver reports an error."));
  CHECK(!contains(text, "OpenCL"));
}

}  // namespace gpulife::testing::made_up
