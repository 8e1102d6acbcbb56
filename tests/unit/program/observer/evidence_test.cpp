#include "program/observer/evidence.hpp"

#include <doctest/doctest.h>

#include "support/clock.hpp"

namespace gpulife {

TEST_CASE("a framework's cache is judged by the process's own variables") {
  ScratchDirectory scratch;
  const auto root = scratch.new_subdirectory();
  std::filesystem::create_directories(root / "proc/self");
  write_atomically(root / "proc/self/mounts", "server:/ /remote nfs rw 0 0\n");
  const auto problem = [&](const char* framework, const Facts& environment,
                           double started = unix_seconds()) {
    const ProcessActivity compiling{.framework = framework};
    const auto caches =
        caches_of({.slices = {{2'000'000'000, &compiling}}, .environment = environment}, started,
                  SystemRoot(root));
    REQUIRE(caches.size() == 1);
    CHECK(caches[0].seconds == 2);
    return trim(caches[0].problem + " " + caches[0].cause);
  };
  const auto fresh = (root / "gone").string();
  CHECK(problem("JAX", {{"HOME", "/remote/a"}}) == "off");
  CHECK(problem("Triton", {{"HOME", "/remote/a"}}) == "network");
  CHECK(problem("PyOpenCL", {{"PYOPENCL_NO_CACHE", "1"}}) == "off PYOPENCL_NO_CACHE");
  CHECK(problem("Inductor", {{"TMPDIR", root}, {"TORCHINDUCTOR_CACHE_DIR", fresh}}) == "temporary");
  CHECK(problem("Inductor", {{"TMPDIR", root}, {"TORCHINDUCTOR_CACHE_DIR", root / "proc"}},
                unix_seconds() + 60)
            .empty());
  CHECK(problem("Inductor", {{"TORCHINDUCTOR_FORCE_DISABLE_CACHES", "0"}}).empty());
}

TEST_CASE("a rank's imports are no worker's") {
  Observations seen;
  const auto* importing =
      &seen.activities.emplace_back(ProcessActivity{{"import", "torch", 0, "torch"}});
  for (int pid = 1; pid <= 4; ++pid)
    seen.processes.push_back({.pid = pid, .slices = {{1'000'000'000, importing}}});
  CHECK(repeated_imports(seen, {1, 2}) == std::vector<RepeatedImport>{{"torch", 2, 2}});
  CHECK(repeated_imports(seen, {2, 3, 4}).empty());
}

}  // namespace gpulife
