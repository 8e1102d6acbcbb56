#include <doctest/doctest.h>

#include "made_up_records.hpp"

namespace gpulife::testing::made_up {
namespace {

// A process that is ready after 4 s, and ends after 5 s.
Record started(const StartupEvidence& evidence, const std::vector<StartupPart>& parts = {}) {
  auto process = series({});
  process.condition = {.workload = "trace", .program = "app"};
  process.samples = {{.total_seconds = 5,
                      .metrics = {{"first_launch", {4, "s"}}, {"launches.0", {1, ""}}},
                      .start = {.ready_seconds = 4, .parts = parts, .evidence = evidence}}};
  return {.kind = record_kind::trace, .series = {process}};
}

Record with_cache(const CacheUse& cache, const std::vector<StartupPart>& parts = {}) {
  return started({.caches = {cache}}, parts);
}

Record with_times(const StepTimes& seconds, const char* metric, double value, double total = 5) {
  auto record = started({});
  record.series[0].samples[0].total_seconds = total;
  record.series[0].samples[0].seconds = seconds;
  record.series[0].samples[0].metrics[metric] = {value, ""};
  return record;
}

Cases python_cache_cases() {
  return {
      {"bytecode-not-kept", "warning", "unset PYTHONDONTWRITEBYTECODE",
       [](bool faulty) {
         return with_cache(
             {"Python", "off", "PYTHONDONTWRITEBYTECODE", "/opt/torch", "", faulty ? 2 : 0.3});
       }},
      {"bytecode-not-kept", "warning", "cannot write the bytecode",
       [](bool faulty) {
         return with_cache({"Python", faulty ? "unwritable" : "", "", "/opt/torch", "", 2});
       }},
      {"framework-cache", "info", "export JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS=0",
       [](bool faulty) {
         return with_cache({"JAX", "off", "", "", "", faulty ? 1.5 : 0.6});
       }},
      {"framework-cache", "warning", "unset PYOPENCL_NO_CACHE",
       [](bool faulty) {
         return with_cache({"PyOpenCL", "off", "PYOPENCL_NO_CACHE", "", "", faulty ? 0.6 : 0.1});
       }},
      {"framework-cache", "warning", "began empty in /tmp/inductor",
       [](bool faulty) {
         auto record = with_cache({"Inductor", "temporary", "", "/tmp/inductor", "", 9});
         auto& runs = record.series[0].samples;
         // A second run that found the first one's cache shows that it lasts.
         if (!faulty)
           runs.push_back(
               with_cache({"Inductor", "", "", "/tmp/inductor", "", 2}).series[0].samples[0]);
         return record;
       }},
      {"framework-cache", "warning", "/home/a/.triton/cache, on nfs", [](bool faulty) {
         return with_cache(
             {"Triton", "network", "", "/home/a/.triton/cache", "nfs", 3},
             {{"wait", faulty ? "lock on /home/a/.triton/cache/lock" : "lock on /home/a/log", 2, "",
               "nfs"}});
       }}};
}

}  // namespace

Cases start_cases() {
  Cases all{
      {"slow-package-reads", "warning", "/apps/site-packages/torch (lustre)",
       [](bool faulty) {
         return started(
             {}, {{"read", "/apps/site-packages/torch", 3, "torch", faulty ? "lustre" : "ext4"}});
       },
       "info"},
      {"slow-package-reads", "warning", "waited 3.00 s",
       [](bool faulty) {
         return started({}, {{"read", "/data", 3, faulty ? "torch" : "", "nfs"}});
       }},
      {"imports-repeated", "warning", "had 8 workers import torch again",
       [](bool faulty) {
         return started({.repeated_imports = {{"torch", 8, 16}}},
                        {{faulty ? "child" : "cpu", "python3", 2}});
       },
       "info"},
      {"imports-repeated", "warning", "had 1 worker import numpy again",
       [](bool faulty) {
         return started({.repeated_imports = {{"numpy", 1, faulty ? 0.8 : 0.1}}},
                        {{"child", "python3", 2}});
       }},
      {"visibility-set-late", "warning", "set CUDA_VISIBLE_DEVICES after train.py:3 had started",
       [](bool faulty) {
         return started({.driver_start = DriverStart{
                             .program_line = "train.py:3",
                             .late_variables = Strings(faulty ? 1 : 0, "CUDA_VISIBLE_DEVICES")}});
       }},
      {"builds-dominate", "info", "spent 300 ms of its 1.00 s",
       [](bool faulty) {
         return with_times({{Step::build, faulty ? 0.3 : 0.2}}, "compiles", 1, 1);
       }},
      {"pinned-slows-exit", "warning", "left 2 GiB pinned, and took 1.20 s to exit",
       [](bool faulty) {
         return with_times({{Step::exit, 1.2}}, "pinned_bytes", faulty ? 1U << 31U : 1U << 26U);
       }}};
  for (const auto& each : python_cache_cases()) all.push_back(each);
  return all;
}

TEST_CASE("a JIT is said to run at every start only if a later run was no quicker") {
  for (const double again : {1.9, 0.6}) {
    auto record = with_times({{Step::build, 2}}, "compiles", 1);
    record.series[0].samples.push_back(
        with_times({{Step::build, again}}, "compiles", 1).series[0].samples[0]);
    const auto findings = findings_of(record);
    REQUIRE(verdict_of(record) == "jit-slow warning");
    CHECK(contains(findings[0].summary, "at every start") == (again > 1));
    CHECK(contains(findings[0].fix, "CUDA_CACHE_MAXSIZE") == (again > 1));
  }
}

}  // namespace gpulife::testing::made_up
