#include "screen.hpp"

#include <doctest/doctest.h>
#include <fmt/core.h>

#include "features/faster/public.hpp"
#include "features/trace/public.hpp"
#include "record/streams/record_loader.hpp"

namespace gpulife::testing {
namespace {

Record saved_trace(const std::string& name) {
  return load_all({GPULIFE_SOURCE "/data/records/" + name + ".json"}).records.at(0);
}

// Its words on one line, after the check that it fits the screen.
std::string screen_words(const Report& report) {
  return join(split_list(replace_all(on_one_screen(report), "\n", " "), ' '), " ");
}

std::string trace_screen(const Record& record) {
  return screen_words(trace_report({&record, 1}, {}));
}

}  // namespace

TEST_CASE("a trace gives the answer, then what to do, then the evidence") {
  auto job = saved_trace("h200-trace-torchrun");
  job.settings[setting_key::until] = "output:all ready";
  job.settings[setting_key::command] = "torchrun train.py";
  job.findings = saved_trace("h100-trace-pytorch-eager").findings;
  const auto text = trace_screen(job);
  INFO(text);
  CHECK(text.starts_with("python3 printed \"all ready\" after 4.89 s. Most of that went to"));
  std::size_t last = 0;
  for (const char* piece :
       {"export CUDA_MODULE_LOADING=LAZY",
        "gpulife doctor --until 'output:all ready' -- torchrun train.py", "import torch",
        "at FILE:61, through torch.", "Setup Compilation", "476 ms 90.6 ms", "--steps adds"}) {
    last = text.find(piece, last);
    REQUIRE_MESSAGE(last != std::string::npos, piece);
  }
}

TEST_CASE("a kind that tells little is given with its largest part") {
  CHECK(largest_kinds({{startup_kind::import, "torch", 4},
                       {startup_kind::cpu, "head", 1},
                       {startup_kind::cpu, "md5sum", 2}}) ==
        "Python imports (4.00 s) and other code (3.00 s, mostly md5sum)");
  CHECK(largest_kinds({{startup_kind::cpu, std::string(smaller_parts), 2},
                       {startup_kind::cpu, "md5sum", 1}}) == "other code (3.00 s, partly md5sum)");
}

TEST_CASE("a trace says what was awaited, unless that is redacted") {
  auto job = saved_trace("h200-trace-torchrun");
  CHECK(trace_screen(job).starts_with("python3 printed the line that --until names after"));
  job.settings[setting_key::until] = "output:^up [0-9]+";
  CHECK(trace_screen(job).starts_with("python3 printed a line that matches \"^up [0-9]+\" after"));
  job.settings[setting_key::until] = "port:8000";
  job.series[0].samples[0].start.ready_seconds.reset();
  CHECK(trace_screen(job).starts_with("python3 did not open its port in 4.89 s."));
}

TEST_CASE("a trace of many failed processes and findings fits, and hides no gap or finding") {
  auto job = saved_trace("h200-trace-torchrun");
  const auto rank = job.series.back();
  for (int i = 0; i < 30; ++i) {
    auto& process = job.series.emplace_back(rank);
    process.condition.program = fmt::format("worker #{}", i);
    process.samples[0].status = status::crash;
    process.samples[0].start.evidence->unobserved = {"Imports cannot be named."};
  }
  auto finding = saved_trace("h100-trace-pytorch-eager").findings.at(0);
  finding.evidence.resize(30, finding.evidence.at(0));
  for (int i = 0; i < 12; ++i) {
    finding.id = fmt::format("fault-{}", i);
    job.findings.push_back(finding);
  }
  const auto text = trace_screen(job);
  INFO(text);
  CHECK(text.starts_with("worker #0 crashed."));
  for (const char* piece : {"27 more processes ended badly", "Imports cannot be named.",
                            "export CUDA_MODULE_LOADING=LAZY", "Setup Compilation"})
    CHECK(contains(text, piece));
  for (const auto& each : job.findings) CHECK(contains(text, each.id));
  CHECK_FALSE(contains(text, "gpulife doctor"));
}

TEST_CASE("a problem that a short report cuts down still reads as a problem") {
  Record record{.kind = record_kind::trace};
  for (const auto* level :
       {severity::critical, severity::critical, severity::warning, severity::info})
    record.findings.push_back(
        {.id = fmt::format("f{}", record.findings.size()), .severity = level});
  const auto text = screen_words({[&] { return findings_in_short(record, {.with_fix = 1}); }});
  CHECK(contains(text, "[critical: f0"));
  CHECK(contains(text, "--steps adds 1 critical finding: f1; 1 warning: f2; 1 minor finding: f3."));
}

TEST_CASE("the doctor that a trace suggests times the same start") {
  auto job = saved_trace("h200-trace-torchrun");
  job.settings[setting_key::until] = "output:(withheld 2)";
  job.settings[setting_key::command_prepare] = "rm -r cache";
  job.settings[setting_key::command] = "./job";
  CHECK(
      contains(trace_screen(job), "gpulife doctor --until WHEN --prepare 'rm -r cache' -- ./job"));
}

TEST_CASE("a program's doctor fits one screen, and --steps has the reasons") {
  const auto record = saved_trace("h200-parts-torch-compile");
  const auto text = screen_words(remedies_report(record));
  INFO(text);
  for (const char* piece : {"unset PYTHONDONTWRITEBYTECODE", "Cost: Python writes", "compileall",
                            "Turn it on only if", "imports-repeated", "Not tried:"})
    CHECK(contains(text, piece));
  CHECK(contains(render_terminal(remedies_report(record, {}, {.steps = true}), {}),
                 "it could save less than 3% of the time"));
}

}  // namespace gpulife::testing
