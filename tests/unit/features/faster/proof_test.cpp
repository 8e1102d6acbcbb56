#include <doctest/doctest.h>
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <random>
#include <tuple>

#include "features/faster/public.hpp"
#include "report/formats/formats.hpp"
#include "stats/statistics.hpp"

namespace gpulife::testing {
namespace {

// PyTorch on an H200, after data/records/h200-remedies-torch-compile.json and a bare timer.
class TorchNode final : public Executor {
 public:
  explicit TorchNode(std::uint64_t seed)
      : Executor({.backends = {{"cuda", "cuda.so"}}}, SystemRoot("/nonexistent"), seed),
        noise_(seed + 1000) {}

  bool stop_requested() override { return false; }
  double now() override { return clock; }
  Record new_record(RecordKind kind) override { return {.kind = kind}; }

  InvocationResult run(const Invocation& invocation) override {
    if (!invocation.runs_program()) {
      clock += 0.4;
      return {};
    }
    // The holder pays for a start or an exit of its own.
    if (std::exchange(is_held_, invocation.held_open) != is_held_) clock += is_held_ ? 0.2 : 0.05;
    auto sample = traced_run(invocation);
    if (change) change(invocation, sample);
    double seconds = 0;
    for (const auto& part : sample.start.parts) seconds += part.seconds;
    if (seconds > invocation.timeout) sample.status = status::timeout;
    sample.total_seconds = sample.start.ready_seconds = std::min(seconds, invocation.timeout);
    clock += *sample.total_seconds + 0.05;
    ++runs;
    RunResults results{.output = sample.output ? sample.output->text : "sum 3\n"};
    sample.output.reset();
    return {.sample = sample,
            .processes = {{.backend = "cuda",
                           .gpus = 1,
                           .devices = {{.name = "H200"}},
                           .condition = {.workload = "trace", .program = "python"},
                           .samples = {sample}}},
            .results = results};
  }

  std::string doctor(double budget = 600) {
    record = run_program_doctor(*this, {{"python", "job.py"}, {}, budget});
    return join(
        split_list(replace_all(render_terminal(remedies_report(record), {}), "\n", " "), ' '), " ");
  }

  std::string result(const std::string& id) const {
    for (const auto& series : record.series) {
      if (fact(series.facts, "remedy") == id) return fact(series.facts, "result");
    }
    return {};
  }

  bool all_settled() const {
    return std::ranges::none_of(RemedyTrials(record).others,
                                [](auto& trial) { return is_unsettled(trial.result); });
  }

  bool compiles = false;  // It runs torch.compile, and its packages have no bytecode.
  bool is_tuned = false;  // No remedy changes a time.
  double driver_scatter = 0.04;
  double slowness = 1;  // Of its CPUs.
  std::function<void(const Invocation&, Sample&)> change;
  double clock = 0;
  int runs = 0;
  Record record;

 private:
  double scattered(double seconds, double scatter) {
    return seconds * std::exp(scatter * std::normal_distribution<>()(noise_));
  }

  void add_compiling(const Invocation& invocation, double speed, Sample& sample) {
    const bool has_cache = invocation.environment.contains("PYTHONPYCACHEPREFIX");
    const bool is_kept = has_cache && std::exchange(is_filled_, true);
    const bool has_workers = !invocation.environment.contains("TORCHINDUCTOR_COMPILE_THREADS");
    auto& parts = sample.start.parts;
    if (!is_kept) parts.push_back({startup_kind::bytecode, "torch", speed * 9.9});
    if (has_workers)
      parts.push_back({startup_kind::child, "python", speed * (has_cache ? 3.4 : 7.8)});
    parts.push_back({startup_kind::import, "sympy", speed * 2.7});
    parts.push_back({startup_kind::compile, "Inductor", speed * (runs == 0 ? 2.5 : 0.5)});
    sample.start.evidence = {.caches = {{"Python", cache_problem::off, "PYTHONDONTWRITEBYTECODE",
                                         "/lib/site-packages/torch", "", 9.9}}};
  }

  Sample traced_run(const Invocation& invocation) {
    const bool held = invocation.held_open && !is_tuned;
    const bool one = invocation.environment.contains("CUDA_DEVICE_MAX_CONNECTIONS") && !is_tuned;
    const double speed = scattered(slowness, 0.045);
    const double discovery = scattered(held ? 0.017 : 0.195, (held ? 2.5 : 1) * driver_scatter);
    const double context = scattered(one ? 0.059 : 0.121, driver_scatter);
    const double exit = scattered(0.02 + (held ? 0.007 : 0.05) + (one ? 0.027 : 0.065),
                                  std::max(0.15, driver_scatter));
    Sample sample{
        .seconds = {{Step::discovery, discovery}, {Step::context, context}, {Step::exit, exit}},
        .metrics = {{"launches.0", {100, "count"}}, {metric_key::can_span_ranks, {1, "flag"}}},
        .profile = {{"discovery", "api", "cuInit"}, {"context", "api", "cuDevicePrimaryCtxRetain"}},
        .start = {.ready_event = ready_event::exit,
                  .parts = {{startup_kind::driver, "cuInit", discovery},
                            {startup_kind::driver, "cuDevicePrimaryCtxRetain", context},
                            {startup_kind::wait, cleanup_at_exit, exit},
                            {startup_kind::import, "torch", speed * scattered(1.6, 0.02)},
                            {startup_kind::library, "libtorch", speed * scattered(0.5, 0.05)},
                            {startup_kind::read, "torch", scattered(0.05, 0.4)},
                            {startup_kind::cpu, "Python's exit", speed * scattered(0.6, 0.05)}}}};
    if (compiles) add_compiling(invocation, speed, sample);
    return sample;
  }

  std::mt19937_64 noise_;
  bool is_held_ = false;
  bool is_filled_ = false;
};

}  // namespace

TEST_CASE("a matrix product's remedies are settled in 40 s, with the right gain" *
          doctest::test_suite("long")) {
  constexpr int tries = 100;
  for (const double budget : {40, 600}) {
    int in_time = 0;
    int right = 0;
    for (int seed = 1; seed <= tries; ++seed) {
      TorchNode node(static_cast<std::uint64_t>(seed));
      node.doctor(budget);
      const RemedyTrials trials(node.record);
      in_time += node.clock <= 40 && node.all_settled() && node.result("connections") == "helps";
      right += std::abs((trials.before - trials.after) / 0.221 - 1) <= 0.3;
    }
    MESSAGE("budget ", budget, ": in time ", in_time, ", right ", right);
    CHECK(in_time >= 90);
    CHECK(right >= 97);
  }
}

TEST_CASE("torch.compile without bytecode is settled in 160 s" * doctest::test_suite("long")) {
  constexpr int tries = 50;
  // A plain run takes 24 s on one H200's host, and 32 s on another's.
  // With a budget of 160 s, the slower one seldom has time to try all remedies together.
  for (const auto& [slowness, budget, least] :
       {std::tuple{1.0, 160, 45}, {1.0, 600, 45}, {1.33, 160, 10}, {1.33, 600, 40}}) {
    int in_time = 0;
    Values seconds;
    for (int seed = 1; seed <= tries; ++seed) {
      TorchNode node(static_cast<std::uint64_t>(seed));
      node.compiles = true;
      node.slowness = slowness;
      node.doctor(budget);
      seconds.push_back(node.clock);
      in_time += node.clock <= 160 && node.all_settled() && node.result("bytecode") == "helps" &&
                 node.result("compile-workers") == "helps";
    }
    const auto name = fmt::format("slowness {}, budget {}", slowness, budget);
    MESSAGE(name, ": in time ", in_time, ", median ", median(seconds));
    CHECK(in_time >= least);
  }
}

TEST_CASE("the first run stands for a plain one only if it was not cold") {
  for (const double cold : {0, 15}) {
    TorchNode node(1);
    node.compiles = true;
    node.change = [&](const Invocation&, Sample& sample) {
      if (node.runs == 0) sample.start.parts.push_back({startup_kind::bytecode, "sympy", cold});
    };
    node.doctor(400);
    const auto bytecode = RemedyTrials(node.record).winners.at(0);
    const auto first = node.record.series[0].samples[0].total_seconds;
    CHECK((bytecode.baseline->samples[0].total_seconds == first) == (cold == 0));
    CHECK(bytecode.part_saves.value_or(0) == doctest::Approx(9.9).epsilon(0.1));
  }
}

TEST_CASE("a part that is slow only in the first runs gives no gain") {
  for (std::uint64_t seed = 1; seed <= 10; ++seed) {
    for (const int slow_runs : {1, 2, 3}) {
      TorchNode node(seed);
      node.is_tuned = true;
      // Beside a real, large gain, the first run counts although its driver was slow.
      node.compiles = slow_runs == 1;
      node.change = [&](const Invocation&, Sample& sample) {
        if (node.runs < slow_runs) sample.start.parts[0].seconds += node.compiles ? 1 : 10;
        sample.seconds[Step::discovery] = sample.start.parts[0].seconds;
      };
      node.doctor(200);
      INFO(seed, " ", slow_runs);
      CHECK(node.result("hold") != "helps");
    }
  }
}

TEST_CASE("a large gain is stated as measured, though a remedy in its runs is not advised") {
  TorchNode node(1);
  node.compiles = node.is_tuned = true;
  node.change = [](const Invocation& invocation, Sample& sample) {
    // The workers take the same time with bytecode, so all of the gain is in its part.
    for (auto& part : sample.start.parts) {
      if (part.kind == startup_kind::child &&
          !invocation.environment.contains("PYTHONPYCACHEPREFIX"))
        part.seconds = 3.4;
    }
  };
  const auto report = node.doctor();
  INFO(report);
  REQUIRE(node.result("hold") != "helps");
  CHECK(contains(report, "times as fast. To get this gain"));
  CHECK_FALSE(contains(report, "A dash means"));
}

TEST_CASE("a tuned program whose trace suggests remedies gets no false gain" *
          doctest::test_suite("long")) {
  constexpr int tries = 150;
  for (const double scatter : {0.04, 0.3}) {
    int gains = 0;
    for (int seed = 1; seed <= tries; ++seed) {
      TorchNode node(static_cast<std::uint64_t>(seed));
      node.is_tuned = true;
      node.driver_scatter = scatter;
      node.doctor(120);
      REQUIRE_FALSE(node.result("hold").empty());
      gains += node.result("hold") == "helps" || node.result("connections") == "helps";
    }
    MESSAGE("scatter ", scatter, ": false gains ", gains);
    CHECK(gains <= (scatter < 0.1 ? 0 : 2));
  }
}

TEST_CASE("the report says which figure is of the part, and which of the whole run") {
  TorchNode node(1);
  const auto report = node.doctor();
  INFO(report);
  CHECK(report.starts_with("python can save about "));
  CHECK_FALSE(contains(report.substr(0, report.find("To get this gain")), "instead of"));
  CHECK(contains(report, "%). To get this gain - Start the job's script like this: gpulife hold"));
  CHECK(contains(report, "the driver kept started discovery, exit 3"));
  CHECK(contains(report, "the whole run 3."));
  CHECK(contains(report, "slower with the driver kept started."));
  CHECK(contains(settings_file_text(node.record), "the part that it acts on (discovery, exit)"));
}

TEST_CASE("time that moves to another part, or that nobody waited for, is no gain") {
  for (std::uint64_t seed = 1; seed <= 10; ++seed) {
    for (const bool moves : {true, false}) {
      TorchNode node(seed);
      node.change = [=](const Invocation& invocation, Sample& sample) {
        auto& parts = sample.start.parts;
        if (moves) {
          parts.push_back(
              {startup_kind::driver, "cuLaunchKernel", invocation.held_open ? 0.24 : 0.02});
          return;
        }
        // A thread starts the driver, and the run is stopped before its exit.
        sample.seconds[Step::exit] = parts[0].seconds = parts[2].seconds = 0;
      };
      const auto report = node.doctor(200);
      INFO(seed, moves, report);
      CHECK(node.result("hold") != "helps");
      if (moves) CHECK(contains(report, "but driver cuLaunchKernel takes 2"));
    }
  }
}

TEST_CASE("of remedies that were tried together, the one that does harm is found") {
  TorchNode node(1);
  node.compiles = true;
  std::function<void(Sample&)> harm;
  std::string result;
  SUBCASE("status") {
    harm = [](Sample& sample) { sample.status = status::crash; };
    result = "fails";
  }
  SUBCASE("output") {
    harm = [](Sample& sample) { sample.output = {.text = "sum 4\n"}; };
    result = "changes-output";
  }
  SUBCASE("launches, which only a cache may spare") {
    harm = [](Sample& sample) { sample.metrics["launches.0"].value = 99; };
    result = "changes-work";
  }
  SUBCASE("time, hidden by the other's gain") {
    harm = [](Sample& sample) { sample.start.parts.push_back({startup_kind::wait, "lock", 4}); };
    result = "no-gain";
  }
  node.change = [&](const Invocation& invocation, Sample& sample) {
    sample.start.parts[0].seconds += invocation.held_open ? 0 : 0.5;
    sample.seconds[Step::discovery] = sample.start.parts[0].seconds;
    if (invocation.held_open) harm(sample);
  };
  const auto report = node.doctor(1200);
  INFO(report);
  CHECK(node.result("hold") == result);
  CHECK(node.result("bytecode") == "helps");
  CHECK(node.result("compile-workers") == "helps");
}

TEST_CASE("a part that is most of the run leads the answer if no remedy fits") {
  TorchNode node(1);
  node.change = [](const Invocation&, Sample& sample) {
    sample.start.parts.push_back({startup_kind::wait, "sleep in job.py", 60});
  };
  const auto report = node.doctor();
  INFO(report);
  CHECK(report.starts_with("python spends 60.0 s of its 63."));
  CHECK(contains(report, "one part: sleep in job.py (wait). The doctor has no remedy for that"));
}

}  // namespace gpulife::testing
