#include <doctest/doctest.h>

#include "made_up_records.hpp"

namespace gpulife::testing::made_up {
namespace {

// One process of 10 s that makes a context on GPU 0 and launches a kernel there, unless these
// metrics say otherwise. A metric of 0 is left out.
Record traced(std::map<std::string, double> metrics = {}, const StepTimes& seconds = {}) {
  metrics.insert({{"first_launch", 1}, {"contexts.0", 1}, {"launches.0", 1}});
  auto process = series({});
  process.condition = {.workload = "trace", .program = "app"};
  process.devices.push_back(gpu(1));
  process.samples = {{.seconds = seconds, .total_seconds = 10}};
  for (const auto& [name, value] : metrics) {
    if (value != 0) process.samples[0].metrics[name] = {value, ""};
  }
  return {.kind = record_kind::trace, .series = {process}};
}

Record idle_trace() { return traced({{"first_launch", 0}, {"launches.0", 0}}); }

Record with_calls(Record record, const std::vector<ProfileEntry>& calls) {
  record.series[0].samples[0].profile = calls;
  return record;
}

Cases traced_use_cases() {
  return {
      {"not-traced", "warning", "statically linked",
       [](bool faulty) {
         auto record = traced();
         if (faulty) record.notes = {{.saved_text = "app is statically linked."}};
         return record;
       }},
      {"call-failed", "warning", "CUDA finds no GPU",
       [](bool faulty) {
         return with_calls(
             idle_trace(),
             {{.step = "discovery", .kind = "api", .name = "cuInit", .calls = faulty ? 1U : 2U},
              {.step = "discovery", .kind = "failed", .name = "cuInit", .calls = 1, .code = 100}});
       }},
      {"child-crashed", "warning", "crashed with SIGSEGV",
       [](bool faulty) {
         auto record = traced();
         if (faulty) record.series.push_back(record.series[0]);
         record.series.back().samples[0].status = status::crash;
         record.series.back().samples[0].failure = {.error = "SIGSEGV"};
         return record;
       }},
      {"no-gpu-api", "warning", "never called CUDA or OpenCL",
       [](bool faulty) {
         auto record = idle_trace();
         record.series[0].backend = "none";
         record.interrupted = !faulty;
         return record;
       }},
      {"gpu-unused", "warning", "made a context on GPU 0",
       [](bool faulty) { return faulty ? idle_trace() : traced(); }},
      {"context-unused", "warning", "nothing on GPU 1",
       [](bool faulty) {
         return traced({{"contexts.1", 1}, {"bytes_to_device.1", faulty ? 0 : 8}});
       }},
      {"context-unused", "warning", "CUDA_VISIBLE_DEVICES",
       [](bool faulty) {
         return with_calls(traced({{"contexts.1", 1}}),
                           {{.name = faulty ? "cuInit" : "cuCtxEnablePeerAccess"}});
       }},
      {"fork-after-init", "warning", "is such a child",
       [](bool faulty) {
         return traced({{"forked_after_start", faulty ? 1 : 0}});
       }},
      {"cpu-device", "warning", "launched kernels on CPU device 0",
       [](bool faulty) {
         auto record = traced({{"launches.1", faulty ? 0 : 1}});
         record.series[0].devices[0].type = "cpu";
         return record;
       },
       "info"}};
}

}  // namespace

Cases trace_cases() {
  Cases all{
      {"eager-loading", "warning", "export CUDA_MODULE_LOADING=LAZY",
       [](bool faulty) {
         return traced({{"eager_loading", 1}}, {{Step::context, faulty ? 0.6 : 0.4}});
       }},
      {"jit-slow", "warning", "used a compiler",
       [](bool faulty) {
         return traced({{"compiles", 1}}, {{Step::build, faulty ? 1.1 : 0.9}});
       }},
      {"repeated-build", "info", "repeated a build 2 times",
       [](bool faulty) {
         return traced({{"repeated_builds", faulty ? 2 : 1}, {"repeated_build_time", 0.03}});
       }},
      {"repeated-build", "info", "repeated a build 9 times",
       [](bool faulty) {
         return traced({{"repeated_builds", 9}, {"repeated_build_time", faulty ? 0.03 : 203e-6}});
       }},
      {"contexts-repeated", "warning", "made 3 contexts on GPU 0",
       [](bool faulty) {
         return traced({{"contexts.0", faulty ? 3 : 2}});
       }},
      {"pageable-copies", "info", "cudaMallocHost",
       [](bool faulty) {
         return traced({{"pageable_bytes", (faulty ? 64 : 63) << 20}, {"pageable_time", 0.2}});
       }},
      {"pageable-copies", "info", "cudaMallocHost",
       [](bool faulty) {
         return traced({{"pageable_bytes", 64 << 20}, {"pageable_time", faulty ? 0.11 : 0.09}});
       }},
      {"never-released", "info", "left 90 buffers",
       [](bool faulty) {
         return traced({{"unreleased_buffers", 90}, {"keeps_pools", faulty ? 0 : 1}});
       }},
      {"never-released", "info", "left 10 buffers", [](bool faulty) {
         return traced({{"unreleased_buffers", faulty ? 10 : 9}});
       }}};
  for (auto& each : traced_use_cases()) all.push_back(std::move(each));
  return all;
}

TEST_CASE("a program that failed is only suspected of not using the GPU") {
  auto record = idle_trace();
  CHECK(findings_of(record).at(0).confirmed);
  record.series[0].samples[0].status = status::error;
  CHECK(verdict_of(record) == "gpu-unused warning");
  CHECK(!findings_of(record).at(0).confirmed);
}

}  // namespace gpulife::testing::made_up
