#include "program/observer/account.hpp"

#include <doctest/doctest.h>
#include <fmt/core.h>

#include <random>

#include "program/observer/watched_process.hpp"

namespace gpulife {
namespace {

constexpr int account_pid = 100;
constexpr int account_helper = 101;
constexpr std::int64_t whole_second = 1'000'000'000;

// Makes a process that does each of these for one second.
struct MadeUpStart {
  std::vector<ProcessActivity> activities;
  std::vector<TimedSpan> spans;

  void add(int thread, double from, double until, const char* kind, const char* name,
           bool waits = false) {
    spans.push_back({thread,
                     static_cast<std::int64_t>(from * 1e9),
                     static_cast<std::int64_t>(until * 1e9),
                     {kind, name},
                     waits});
  }

  std::vector<StartupPart> parts(std::int64_t until_ns) const {
    ObservedProcess process{.pid = account_pid};
    for (const auto& activity : activities)
      process.slices.push_back(
          {static_cast<std::int64_t>(process.slices.size() + 1) * whole_second, &activity});
    return account_of(periods_of(process, spans, 0, 1000 * whole_second), 0, until_ns);
  }

  std::string text(double until) const {
    Strings lines;
    for (const auto& part : parts(static_cast<std::int64_t>(until * 1e9)))
      lines.push_back(fmt::format("{} {}{} {}", part.kind, part.name,
                                  part.package.empty() ? "" : "@" + part.package, part.seconds));
    return join(lines, ", ");
  }
};

}  // namespace

TEST_CASE("the loader's search for a library is listed under the directory that it searches") {
  CHECK(directory_read_for("/opt/lib/glibc-hwcaps/x86-64-v4/libz.so.1") == "/opt/lib");
  CHECK(directory_read_for("/opt/lib/glibc-hwcaps/x86-64-v4") == "/opt/lib");
  CHECK(directory_read_for("/opt/lib/tls/haswell/x86_64/libz.so.1") == "/opt/lib");
  CHECK(directory_read_for("/tls/libz.so.1") == "/");
  CHECK(directory_read_for("/etc/tls/server.pem") == "/etc/tls");
}

TEST_CASE("a library takes its time from the import, and a driver call from both") {
  MadeUpStart start{{{{"import", "torch", 0, "torch"}}}};
  start.add(account_pid, 0.25, 0.875, "library", "libouter.so");
  start.add(account_pid, 0.5, 0.75, "library", "libinner.so");
  start.add(account_pid, 0.5625, 0.625, "driver", "cuInit");
  CHECK(start.text(1) ==
        "import torch@torch 0.375, library libouter.so@torch 0.375, "
        "library libinner.so@torch 0.1875, driver cuInit@torch 0.0625");
}

TEST_CASE("the account ends at any moment, and what was not watched is not explained") {
  const MadeUpStart start{{{{"cpu", "a.py"}}, {{"wait", "sleep"}}}};
  CHECK(start.text(1.25) == "cpu a.py 1, wait sleep 0.25");
  CHECK(start.text(5) == "unexplained  3, cpu a.py 1, wait sleep 1");
}

TEST_CASE("another thread's call counts only while the main thread waits") {
  MadeUpStart start{{{{"cpu", "a.py"}},
                     {.part = {"wait", "a lock"}, .idle = true},
                     {.part = {"child", "cc"}, .idle = true}}};
  start.add(account_helper, 0, 1.5, "compile", "fft");
  start.add(account_helper + 1, 0, 3, "driver", "clFinish", true);
  CHECK(start.text(3) == "child cc 1, cpu a.py 1, compile fft 0.5, driver clFinish 0.5");
}

TEST_CASE("a library that waits for the disk is a read") {
  MadeUpStart start{{{{"read", "/apps"}}, {{"cpu", "a.py"}}}};
  start.add(account_pid, 0, 1.5, "library", "libbig.so");
  CHECK(start.text(1.5) == "read /apps 1, library libbig.so 0.5");
}

TEST_CASE("any spans give a short account that adds up") {
  std::mt19937 random(13);
  for (int round = 0; round < 10; ++round) {
    MadeUpStart start;
    for (int i = 0; i < 20; ++i)
      start.activities.push_back({.part = {"cpu", std::to_string(i)}, .idle = random() % 2 == 0});
    for (int i = 0; i < 400; ++i) {
      const double from = static_cast<double>(random() % 25'000) / 1000 - 1;
      start.add(account_pid + static_cast<int>(random() % 2), from,
                from + static_cast<double>(random() % 100) / 1000 - 0.01,
                i % 2 == 0 ? "library" : "driver", std::to_string(i).c_str());
    }
    const auto until_ns = static_cast<std::int64_t>(random() % 24 + 1) * whole_second;
    double sum = 0;
    const auto parts = start.parts(until_ns);
    for (const auto& part : parts) sum += part.seconds;
    CHECK(sum == doctest::Approx(static_cast<double>(until_ns) / 1e9));
    CHECK(parts.size() <= 160);
  }
}

}  // namespace gpulife
