#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "compare/comparison.hpp"
#include "fake_node.hpp"
#include "features/diff/comparison_text.hpp"
#include "features/diff/program_ab.hpp"
#include "features/faster/program_doctor.hpp"
#include "features/faster/remedies_view.hpp"
#include "features/faster/remedy_trials.hpp"
#include "features/faster/settings_file.hpp"
#include "findings/remedies/program_remedy.hpp"
#include "report/formats/formats.hpp"

namespace gpulife::testing {
namespace {

constexpr const char* bytecode_prefix = "PYTHONPYCACHEPREFIX";
constexpr const char* compile_threads = "TORCHINDUCTOR_COMPILE_THREADS";

// A torch.compile job. Its trace always suggests both remedies, whatever they really save.
struct CompilingJob {
  explicit CompilingJob(std::uint64_t seed = 1) : node(1, seed), noise(seed) {
    node.script = [this](const Invocation& invocation) { return run(invocation); };
  }

  Sample run(const Invocation& invocation) {
    const bool has_cache = invocation.environment.contains(bytecode_prefix);
    const bool is_kept = has_cache && std::exchange(is_filled, true);
    const double speed = scale * std::exp(scatter * std::normal_distribution<>()(noise));
    const std::vector<StartupPart> parts{
        {startup_kind::bytecode, "torch", speed * (is_kept ? 18 - bytecode_gain : 18)},
        {startup_kind::import, "torch", speed * 5},
        {startup_kind::child, "python",
         speed * (invocation.environment.contains(compile_threads) ? 4 - workers_gain : 4)},
        {startup_kind::compile, "Inductor", speed * 2}};
    double seconds = 0;
    for (const auto& part : parts) seconds += part.seconds;
    Sample sample{.started = node.clock, .total_seconds = std::min(seconds, invocation.timeout)};
    node.clock += *sample.total_seconds;
    sample.output = {.text = "sum 3\n"};
    if (seconds > invocation.timeout) sample.status = status::timeout;
    if (invocation.profiled) {
      sample.start.ready_seconds = seconds;
      sample.start.ready_event = ready_event::exit;
      sample.start.parts = parts;
      sample.metrics["launches.0"] = {100, "count"};
      sample.start.evidence = {.caches = {{"Python", cache_problem::off, "PYTHONDONTWRITEBYTECODE",
                                           "/lib/site-packages/torch", "", parts[0].seconds}}};
    }
    if (change) change(invocation, sample);
    return sample;
  }

  std::string doctor(double budget = 600, const ReadyCondition& until = {}) {
    record = run_program_doctor(node, {{"python", "job.py"}, {until}, budget});
    return join(
        split_list(replace_all(render_terminal(remedies_report(record, {}, {.steps = true}), {}),
                               "\n", " "),
                   ' '),
        " ");
  }

  std::string winners() const {
    Strings ids;
    for (const auto& trial : RemedyTrials(record).winners) ids.push_back(trial.id);
    return join(ids, " ");
  }

  std::string conditional() const {
    const RemedyTrials trials(record);
    return trials.conditional.empty() ? "" : trials.conditional[0].id;
  }

  FakeNode node;
  std::mt19937_64 noise;
  double scale = 1;
  double scatter = 0;
  double bytecode_gain = 18;
  double workers_gain = 4;
  bool is_filled = false;
  std::function<void(const Invocation&, Sample&)> change;
  Record record;
};

}  // namespace

TEST_CASE("the doctor proves large gains in few pairs, and counts only the safe ones") {
  CompilingJob job;
  const auto report = job.doctor();
  INFO(report);
  CHECK(report.starts_with(
      "python can run in 11.0 s instead of 29.0 s: 2.6 times as fast. To get this gain"));
  CHECK(contains(
      report,
      "Python's bytecode kept bytecode 18.0 s 0 18.0 s 2 the whole run 29.0 s 11.0 s 18.0 s 2"));
  CHECK(contains(report,
                 "THREADS=1): it saves 4.00 s of a run of 11.0 s, since the part that it acts on"));
  CHECK(contains(report, "python -m compileall -q -j 0 /lib/site-packages"));
  CHECK(contains(report, "Python imports 5.00 s torch"));
  CHECK(job.node.clock < 160);
  const auto file = settings_file_text(job.record);
  CHECK(contains(file, "\nunset PYTHONDONTWRITEBYTECODE\n"));
  CHECK(contains(file, "\n#export TORCHINDUCTOR_COMPILE_THREADS="));
  CHECK_FALSE(contains(file, "job.py"));
}

TEST_CASE("several remedies are numbered, and each is said to add to those above it") {
  CompilingJob job;
  CHECK_FALSE(contains(job.doctor(), "those above it"));
  for (auto& series : job.record.series) series.facts.erase("only_if");
  const auto report = render_terminal(remedies_report(job.record, {}, {}), {});
  INFO(report);
  CHECK(contains(report, "\n1. Python's bytecode kept"));
  CHECK(contains(report, "\n2. no compile workers"));
  CHECK(contains(report, "subprocesses, waiting"));
  CHECK(contains(report, "A remedy's gain is what it adds to those above it."));
  const auto file = settings_file_text(job.record);
  CHECK(file.find("adds to those above it") > file.find("No compile workers"));
  CHECK(contains(file, "adds to those above it"));
}

TEST_CASE("a cache whose first start is slower says after how many starts it pays") {
  CompilingJob job;
  job.change = [is_filled = false](const Invocation& invocation, Sample& sample) mutable {
    if (sample.start.evidence) sample.start.evidence->caches[0].problem = cache_problem::unwritable;
    if (invocation.environment.contains(bytecode_prefix) && !std::exchange(is_filled, true))
      sample.total_seconds = 29 + 40;
  };
  job.doctor();
  CHECK(contains(settings_file_text(job.record), "took 69.0 s. It pays after 4 starts"));
}

TEST_CASE("the saved file knows a remedy by its key, whatever its title is") {
  CompilingJob job;
  job.doctor();
  const auto first = settings_file_text(job.record);
  const std::string heading = "# >>> bytecode PYTHONPYCACHEPREFIX\n";
  REQUIRE(contains(first, heading));
  const auto released = replace_all(first, heading, "# >>> Python's bytecode kept\n");
  CHECK(settings_file_text(job.record, released) == settings_file_text(job.record, first));

  for (auto& series : job.record.series) {
    if (series.facts.contains("title")) series.facts["title"] = "reworded";
  }
  const auto again = settings_file_text(job.record, first);
  CHECK(contains(again, "# Reworded."));
  CHECK_FALSE(contains(again, "bytecode kept"));
}

TEST_CASE("two drivers' caches have one title, and both are saved") {
  const Record trace;
  const ProgramEvidence program{.trace = trace};
  const Series process;
  const Sample run;
  Record record{.series = {process}};
  for (const char* variable : {"CUDA_CACHE_PATH", "POCL_CACHE_DIR"}) {
    const auto remedy = cache_remedy({program, process, run}, "the driver", variable, 1);
    auto& trial = record.series.emplace_back();
    trial.trial = trial_kind::remedy;
    trial.facts = facts_of(&remedy, {remedy_result::helps});
  }
  const auto file = settings_file_text(record);
  CHECK(contains(file, "CUDA_CACHE_PATH="));
  CHECK(contains(file, "POCL_CACHE_DIR="));
}

TEST_CASE("the saved file keeps earlier remedies and the user's edits, and drops what did harm") {
  CompilingJob both;
  both.doctor();
  const auto first = settings_file_text(both.record) + "export MINE=1\n";
  CHECK(is_settings_file(first));
  CHECK_FALSE(is_settings_file("export MINE=1\n"));

  CompilingJob neither;
  neither.bytecode_gain = neither.workers_gain = 0;
  neither.doctor(3000);
  CHECK(settings_file_text(neither.record, first) == first);

  const auto edited = replace_all(first, "#export TORCH", "export TORCH");
  const auto again = settings_file_text(both.record, edited);
  CHECK(again.size() == edited.size());
  CHECK(contains(again, "\nexport TORCH"));
  CHECK(contains(again, "\nexport MINE=1\n"));

  CompilingJob slowed;
  slowed.bytecode_gain = -30;
  slowed.doctor(3000);
  CHECK_FALSE(contains(settings_file_text(slowed.record, first), "BYTECODE"));
}

TEST_CASE("a first run that is much longer than the later ones is part of the doctor's answer") {
  CompilingJob job;
  job.change = [&](const Invocation&, Sample& sample) {
    if (job.node.invocations.size() == 1) sample.total_seconds = 90;
  };
  CHECK(contains(job.doctor(), "The very first run took 90.0 s"));
}

TEST_CASE("the doctor keeps to any budget, and never calls a cut-off search complete") {
  for (int budget = 30; budget < 400; budget += 23) {
    CompilingJob job;
    const auto report = job.doctor(budget);
    INFO(budget, report);
    CHECK(job.node.clock <= budget);
    CHECK(RemedyTrials(job.record).failure == nullptr);
    CHECK(contains(lower(report), "not every remedy was tested long enough") ==
          (job.winners() != "bytecode" || job.conditional().empty()));
  }
}

TEST_CASE("a small gain may take more than its share of the budget to be proven") {
  CompilingJob job;
  job.scale = 0.1;
  job.bytecode_gain = 0.085 * 29;
  job.workers_gain = 0;
  job.change = [](const Invocation& invocation, Sample& sample) {
    if (!invocation.environment.contains(bytecode_prefix)) return;
    *sample.total_seconds *= 1 + 0.025 * std::sin(7 * sample.started.value_or(0));
  };
  const auto report = job.doctor(110);
  INFO(report);
  CHECK(job.winners() == "bytecode");
}

TEST_CASE("the cleanup after a program's exit is not put down to the program") {
  CompilingJob job;
  job.change = [](const Invocation& invocation, Sample& sample) {
    if (!invocation.profiled) return;
    sample.start.parts.push_back({startup_kind::wait, cleanup_at_exit, 2});
    sample.start.parts.push_back({startup_kind::wait, "sleep", 1});
  };
  const auto report = job.doctor();
  INFO(report);
  CHECK(contains(report, "ending the process 2.00 s"));
  CHECK(contains(report, "waiting 1.00 s sleep"));
}

TEST_CASE("a signal keeps what the doctor has proven") {
  CompilingJob job;
  job.workers_gain = 1;
  job.node.signal_at = 175;
  const auto report = job.doctor();
  CHECK(job.record.interrupted);
  CHECK(job.winners() == "bytecode");
  CHECK(contains(report, "No compile workers: no clear result"));
}

TEST_CASE("a remedy that breaks the program, changes its output or slows it is not advised") {
  CompilingJob job;
  std::string says;
  const auto with_one_worker = [&](const std::function<void(Sample&)>& change) {
    job.change = [=](const Invocation& invocation, Sample& sample) {
      if (invocation.environment.contains(compile_threads)) change(sample);
    };
  };
  SUBCASE("status") {
    with_one_worker([](Sample& sample) { sample.status = status::crash; });
    says = "a run with it went wrong: crashed";
  }
  SUBCASE("output") {
    with_one_worker([](Sample& sample) { sample.output->text = "sum 4\n"; });
    says = R"(it printed "sum 4" instead of "sum 3")";
  }
  SUBCASE("launches") {
    with_one_worker([](Sample& sample) { sample.metrics["launches.0"].value = 99; });
    says = "the work changed: it launched 99 kernels instead of 100";
  }
  SUBCASE("a call that fails") {
    with_one_worker([](Sample& sample) {
      sample.profile = {{.step = "build", .kind = "failed", .name = "load"}};
    });
    says = "the work changed: it got an error from load";
  }
  SUBCASE("time") {
    job.workers_gain = -30;
    says = "No compile workers: slower";
  }
  CHECK(contains(job.doctor(), says));
  CHECK(job.winners() == "bytecode");
  CHECK_FALSE(contains(settings_file_text(job.record), compile_threads));
  CHECK((says.starts_with("No compile") ||
         !job.node.invocations.back().environment.contains(compile_threads)));
}

TEST_CASE("launches that vary without a remedy, or that a warm cache spares, are no other work") {
  CompilingJob job;
  job.change = [runs = 0](const Invocation& invocation, Sample& sample) mutable {
    if (!invocation.profiled || !invocation.environment.contains(bytecode_prefix)) return;
    sample.metrics["launches.0"].value =
        invocation.environment.contains(compile_threads) ? 15 : 20 + ++runs;
  };
  job.doctor();
  CHECK(job.winners() == "bytecode");
  CHECK(job.conditional() == "compile-workers");
}

TEST_CASE("a program that fails, at once or later, gets no advice") {
  for (const std::size_t good_runs : {0U, 1U, 2U, 7U}) {
    CompilingJob job;
    job.change = [&](const Invocation&, Sample& sample) {
      if (job.node.invocations.size() > good_runs + 1 || good_runs == 0)
        sample.status = status::error;
    };
    const auto report = job.doctor();
    INFO(good_runs, report);
    CHECK(report.starts_with("No advice"));
    CHECK(job.winners().empty());
  }
}

TEST_CASE("remedies that save nothing give nothing to gain, in spite of noise") {
  int right = 0;
  for (std::uint64_t seed = 1; seed <= 20; ++seed) {
    CompilingJob job(seed);
    job.scale = 0.02;
    job.scatter = 0.03;
    job.bytecode_gain = job.workers_gain = 0;
    right += job.doctor().starts_with("Nothing to gain") ? 1 : 0;
  }
  CHECK(right >= 19);
}

TEST_CASE("what only a first run pays for is not shown as left, unless the report says so") {
  for (const bool has_remedy : {false, true}) {
    for (const double budget : {50, 200, 2000}) {
      CompilingJob job;
      job.bytecode_gain = job.workers_gain = 0;
      job.change = [&, is_first = true](const Invocation& invocation, Sample& sample) mutable {
        if (!invocation.profiled) return;
        sample.start.parts = {{startup_kind::import, "torch", 29}};
        if (!has_remedy) sample.start.evidence.reset();
        if (std::exchange(is_first, false))
          sample.start.parts[0] = {startup_kind::compile, "cold", 29};
      };
      const auto report = job.doctor(budget);
      INFO(has_remedy, budget, report);
      const bool has_no_time = budget == 50;
      CHECK(contains(report, has_no_time ? "29.0 s cold" : "Python imports 29.0 s"));
      CHECK(contains(report, "Only the first run was traced") == has_no_time);
    }
  }
}

TEST_CASE(
    "ab times a program without the tracer, and traces more than a pair only to name a change") {
  for (const bool differs : {false, true}) {
    CompilingJob job;
    job.scale = 0.01;
    const EnvironmentChanges b{{differs ? "OTHER" : compile_threads, "1"}};
    const auto record =
        measure_program_ab(job.node, {{{"python"}, "python", {{compile_threads, "1"}}},
                                      {{"python"}, "python", b},
                                      {},
                                      paired_criteria()});
    SummaryStore store;
    const auto comparison = compare_sides(record, paired_criteria(record.settings), store);
    INFO(comparison_headline(comparison).text);
    CHECK(comparison.answer() == (differs ? Answer::regression : Answer::same));
    CHECK(contains(comparison_headline(comparison).text, "changed most: child python is new") ==
          differs);
    CHECK((std::ranges::count(job.node.invocations, true, &Invocation::profiled) > 2) == differs);
    CHECK(std::ranges::none_of(record.series[0].samples,
                               [](auto& each) { return !each.start.parts.empty(); }));
  }
}

TEST_CASE("ab gives no verdict on different work, and no all-clear over a slow first run") {
  CompilingJob job;
  job.scale = 0.01;
  Strings command_b{"python"};
  auto expected = Answer::inconclusive;
  std::string says;
  const auto with_b = [&](const std::function<void(Sample&)>& change) {
    job.change = [=](const Invocation& invocation, Sample& sample) {
      if (invocation.environment.contains("B")) change(sample);
    };
  };
  const auto launching = [&](double launches) {
    with_b([=](Sample& sample) {
      *sample.total_seconds *= 0.1 + launches / 100;
      sample.metrics["launches.0"].value = launches;
    });
  };
  SUBCASE("fewer launches in another environment") {
    launching(10);
    says = "No verdict, since the two sides did not do the same work: B launched 10 kernels";
  }
  SUBCASE("no launches in another build") {
    command_b = {"new"};
    launching(0);
    says = "B launched 0 kernels instead of 100";
  }
  SUBCASE("more launches in another build") {
    command_b = {"new"};
    launching(300);
    expected = Answer::regression;
    says = "B is slower";
  }
  SUBCASE("first run") {
    with_b([is_first = true](Sample& sample) mutable {
      if (std::exchange(is_first, false)) sample.total_seconds = 3;
    });
    says = "took 290 ms with A and 3.00 s with B";
  }
  const auto record = measure_program_ab(
      job.node,
      {{{"python"}, "python"}, {command_b, command_b[0], {{"B", "1"}}}, {}, paired_criteria()});
  SummaryStore store;
  const auto comparison = compare_sides(record, paired_criteria(record.settings), store);
  INFO(comparison_headline(comparison).text);
  CHECK(comparison.answer() == expected);
  CHECK(contains(comparison_headline(comparison).text, says));
}

}  // namespace gpulife::testing
