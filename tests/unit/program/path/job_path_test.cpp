#include "program/path/job_path.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <map>
#include <random>

#include "program/path/path_account.hpp"
#include "support/clock.hpp"

namespace gpulife {
namespace {

// Makes up a tree of processes, in milliseconds, and notes what its end has to wait on.
class MadeUpJob {
 public:
  explicit MadeUpJob(unsigned seed) : random_(seed) { end_ns = live(born(0, 0), 0, 3); }

  Observations seen;
  std::map<std::string, std::int64_t> planted;  // By process and part.
  std::int64_t end_ns = 0;

 private:
  static constexpr std::int64_t ms = 1'000'000;

  std::int64_t between(std::int64_t least, std::int64_t most) {
    return least + static_cast<std::int64_t>(random_() % static_cast<unsigned>(most - least + 1));
  }

  ObservedProcess& born(int parent, std::int64_t at_ns) {
    const int pid = static_cast<int>(seen.processes.size()) + 1;
    auto& process = seen.processes.emplace_back(ObservedProcess{pid, parent, at_ns});
    process.title = std::to_string(pid);
    process.ended = true;
    return process;
  }

  void add(ObservedProcess& process, ProcessActivity activity, std::int64_t until_ns) {
    process.slices.push_back({until_ns, &seen.activities.emplace_back(std::move(activity))});
  }

  void plant(const ObservedProcess& process, const std::string& name, std::int64_t ns) {
    planted[process.title + " " + name] += ns;
  }

  std::int64_t work(ObservedProcess& process, std::int64_t at_ns) {
    const auto ns = between(30, 200) * ms;
    add(process, {.part = {"cpu", "work"}}, at_ns + ns);
    plant(process, "work", ns);
    return at_ns + ns;
  }

  void wait(ObservedProcess& process, Blocked how, const std::string& name, std::int64_t at_ns,
            std::int64_t until_ns, int pid = 0) {
    process.waited_ns.push_back(at_ns);
    add(process, {.part = {"child", "any"}, .blocked = how, .awaited_pid = pid, .wait_name = name},
        until_ns);
  }

  // Two workers begin together, and the one that matters ends last.
  std::int64_t await_workers(ObservedProcess& process, std::int64_t at_ns, int depth) {
    auto& quick = born(process.pid, at_ns);
    add(quick, {.part = {"cpu", "quick"}}, at_ns + between(1, 15) * ms);
    auto& slow = born(process.pid, at_ns);
    const auto done_ns = live(slow, at_ns, depth - 1);
    constexpr std::array ways{Blocked::child,  Blocked::pipe,    Blocked::poll,
                              Blocked::thread, Blocked::network, Blocked::sleep};
    const auto how = ways.at(random_() % ways.size());
    const auto name = "wait " + std::to_string(at_ns);
    if (how != Blocked::sleep) {
      wait(process, how, name, at_ns, done_ns, random_() % 2 == 0 ? slow.pid : 0);
      return done_ns;
    }
    const auto round_ns = between(20, 28) * ms + 1;
    for (; at_ns < done_ns; at_ns += round_ns) wait(process, how, name, at_ns, at_ns + round_ns);
    plant(process, name, at_ns - done_ns);
    return at_ns;
  }

  // A helper works meanwhile, and outlives the sleep or ends in the middle of it.
  std::int64_t sleep_beside_helper(ObservedProcess& process, std::int64_t at_ns) {
    const auto name = "sleep " + std::to_string(at_ns);
    const auto rounds = between(1, 4);
    const bool outlives = random_() % 2 == 0;
    add(born(process.pid, at_ns), {.part = {"cpu", "helper"}},
        at_ns + (outlives ? 1'000'000 : 20) * ms);
    for (int round = 0; round < rounds; ++round, at_ns += 60 * ms)
      wait(process, Blocked::sleep, name, at_ns, at_ns + 60 * ms);
    plant(process, name, rounds * 60 * ms);
    return at_ns;
  }

  // A worker idles while its parent works, until the parent stops it.
  std::int64_t stop_idle_worker(ObservedProcess& process, std::int64_t at_ns) {
    auto& idle = born(process.pid, at_ns);
    const auto stop_ns = work(process, at_ns);
    wait(idle, random_() % 2 == 0 ? Blocked::sleep : Blocked::pipe, "idle", at_ns, stop_ns);
    const auto done_ns = work(idle, stop_ns);
    wait(process, Blocked::child, "join " + std::to_string(at_ns), stop_ns, done_ns, idle.pid);
    return done_ns;
  }

  std::int64_t live(ObservedProcess& process, std::int64_t at_ns, int depth) {
    at_ns = work(process, at_ns);
    for (auto acts = depth == 0 ? 0 : between(1, 3); acts > 0; --acts) {
      if (random_() % 4 == 0) at_ns = work(process, stop_idle_worker(process, at_ns));
      at_ns = random_() % 3 == 0 ? sleep_beside_helper(process, at_ns)
                                 : await_workers(process, at_ns, depth);
      at_ns = work(process, at_ns);
    }
    return at_ns;
  }

  std::mt19937 random_;
};

TracedJob job_from(const Observations& seen, std::int64_t end_ns) {
  return {seen, 1, 0, end_ns, [](const auto& process, std::int64_t from_ns, std::int64_t to_ns) {
            return periods_of(process, {}, from_ns, to_ns);
          }};
}

TEST_CASE("the path through a made-up tree of processes is the planted one") {
  for (unsigned seed = 0; seed < 100; ++seed) {
    CAPTURE(seed);
    MadeUpJob made(seed);
    // A process may be seen before its parent.
    std::shuffle(made.seen.processes.begin() + 1, made.seen.processes.end(), std::mt19937(seed));
    const auto job = job_from(made.seen, made.end_ns);
    std::map<std::string, double> found;
    std::map<std::string, double> planted;
    for (const auto& part : parts_on_path(job, path_through(job, 0, 0, made.end_ns)))
      found[part.process + " " + part.name] = part.seconds;
    for (const auto& [name, ns] : made.planted) planted[name] = to_seconds(ns);
    REQUIRE(found == planted);
  }
}

TEST_CASE("a path has no gap, however the looks contradict each other") {
  for (unsigned seed = 0; seed < 100; ++seed) {
    CAPTURE(seed);
    MadeUpJob made(seed);
    std::mt19937 random(seed);
    made.seen.gap_ns = static_cast<std::int64_t>(random() % 50'000'000);
    for (auto& activity : made.seen.activities) {
      activity.blocked =
          static_cast<Blocked>(random() % (static_cast<unsigned>(Blocked::unknown) + 1));
      activity.runs_children = random() % 2 == 0;
    }
    for (auto& process : made.seen.processes) process.ended = random() % 2 == 0;
    const auto job = job_from(made.seen, made.end_ns);
    auto now_ns = made.end_ns;
    for (const auto& step : path_through(job, random() % job.processes.size(), 0, made.end_ns)) {
      REQUIRE((step.end_ns == now_ns && step.begin_ns < now_ns));
      now_ns = step.begin_ns;
    }
    CHECK(now_ns == 0);
  }
}

TEST_CASE("a linker that lives inside a driver call is no process of the job") {
  constexpr std::int64_t ms = 1'000'000;
  Observations seen;
  const auto* work = &seen.activities.emplace_back(ProcessActivity{.part = {"cpu", "work"}});
  const auto add = [&](const char* title, int parent, std::int64_t begin_ms, std::int64_t end_ms) {
    const int pid = static_cast<int>(seen.processes.size()) + 1;
    auto& process = seen.processes.emplace_back(ObservedProcess{pid, parent, begin_ms * ms});
    process.title = title;
    process.slices.push_back({end_ms * ms, work});
  };
  add("app", 0, 0, 900);
  add("clang", 1, 200, 400);
  add("ld", 2, 300, 390);
  add("worker", 1, 300, 800);
  add("gpu user", 1, 200, 400);
  std::map<int, std::vector<TimedSpan>> spans{{1, {{1, 100 * ms, 500 * ms, {"compile", "build"}}}},
                                              {5, {{5, 250 * ms, 300 * ms, {"driver", "start"}}}}};
  const TracedJob job(seen, 1, 0, 900 * ms,
                      [&](const auto& process, std::int64_t from_ns, std::int64_t to_ns) {
                        return periods_of(process, spans[process.pid], from_ns, to_ns);
                      });
  std::vector<std::string> titles;
  titles.reserve(job.processes.size());
  for (const auto& process : job.processes) titles.push_back(process.title);
  CHECK(titles == std::vector<std::string>{"app", "worker", "gpu user"});
}

TEST_CASE("calls overlap only if they are under way at the same time") {
  const auto call = [](int pid, std::int64_t begin_ms, std::int64_t end_ms) {
    return DriverSpan{pid, pid, begin_ms * 1'000'000, end_ms * 1'000'000, "context", "create"};
  };
  CHECK(overlapping_calls({call(1, 0, 100), call(2, 100, 200), call(2, 0, 1)}).empty());
  CHECK(overlapping_calls({call(1, 0, 125), call(2, 500, 750), call(3, 510, 1010)}) ==
        std::vector{OverlappingCall{"create",
                                    {2, to_seconds(250'000'000), to_seconds(500'000'000)},
                                    to_seconds(125'000'000)}});
}

}  // namespace
}  // namespace gpulife
