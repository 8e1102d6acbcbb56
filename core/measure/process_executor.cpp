#include "measure/process_executor.hpp"

#include "support/clock.hpp"

namespace gpulife {
namespace {

Launch with_private_cache(const Trial& trial, const Path& directory) {
  auto launch = trial.launch;
  for (const auto& variable : trial.cache_paths) launch.environment[variable] = directory.string();
  for (const auto& variable : trial.cache_switches) launch.environment[variable] = std::nullopt;
  return launch;
}

}  // namespace

Sample ProcessExecutor::sample(const Trial& trial) {
  if (trial.series.condition.cache == "cold") return cold_sample(trial);
  if (trial.series.condition.cache == "private") {  // The warm-up fills it.
    if (!caches_.contains(&trial)) caches_[&trial] = supervisor_.new_scratch_directory();
    return supervisor_.run(with_private_cache(trial, caches_[&trial])).sample;
  }
  return supervisor_.run(trial.launch).sample;
}

double ProcessExecutor::now() { return monotonic_seconds(); }

// An empty or disabled cache would also make the driver recompile its own kernels, in other steps.
// So each sample gets a fresh copy of a cache that has seen only a different program.
Sample ProcessExecutor::cold_sample(const Trial& trial) {
  if (!caches_.contains(&trial)) {
    const auto directory = supervisor_.new_scratch_directory();
    auto primer = with_private_cache(trial, directory);
    primer.processes = 1;
    primer.job.other_program = true;
    primer.job.source_kind.clear();
    primer.job.source.clear();
    primer.job.build_options.clear();
    if (auto primed = supervisor_.run(primer).sample; !primed.ok()) return primed;
    caches_[&trial] = directory;
  }
  const auto copy = supervisor_.new_scratch_directory();
  std::filesystem::copy(caches_[&trial], copy, std::filesystem::copy_options::recursive);
  auto sample = supervisor_.run(with_private_cache(trial, copy)).sample;
  std::error_code ignored;
  std::filesystem::remove_all(copy, ignored);
  return sample;
}

}  // namespace gpulife
