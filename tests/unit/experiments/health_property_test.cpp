// The check on thousands of made-up nodes. What is true of a node follows from how it was made and
// from when its faults struck, and never from the check's record.
#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <map>
#include <random>

#include "diagnose/health/gpu_states.hpp"
#include "experiments/health_check.hpp"
#include "fake_node.hpp"
#include "report/views/check_view.hpp"

namespace gpulife::testing {
namespace {

constexpr double whole_deadline = 25;
constexpr double working_time = 23;  // The rest is kept for ending the worker and reporting.

bool has_status(const FakeFault& fault, std::string_view wanted) { return fault.status == wanted; }

class MadeUpNode {
 public:
  explicit MadeUpNode(std::uint64_t seed)
      : random_(seed), node(static_cast<int>(between(1, 65)), seed) {
    // Some nodes are quick throughout, and some need several deadlines for one pass.
    const double slowest = between(0.002, 3);
    for (auto& seconds : step_seconds_) seconds = between(0.001, slowest);
    // With persistence off, the driver takes its time for each GPU that it sees.
    if (chance(0.2)) discovery_per_gpu_ = between(0.5, 9) / node.gpus;
    node.call_seconds = [this](const Invocation& invocation, Step step, int gpu) {
      const bool alone = !invocation.environment.empty();
      // Like GPUs differ by up to a third.
      const double own = step_seconds_.at(index_of(step)) * (1 - (gpu + 1) % 4 / 9.0);
      return own + (step == Step::discovery ? discovery_per_gpu_ * (alone ? 1 : node.gpus) : 0);
    };
    node.single_platform = chance(0.7);
    node.errors_name_their_gpu = node.single_platform || chance(0.5);
    for (int gpu = 0; gpu < node.gpus; ++gpu)
      node.monitor_facts[gpu] = {{"compute_mode", "default"}, {"other_processes", "0"}};
    for (auto faults = random_() % 3; faults > 0; --faults) add_fault();
  }

  // A fault that is no reason to drain the node: a busy GPU, or an error that does not come again.
  static bool is_harmless(const FakeFault& fault) {
    const bool refusal = fault.error_class != std::string_view(error_class::fault);
    return refusal || (fault.until != unlimited && !is_beyond_doubt(fault));
  }

  bool is_sound() const {
    return std::ranges::all_of(node.faults, [](const FakeFault& fault) {
      return is_harmless(fault) || (fault.struck_at.empty() && fault.from > 0);
    });
  }

  // A fault that began only after the check had passed its place is none that it could find.
  bool is_sick() const { return !is_sound() && !has_only_hidden_faults(); }

  // Two passing errors in one step look just like a lasting one, until there is a third try.
  bool looks_sick() const {
    const auto& faults = node.faults;
    return faults.size() == 2 && faults[0].step == faults[1].step && !faults[0].struck_at.empty() &&
           !faults[1].struck_at.empty() && working_time - node.clock < 1e-9;
  }

  bool fault_had_time_to_show() const {
    return std::ranges::any_of(node.faults, [&](const FakeFault& fault) {
      if (is_harmless(fault) || is_behind_refusal(fault)) return false;
      // Whether or not the check ever met it: it was there all along, on a node that is quick.
      if (fault.from == 0 && fault.until == unlimited && time_to_search() < working_time / 2)
        return true;
      if (fault.struck_at.empty()) return false;
      const double left = working_time - fault.struck_at[0];
      if (has_status(fault, status::wrong_result)) return left > call_at_most(fault.step);
      if (has_status(fault, status::timeout)) return left >= time_to_tell_a_hang(fault);
      return left > (node.errors_name_their_gpu ? 3 * pass_seconds(node.gpus) : time_to_search());
    });
  }

 private:
  static bool is_beyond_doubt(const FakeFault& fault) {
    return !fault.struck_at.empty() &&
           (has_status(fault, status::timeout) || has_status(fault, status::wrong_result));
  }

  // A GPU that refuses every context hides its own faults from anybody.
  bool is_behind_refusal(const FakeFault& fault) const {
    return std::ranges::any_of(node.faults, [&](const FakeFault& other) {
      const bool refuses = other.error_class != std::string_view(error_class::fault);
      return refuses && fault.step >= Step::context &&
             (other.gpu == fault.gpu || !other.gpu || node.gpus == 1);
    });
  }

  bool has_only_hidden_faults() const {
    return std::ranges::all_of(node.faults, [&](const FakeFault& fault) {
      return is_harmless(fault) || is_behind_refusal(fault);
    });
  }

  double call_at_most(Step step) const {
    return step_seconds_.at(index_of(step)) +
           (step == Step::discovery ? discovery_per_gpu_ * node.gpus : 0);
  }

  double pass_seconds(int gpus) const {
    double sum = 0;
    for (const Step step : all_steps)
      sum += call_at_most(step) * (step >= Step::context && step <= Step::release ? gpus : 1);
    return sum;
  }

  // A few passes over all GPUs, and one over each alone if errors do not say whose they are.
  double time_to_search() const {
    return 6 * pass_seconds(node.gpus) +
           (node.errors_name_their_gpu ? 0 : node.gpus * pass_seconds(1));
  }

  // Half the deadline; or, if another GPU has just made the same call, five times that and 2 s.
  double time_to_tell_a_hang(const FakeFault& fault) const {
    const bool has_peer = fault.gpu > 0 && fault.step >= Step::context &&
                          fault.step <= Step::release && node.faults.size() == 1;
    const double by_peers = std::max(2.0, 5 * call_at_most(fault.step)) + 1e-6;
    return std::min(whole_deadline / 2, has_peer ? by_peers : unlimited);
  }

  void add_fault() {
    FakeFault fault{.step = all_steps.at(1 + random_() % (all_steps.size() - 1))};
    if (chance(0.85)) fault.gpu = static_cast<int>(random_() % static_cast<unsigned>(node.gpus));
    if (chance(0.5))
      fault.from = std::min(working_time, pass_seconds(node.gpus)) * between(0.01, 1);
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
      fault.until = 2 * whole_deadline;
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

 public:
  FakeNode node;
};

}  // namespace

TEST_CASE("check neither passes a sick node nor drains a sound one") {
  std::map<std::string, int> counts;
  for (std::uint64_t seed = 0; seed < 5000; ++seed) {
    CAPTURE(seed);
    MadeUpNode made(seed);
    const auto record = check_health(made.node, {}, {.deadline = whole_deadline}, 0);
    const auto line = health_line(record);
    CAPTURE(line);
    const bool critical = line.starts_with("CRITICAL");
    CHECK(made.node.clock <= working_time);
    std::string truth = "sick only behind a GPU that refuses";
    if (made.is_sick()) {
      truth =
          made.fault_had_time_to_show() ? "sick, with time to show" : "sick, without time to show";
      CHECK_FALSE(line.starts_with("OK"));
      CHECK_FALSE(has_passed(health_of(record)));
      if (made.fault_had_time_to_show()) CHECK(critical);
    } else if (made.is_sound() && made.looks_sick()) {
      truth = "two passing errors in one step, and no time for a third try";
    } else if (made.is_sound()) {
      truth = "sound";
      CHECK_FALSE(critical);
    }
    ++counts[truth + ": " + line.substr(0, line.find(':'))];
  }
  for (const auto& [outcome, count] : counts) std::printf("%5d %s\n", count, outcome.c_str());
  CHECK(counts["sound: OK"] > 1000);
  CHECK(counts["sick, with time to show: CRITICAL"] > 1000);
}

}  // namespace gpulife::testing
