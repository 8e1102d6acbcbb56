#include <doctest/doctest.h>
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "fake_node.hpp"
#include "features/doctor/doctor.hpp"
#include "findings/clean_start/search.hpp"
#include "findings/clean_start/verdict.hpp"
#include "record/json/record_json.hpp"

namespace gpulife::testing {
namespace {

// A whole variable, or one entry of it.
struct Planted {
  std::string variable;
  std::string entry;

  bool reaches(const FakeNode& node, const Invocation& invocation) const {
    const auto value = node.sees(invocation, variable);
    return entry.empty() ? !value.empty() : contains(":" + value + ":", ":" + entry + ":");
  }
  auto operator<=>(const Planted&) const = default;
};

std::set<Planted> named_in(const CleanStarts& searches) {
  std::set<Planted> named;
  for (const auto& search : searches) {
    for (const auto& cure : is_proven(search) ? search.cures : std::vector<Cure>()) {
      for (const auto& setting : cure.settings) named.insert({setting.variable, setting.path});
    }
  }
  return named;
}

// A made-up node whose caller has many settings, of which a few may be guilty.
class CrowdedNode {
 public:
  explicit CrowdedNode(std::uint64_t seed) : node(1, seed), random_(seed) {
    add_settings(1 + pick(100));
    for (auto count = pick(3); count > 0; --count) guilty.insert(settings[pick(settings.size())]);
    acts_together_ = pick(2) == 0;
    if (pick(2) == 0) add_needed_entry();
    const bool slows = pick(2) == 0;
    add_times(slows);
    const std::array statuses{status::error, status::crash, status::timeout, status::wrong_result};
    const auto* const status = statuses.at(pick(statuses.size()));
    if (!slows && !guilty.empty()) {
      node.faults.push_back({.status = status,
                             .step = pick(2) == 0 ? Step::discovery : Step::launch,
                             .applies = [this](const Invocation& one) { return harm(one) > 0; }});
    } else if (!slows) {
      add_fault_of_node(status);
    }
  }

  // As the doctor does it: for the first failure of three starts, or else for their speed.
  CleanStart search() {
    const SurveyedBackend backend{.inventory = {"fake"}, .abilities = {.single_platform = true}};
    Trials trials{{.series = {.backend = "fake"},
                   .invocation = {.job = {.devices = {0}}},
                   .warms_up = false}};
    run_experiment(trials, node, FixedRuns(3));
    const auto* failure = first_failure(trials[0].series);
    return search_clean_start(
        node,
        failure != nullptr
            ? failed_start(backend, trials[0], *failure)
            : timed_start(backend, trials[0], *median_of(trials[0].series, Column::total)),
        unlimited);
  }

  FakeNode node;
  std::vector<Planted> settings;
  std::set<Planted> guilty;

 private:
  std::size_t pick(std::size_t count) { return random_() % count; }
  double between(double low, double high) {
    return low + (high - low) * static_cast<double>(pick(1000)) / 1000;
  }

  void add_settings(std::size_t count) {
    const std::array lists{"LD_LIBRARY_PATH", "LD_LIBRARY_PATH", "LD_PRELOAD", "SITE_PATH"};
    for (std::size_t i = 0; i < count; ++i) {
      if (pick(3) > 0) {
        settings.push_back({fmt::format("V{}_{}", pick(100), i)});
        node.node_environment[settings.back().variable] = "1";
        continue;
      }
      settings.push_back({lists.at(pick(lists.size())), fmt::format("/opt/{}", i)});
      auto& list = node.node_environment[settings.back().variable];
      list = (list.empty() ? "/usr/local" : list) + ":" + settings.back().entry;
    }
  }

  void add_needed_entry() {
    auto& path = node.node_environment["LD_LIBRARY_PATH"];
    path = path.empty() ? "/driver" : pick(2) == 0 ? path + ":/driver" : "/driver:" + path;
    node.faults.push_back(
        {.status = status::absent, .step = Step::load, .applies = [this](const Invocation& one) {
           return !Planted{"LD_LIBRARY_PATH", "/driver"}.reaches(node, one);
         }});
  }

  // Every node scatters and drifts, and some get a lasting load at some moment.
  void add_times(bool slows) {
    node.call_seconds = [this, cost = slows ? between(0.3, 3) : 0, noise = between(0.01, 0.1),
                         period = between(5, 60), load_ends = pick(4) == 0 ? between(0, 8) : 0](
                            const Invocation& invocation, Step step, int) {
      if (step != Step::context) return 0.001;
      const double drift = 1 + 0.1 * std::sin(6.28 * node.clock / period);
      const double load = node.clock < load_ends ? 2 : 1;
      return (0.3 * load + cost * harm(invocation)) * drift *
             std::exp(noise * std::normal_distribution<double>()(random_));
    };
  }

  // It fails always, at random, or until some moment.
  void add_fault_of_node(const char* status) {
    const auto kind = pick(3);
    node.faults.push_back({.status = status,
                           .until = kind == 0 ? between(0, 3) : unlimited,
                           .applies = [this, rate = kind == 1 ? between(0.2, 0.9) : 1](
                                          const Invocation&) { return between(0, 1) < rate; }});
  }

  int harm(const Invocation& invocation) const {
    const auto present = std::ranges::count_if(
        guilty, [&](const Planted& one) { return one.reaches(node, invocation); });
    return static_cast<int>(!acts_together_ ? present : present == std::ssize(guilty) ? 1 : 0);
  }

  std::mt19937_64 random_;
  bool acts_together_ = false;
};

void break_by(FakeNode& node, const Planted& cause, const char* status = status::error) {
  node.faults.push_back({.status = status, .applies = [&node, cause](const Invocation& one) {
                           return cause.reaches(node, one);
                         }});
}

}  // namespace

TEST_CASE("of up to 100 settings the guilty ones are named, and an innocent one never" *
          doctest::test_suite("long")) {
  int with_guilty = 0;
  int named_all = 0;
  // By the logarithm of the number of settings: the searches, and their starts.
  std::map<int, std::pair<int, int>> starts;
  for (std::uint64_t seed = 1; seed <= 1000; ++seed) {
    CrowdedNode crowded(seed);
    const auto search = crowded.search();
    const auto named = named_in({search});
    INFO("seed ", seed, ": ", result_text(search));
    CHECK(std::ranges::includes(crowded.guilty, named));
    if (crowded.guilty.empty()) continue;
    ++with_guilty;
    named_all += named == crowded.guilty ? 1 : 0;
    auto& [searches, total] = starts[static_cast<int>(std::log2(crowded.settings.size()))];
    ++searches;
    total += search.starts;
  }
  fmt::print("all guilty settings named on {} of {} nodes\n", named_all, with_guilty);
  CHECK(named_all >= 0.95 * with_guilty);
  for (const auto& [halvings, counts] : starts) {
    const double mean = 1.0 * counts.second / counts.first;
    fmt::print("from {:2} settings: {:.1f} starts\n", 1 << halvings, mean);
    CHECK(mean <= 22 + 3 * halvings);
  }
}

TEST_CASE("no trial drops what chooses or limits the job's GPUs") {
  const Facts bounds{{"CUDA_VISIBLE_DEVICES", "1"},
                     {"CUDA_DEVICE_ORDER", "PCI_BUS_ID"},
                     {"CUDA_MPS_PIPE_DIRECTORY", "/a"},
                     {"ZE_AFFINITY_MASK", "0"},
                     {"CUDA_DEVICE_MEMORY_LIMIT_0", "1g"},
                     {"LD_PRELOAD", "/libvgpu.so"},
                     {"GPU_CORE_UTILIZATION_POLICY", "force"},
                     {"ONEAPI_DEVICE_SELECTOR", "*:0"},
                     {"CUDA_MPS_ACTIVE_THREAD_PERCENTAGE", "9"}};
  FakeNode node;
  node.node_environment = bounds;
  node.node_environment["SITE_MODE"] = "1";
  break_by(node, {"SITE_MODE"});
  CHECK(named_in(run_doctor(node, {}, {}, false).clean_starts) == std::set<Planted>{{"SITE_MODE"}});
  for (const auto& invocation : node.invocations) {
    for (const auto& [name, value] : bounds) CHECK(node.sees(invocation, name) == value);
  }
}

TEST_CASE("a hang that a setting causes costs one whole timeout") {
  FakeNode node;
  for (int i = 0; i < 50; ++i) node.node_environment[fmt::format("V{}", i)] = "1";
  break_by(node, {"V33"}, status::timeout);
  const auto record = run_doctor(node, {}, {}, false);
  REQUIRE(finding_ids(record) == Strings{"gpu-hang"});
  CHECK(record.findings[0].commands == Strings{"unset V33"});
  CHECK(node.clock < usual_timeout_seconds + 20);
}

TEST_CASE("a failure that comes in clean surroundings too rules the settings out") {
  FakeNode node;
  node.node_environment["SITE_MODE"] = "1";
  node.faults = {{}};
  const auto record = run_doctor(node, {}, {}, false);
  REQUIRE(finding_ids(record) == Strings{"driver-error"});
  CHECK(contains(record.findings[0].evidence.back(), "fails in clean surroundings too"));
  CHECK(record.findings[0].evidence.back().ends_with("except hard limits."));
  node.node_environment["SITE_GPU_MASK"] = "3";
  CHECK(run_doctor(node, {}, {}, false)
            .findings.at(0)
            .evidence.back()
            .ends_with("had to be kept: SITE_GPU_MASK."));
}

TEST_CASE("a record has neither an unknown variable's value nor an innocent one's name") {
  FakeNode node;
  node.node_environment = {{"SITE_MODE", "plum"}, {"OTHER_MODE", "pear"}};
  break_by(node, {"SITE_MODE"});
  auto record = run_doctor(node, {}, {}, false);
  record.node.environment.clear();  // A real node's has only the GPU's variables.
  const auto text = to_json(record);
  CHECK(contains(text, "unset SITE_MODE"));
  for (const char* word : {"plum", "pear", "OTHER_MODE"}) CHECK(!contains(text, word));
}

TEST_CASE("a healthy node pays two starts for the trial of its speed") {
  FakeNode node;
  for (int i = 0; i < 100; ++i) node.node_environment[fmt::format("V{}", i)] = "1";
  const auto record = run_doctor(node, {}, {}, false);
  CHECK(record.findings.empty());
  CHECK(record.clean_starts.at(0).result == clean_result::same);
  CHECK(record.clean_starts.at(0).starts == 2);
}

TEST_CASE("a search ends at its deadline, and then blames nothing") {
  FakeNode node;
  for (int i = 0; i < 100; ++i) node.node_environment[fmt::format("V{}", i)] = "1";
  node.call_seconds = [](const Invocation&, Step, int) { return 0.1; };
  break_by(node, {"V7"});
  const SurveyedBackend backend;
  const Trial trial{.invocation = {.job = {.devices = {0}}}};
  const auto search =
      search_clean_start(node, failed_start(backend, trial, {.status = status::error}), 4);
  CHECK(search.result == clean_result::differs);
  CHECK(search.cures.empty());
  CHECK(node.clock <= 4.001);
}

}  // namespace gpulife::testing
