#pragma once

#include <fmt/core.h>

#include <functional>

#include "features/check/health.hpp"
#include "features/doctor/rules/doctor_rules.hpp"
#include "features/trace/rules/trace_rules.hpp"

// Records that no driver made, for the tests of the rules. Their times are invented.
namespace gpulife::testing::made_up {

inline Device gpu(int index, Facts facts = {}) {
  return {.index = index,
          .name = "Made-up GPU",
          .type = "gpu",
          .uuid = fmt::format("uuid{}", index),
          .pci = fmt::format("0000:1{}:00.0", index),
          .visibility_token = std::to_string(index),
          .facts = std::move(facts)};
}

// A sample in which each step takes 10 ms, except those given.
inline Sample sample(const StepTimes& seconds = {}, int round = 1) {
  Sample made{.round = round};
  for (const Step step : all_steps) {
    made.seconds[step] =
        (seconds.contains(step) ? seconds.at(step) : 0.01) * (1 + 0.002 * (round % 5));
  }
  return made;
}

inline Sample failed(const char* how, const char* step, int code = 0, const char* kind = "") {
  Failure failure{.step = step, .call = "theCall", .error_class = kind};
  if (code != 0) failure.code = code;
  if (code != 0) failure.error = "THE_ERROR";
  return {.status = how, .failure = failure};
}

inline Series series(TrialKind trial, const StepTimes& seconds = {}, int device = 0) {
  Series made{.backend = "cuda",
              .platform = "CUDA",
              .driver = "1.0",
              .gpus = 1,
              .devices = {gpu(device)},
              .trial = trial};
  made.facts["visible_alone_by"] = fmt::format("CUDA_VISIBLE_DEVICES={}", device);
  for (int round = 1; round <= 8; ++round) made.samples.push_back(sample(seconds, round));
  return made;
}

// The same series through another API, on a GPU of this maker.
inline Series through(Series made, const char* backend, const char* maker) {
  made.backend = backend;
  made.platform = maker;
  made.facts["vendor"] = maker;
  return made;
}

// A doctor's record of one GPU that works.
inline Record working(const StepTimes& seconds = {}) {
  return {.kind = record_kind::doctor,
          .backends = {{.name = "cuda", .platforms = {{.name = "CUDA", .devices = {gpu(0)}}}}},
          .series = {series(trial_kind::overview, seconds)}};
}

// A doctor's record in which the driver could not even list its devices.
inline Record unlisted(const Sample& survey, const char* backend = "cuda") {
  return {.kind = record_kind::doctor,
          .backends = {{.name = backend, .survey = survey}},
          .series = {{.backend = backend, .trial = trial_kind::overview, .samples = {survey}}}};
}

inline Record discovery_error(int code, const char* kind = error_class::fault) {
  return unlisted(failed(status::error, "discovery", code, kind));
}

// Adds a what-if with these times, and a baseline with the times of the record's first series.
inline Series& add_what_if(Record& record, TrialKind kind, const StepTimes& seconds) {
  auto baseline = record.series[0];
  baseline.trial = trial_kind::baseline;
  auto what_if = baseline;
  what_if.trial = kind;
  what_if.samples = series(kind, seconds).samples;
  what_if.paired_with = record.series.size();
  record.series.push_back(baseline);
  return record.series.emplace_back(what_if);
}

// A check's record of so many GPUs, tried together with these results.
inline Record checked(std::vector<Sample> samples, int gpus = 1) {
  auto together = series({});
  together.gpus = gpus;
  together.samples = std::move(samples);
  for (int index = 1; index < gpus; ++index) together.devices.push_back(gpu(index));
  return {.kind = record_kind::check, .backends = {{.name = "cuda"}}, .series = {together}};
}

inline std::vector<Finding> findings_of(const Record& record, const HealthCriteria& criteria = {}) {
  if (record.kind == record_kind::check) return health_findings(record, criteria);
  if (record.kind == record_kind::trace) return diagnose(Evidence(record), trace_rules());
  return diagnose(Evidence(record),
                  record.kind == record_kind::probe ? probe_rules() : doctor_rules());
}

// "gpu-hang critical, gpu-busy warning"
inline std::string verdict_of(const Record& record, const HealthCriteria& criteria = {}) {
  Strings parts;
  for (const auto& finding : findings_of(record, criteria))
    parts.push_back(finding.id + " " + finding.severity);
  return join(parts, ", ");
}

inline std::string whole_text(const Finding& finding) {
  return join({finding.summary, join(finding.evidence, " "), whole_fix(finding), finding.cost},
              " ");
}

// A node that raises a finding, and a near miss of it. registry_test.cpp runs every case.
struct Case {
  std::string id;
  std::string severity;
  std::string says;
  std::function<Record(bool faulty)> make;
  std::string near_miss;  // The severity with which the near miss still raises it, if it does.
  HealthCriteria criteria;
};

using Cases = std::vector<Case>;

Cases failure_cases(), chain_cases(), layer_cases(), cost_cases(), health_cases(), trace_cases(),
    start_cases(), probe_cases(), partition_cases();

inline Cases all_cases() {
  Cases all;
  for (const auto& some :
       {failure_cases(), chain_cases(), layer_cases(), cost_cases(), health_cases(), trace_cases(),
        start_cases(), probe_cases(), partition_cases()})
    all.insert(all.end(), some.begin(), some.end());
  return all;
}

}  // namespace gpulife::testing::made_up
