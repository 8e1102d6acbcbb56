// The check on thousands of made-up nodes, against what an administrator would want done with each.
// That follows from what was planted in the node. No number here is one of the check's own rules.
#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <map>
#include <random>

#include "fake_node.hpp"
#include "features/check/check_view.hpp"
#include "features/check/gpu_states.hpp"
#include "features/check/health_check.hpp"

namespace gpulife::testing {
namespace {

constexpr double deadline = 25;
// Most real nodes go through every step on all their GPUs in this time.
constexpr double quick_pass_seconds = 2;

// What is true of a node while it is checked.
enum class Truth {
  flawless,  // Quick, and nothing goes wrong.
  sound,     // It may be slow, have busy GPUs, or give one error that does not come again.
  two_passing_errors,  // Sound all the same.
  pauses_once,         // Sound, but one call waits for some seconds, as on a loaded machine.
  starts_slowly,       // Sound, but its driver needs 10 to 20 s to start.
  sick_and_quick,
  sick_and_slow,
  sick_behind_busy_gpu  // Nobody can see the fault until the GPU is free.
};

constexpr std::array truth_names{"flawless",
                                 "sound",
                                 "sound, two passing errors",
                                 "sound, pauses once",
                                 "sound, starts slowly",
                                 "sick, quick",
                                 "sick, slow",
                                 "sick behind a busy GPU"};

bool is_refusal(const FakeFault& fault) {
  return fault.error_class != std::string_view(error_class::fault);
}

class MadeUpNode {
 public:
  explicit MadeUpNode(std::uint64_t seed)
      : random_(seed), node(static_cast<int>(between(1, 65)), seed) {
    // Some nodes are quick throughout, and some need several deadlines for one pass.
    const double slowest = between(0.002, 3);
    for (auto& seconds : step_seconds_) seconds = between(0.001, slowest);
    // With persistence off, the driver takes its time for each GPU that it sees.
    if (chance(0.2)) discovery_per_gpu_ = between(0.5, 17) / node.gpus;
    if (chance(0.1)) pause_ = {deadline * between(0.01, 1), between(1, 8)};
    node.call_seconds = [this](const Invocation& invocation, Step step, int gpu) {
      return call_seconds(step, gpu,
                          invocation.environment.contains("FAKE_VISIBLE_DEVICES") ? 1 : node.gpus) +
             pause_if_due();
    };
    node.single_platform = chance(0.7);
    node.errors_name_their_gpu = node.single_platform || chance(0.5);
    for (int gpu = 0; gpu < node.gpus; ++gpu)
      node.monitor_facts[gpu] = {{"compute_mode", "default"}, {"other_processes", "0"}};
    for (auto faults = random_() % 3; faults > 0; --faults) add_fault();
  }

  // Ask after the check, since a fault that began behind it was not there to be found.
  Truth truth() const {
    const auto& faults = node.faults;
    const bool is_quick = pass_seconds() <= quick_pass_seconds && !has_paused_;
    if (std::ranges::any_of(faults, is_defect)) {
      const bool hidden = std::ranges::all_of(faults, [&](const FakeFault& fault) {
        return !is_defect(fault) || is_behind_refusal(fault);
      });
      if (hidden) return Truth::sick_behind_busy_gpu;
      return is_quick ? Truth::sick_and_quick : Truth::sick_and_slow;
    }
    if (call_seconds(Step::discovery, -1, node.gpus) >= 10) return Truth::starts_slowly;
    if (has_paused_) return Truth::pauses_once;
    const auto errors = std::ranges::count_if(faults, [](const FakeFault& fault) {
      return !is_refusal(fault) && !fault.struck_at.empty();
    });
    if (errors == 2) return Truth::two_passing_errors;
    return is_quick && faults.empty() ? Truth::flawless : Truth::sound;
  }

 private:
  // A job would suffer from a fault that lasts, and from even one hang or wrong result.
  static bool is_defect(const FakeFault& fault) {
    if (is_refusal(fault)) return false;
    const bool lasts = fault.times < 0;
    if (fault.struck_at.empty()) return lasts && fault.from == 0;
    return lasts || fault.status == std::string_view(status::timeout) ||
           fault.status == std::string_view(status::wrong_result);
  }

  // A GPU that refuses every context hides its own faults from anybody.
  bool is_behind_refusal(const FakeFault& fault) const {
    return std::ranges::any_of(node.faults, [&](const FakeFault& other) {
      return is_refusal(other) && fault.step >= Step::context &&
             (other.gpu == fault.gpu || !other.gpu || node.gpus == 1);
    });
  }

  double call_seconds(Step step, int gpu, int visible) const {
    // Like GPUs differ by up to a third.
    const double own = step_seconds_.at(index_of(step)) * (1 - (gpu + 1) % 4 / 9.0);
    return own + (step == Step::discovery ? discovery_per_gpu_ * visible : 0);
  }

  double pause_if_due() {
    return node.clock >= pause_.from && !std::exchange(has_paused_, true) ? pause_.seconds : 0;
  }

  // What all steps take on all GPUs, if nothing goes wrong.
  double pass_seconds() const {
    double sum = 0;
    for (const Step step : all_steps) {
      const bool for_each_gpu = step >= Step::context && step <= Step::release;
      sum += call_seconds(step, -1, node.gpus) * (for_each_gpu ? node.gpus : 1);
    }
    return sum;
  }

  void add_fault() {
    FakeFault fault{.step = all_steps.at(1 + random_() % (all_steps.size() - 1))};
    if (chance(0.85)) fault.gpu = static_cast<int>(random_() % static_cast<unsigned>(node.gpus));
    if (chance(0.5)) fault.from = std::min(deadline, pass_seconds()) * between(0.01, 1);
    const auto kind = random_() % 6;
    if (kind == 0) fault.status = status::timeout;
    if (kind == 1) fault.status = status::crash;
    if (kind == 2) fault.status = status::wrong_result;
    if (kind == 2) fault.step = Step::launch;
    if (kind == 3) {
      fault.step = Step::context;
      fault.error_class =
          std::array{error_class::busy, error_class::out_of_memory, error_class::passing}.at(
              random_() % 3);
    }
    if (chance(0.4)) {
      fault.times = 1;
      fault.until = 2 * deadline;
    }
    fault.only_with_neighbours = kind == 4 && node.gpus > 2 && chance(0.5);
    node.faults.push_back(fault);
  }

  bool chance(double share) { return std::uniform_real_distribution()(random_) < share; }

  // Each order of magnitude is as likely as any other.
  double between(double least, double most) {
    return least * std::pow(most / least, std::uniform_real_distribution()(random_));
  }

  std::mt19937_64 random_;
  std::array<double, all_steps.size()> step_seconds_{};
  double discovery_per_gpu_ = 0;
  struct {
    double from = unlimited;
    double seconds = 0;
  } pause_;
  bool has_paused_ = false;

 public:
  FakeNode node;
};

// What the check made of the nodes of one truth.
struct Score {
  int nodes = 0;
  int passed = 0;
  int drained = 0;

  double share_drained() const { return static_cast<double>(drained) / nodes; }
};

void print_scores(const std::map<Truth, Score>& scores) {
  for (const auto& [truth, score] : scores) {
    std::printf("%-26s %4d nodes: %4d passed, %4d drained, %4d left unproven\n",
                truth_names.at(static_cast<std::size_t>(truth)), score.nodes, score.passed,
                score.drained, score.nodes - score.passed - score.drained);
  }
}

}  // namespace

TEST_CASE("check neither passes a sick node nor drains a sound one" * doctest::test_suite("long")) {
  std::map<Truth, Score> scores;
  for (std::uint64_t seed = 0; seed < 5000; ++seed) {
    CAPTURE(seed);
    MadeUpNode made(seed);
    const auto record = check_health(made.node, {}, {.deadline = deadline}, 0);
    const auto line = health_line(record);
    CAPTURE(line);
    const auto truth = made.truth();
    const bool passed = has_passed(health_of(record));
    const bool drained = health_of(record) == NodeHealth::sick;
    CHECK(made.node.clock < deadline);
    CHECK(drained == line.starts_with("CRITICAL"));
    if (truth == Truth::flawless) CHECK(line.starts_with("OK"));
    if (truth == Truth::sound) CHECK_FALSE(drained);
    if (truth == Truth::sick_and_quick) CHECK(drained);
    if (truth == Truth::sick_and_slow) CHECK_FALSE((passed || line.starts_with("OK")));
    auto& score = scores[truth];
    ++score.nodes;
    score.passed += passed ? 1 : 0;
    score.drained += drained ? 1 : 0;
  }
  print_scores(scores);
  for (const auto truth : {Truth::flawless, Truth::sound, Truth::sick_and_quick})
    CHECK(scores[truth].nodes > 500);
  // Within one deadline, these cannot always be told from their opposites. The bounds keep the
  // check from getting worse at it.
  CHECK(scores[Truth::sick_and_slow].share_drained() > 0.88);
  CHECK(scores[Truth::two_passing_errors].share_drained() < 0.05);
  CHECK(scores[Truth::pauses_once].share_drained() < 0.05);
  CHECK(scores[Truth::starts_slowly].share_drained() < 0.05);
}

namespace {

constexpr const char* old_library = "/opt/old";

// Gives the node a caller with many variables and path entries. If `breaks`, one of them makes the
// driver fail. Returns the name of that one.
std::string add_caller(FakeNode& node, std::uint64_t seed, bool breaks) {
  for (std::uint64_t i = 0; i < 3 + seed % 40; ++i)
    node.node_environment["SITE_" + std::to_string(i)] = "1";
  node.node_environment["LD_LIBRARY_PATH"] = std::string("/opt/a:") + old_library + ":/opt/b";
  const bool is_entry = seed % 2 == 0;
  if (!breaks) return {};
  FakeFault fault{.status = seed % 5 == 0 ? status::crash : status::error,
                  .step = std::array{Step::discovery, Step::context, Step::build}.at(seed % 3)};
  fault.applies = [&node, is_entry](const Invocation& invocation) {
    return is_entry ? contains(node.sees(invocation, "LD_LIBRARY_PATH"), old_library)
                    : !node.sees(invocation, "SITE_2").empty();
  };
  node.faults.push_back(fault);
  return is_entry ? old_library : "SITE_2";
}

}  // namespace

TEST_CASE("a caller's setting neither drains a sound node nor excuses a sick one" *
          doctest::test_suite("long")) {
  std::map<Truth, Score> scores;
  for (std::uint64_t seed = 0; seed < 1500; ++seed) {
    CAPTURE(seed);
    MadeUpNode made(seed);
    auto& node = made.node;
    // The truth is that of the node alone, with faults that do not depend on when it is tried.
    std::erase_if(node.faults, [](const FakeFault& fault) { return fault.times >= 0; });
    for (auto& fault : node.faults) fault.from = 0;
    const auto own_faults = node.faults.size();
    const auto cause = add_caller(node, seed, seed % 7 != 0);
    const auto record = check_health(node, {}, {.deadline = deadline}, 0);
    node.faults.resize(own_faults);
    const auto line = health_line(record);
    CAPTURE(line);
    const auto truth = made.truth();
    const bool passed = has_passed(health_of(record));
    const bool drained = health_of(record) == NodeHealth::sick;
    CHECK(node.clock < deadline);
    if (truth == Truth::sick_and_quick) CHECK(drained);
    if (truth == Truth::sick_and_slow) CHECK_FALSE(passed);
    if (truth == Truth::flawless && cause.empty()) CHECK(node.invocations.size() <= 2);
    if (cause.empty()) CHECK_FALSE(contains(line, "checked"));
    if (!cause.empty()) CHECK_FALSE(line.starts_with("OK"));
    if (contains(line, "checked without")) CHECK(contains(line, cause));
    auto& score = scores[truth];
    ++score.nodes;
    score.passed += passed ? 1 : 0;
    score.drained += drained ? 1 : 0;
  }
  print_scores(scores);
  // The rest are unproven: the time ended between the caller's fault and the node's own.
  CHECK(scores[Truth::sick_and_slow].share_drained() > 0.8);
  // The failing tries of a very slow node leave no time for a clean one.
  CHECK(scores[Truth::sound].share_drained() < 0.12);
  // The search needs many starts, for which a slow node leaves no time.
  CHECK(scores[Truth::flawless].passed > 0.98 * scores[Truth::flawless].nodes);
}

TEST_CASE("a fault that comes and goes is not put down to the caller" *
          doctest::test_suite("long")) {
  for (std::uint64_t seed = 0; seed < 300; ++seed) {
    CAPTURE(seed);
    FakeNode node(2, seed);
    add_caller(node, seed, false);
    std::mt19937_64 random(seed);
    node.faults = {{.gpu = 1, .applies = [&](const Invocation&) { return random() % 3 != 0; }}};
    const auto record = check_health(node, {}, {.deadline = deadline}, 0);
    CHECK_FALSE(contains(finding_ids(record), "caller-environment"));
  }
}

}  // namespace gpulife::testing
