#include "program/observer/evidence.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <map>
#include <utility>

#include "linux/file_systems.hpp"
#include "measure/node/node_facts.hpp"
#include "program/observer/python/stack_meaning.hpp"
#include "record/facts/python_frameworks.hpp"
#include "record/facts/vendor_names.hpp"
#include "support/clock.hpp"
#include "support/sorting.hpp"

namespace gpulife {
namespace {

constexpr const char* no_bytecode_variable = "PYTHONDONTWRITEBYTECODE";

// A process's sampled seconds, under the names that `name_of` gives them.
template <class NameOf>
std::map<std::string, double> sampled_seconds(const ObservedProcess& process, NameOf name_of) {
  std::map<std::string, double> seconds;
  auto from_ns = process.begin_ns;
  for (const auto& slice : process.slices) {
    const auto nanoseconds = slice.until_ns - std::exchange(from_ns, slice.until_ns);
    if (const std::string& name = name_of(*slice.activity); !name.empty())
      seconds[name] += to_seconds(std::max<std::int64_t>(0, nanoseconds));
  }
  return seconds;
}

// A file's clock may be another machine's, or count whole seconds.
bool is_since(const statx_timestamp& time, double started) {
  return static_cast<double>(time.tv_sec) >= started - 2;
}

bool has_fresh_bytecode(const Path& source, const ObservedProcess& process, double started) {
  std::vector<Path> directories{source.parent_path() / "__pycache__"};
  if (const auto prefix = fact(process.environment, "PYTHONPYCACHEPREFIX"); !prefix.empty())
    directories.push_back(prefix / source.parent_path().relative_path());
  const auto start = fmt::format("{}.cpython-3{}", source.stem().string(), process.python_minor);
  for (const auto& directory : directories) {
    for (const char* end : {".pyc", ".opt-1.pyc", ".opt-2.pyc"}) {
      struct statx status {};
      if (statx(AT_FDCWD, (directory / (start + end)).c_str(), 0, STATX_MTIME, &status) == 0 &&
          is_since(status.stx_mtime, started))
        return true;
    }
  }
  return false;
}

// A directory that does not exist yet would be made in the nearest one that does.
bool can_write_in(Path directory) {
  while (access(directory.c_str(), F_OK) != 0 && directory.has_relative_path())
    directory = directory.parent_path();
  return access(directory.empty() ? "." : directory.c_str(), W_OK) == 0;
}

CacheUse bytecode_cache(const ObservedProcess& process, double started) {
  std::map<std::string, std::size_t> lost_in;
  std::size_t lost = 0;
  for (const auto& source : process.compiled_sources) {
    // A source that the program made and removed again has no bytecode to keep.
    if (access(source.c_str(), F_OK) != 0 || has_fresh_bytecode(source, process, started)) continue;
    ++lost_in[package_directory(source)];
    ++lost;
  }
  CacheUse cache{.owner = bytecode_owner};
  if (2 * lost <= process.compiled_sources.size()) return cache;
  cache.directory =
      std::ranges::max_element(lost_in, {}, [](const auto& entry) { return entry.second; })->first;
  const auto prefix = fact(process.environment, "PYTHONPYCACHEPREFIX");
  const auto refusal = fact(process.environment, no_bytecode_variable);
  if (!refusal.empty() && refusal != "0") cache.cause = no_bytecode_variable;
  // A few sources in a read-only place, such as the standard library's, are not worth a prefix.
  constexpr std::size_t least_share = 10;
  std::size_t unwritable = 0;
  for (const auto& [directory, sources] : lost_in) {
    if (!can_write_in(prefix.empty() ? Path(directory) / "__pycache__" : Path(prefix)))
      unwritable += sources;
  }
  cache.problem = least_share * unwritable > lost ? cache_problem::unwritable : cache_problem::off;
  return cache;
}

// One that is older than the run has evidently lasted, wherever it is.
bool is_new_and_temporary(const std::string& directory, const Facts& environment, double started) {
  const auto is_under = [&](const std::string& top) {
    return !top.empty() && directory.starts_with((Path(top) / "").string());
  };
  if (!is_under("/tmp") && !is_under("/dev/shm") && !is_under(fact(environment, "TMPDIR")))
    return false;
  struct statx status {};
  if (statx(AT_FDCWD, directory.c_str(), 0, STATX_BTIME, &status) != 0) return errno == ENOENT;
  return (status.stx_mask & STATX_BTIME) != 0 && is_since(status.stx_btime, started);
}

CacheUse framework_cache(const PythonFramework& framework, const Facts& environment, double started,
                         const SystemRoot& root) {
  const auto value_of = [&](std::string_view name) { return fact(environment, std::string(name)); };
  CacheUse cache{.owner = std::string(framework.title),
                 .directory = value_of(framework.cache_variable)};
  for (const auto& base : framework.default_bases) {
    if (cache.directory.empty() && !value_of(base).empty())
      cache.directory = Path(value_of(base)) / framework.default_path;
  }
  if (const auto off = framework.switched_off_by(environment); !off.empty()) cache.cause = off[0];
  const bool is_local = cache.directory.starts_with('/');
  if (is_local) cache.file_system = file_system_of(root, cache.directory);
  if (!cache.cause.empty() || (cache.directory.empty() && framework.default_bases.empty())) {
    cache.problem = cache_problem::off;
  } else if (is_network_file_system(cache.file_system) && !framework.needs_shared_cache) {
    cache.problem = cache_problem::network;
  } else if (is_local && !can_write_in(cache.directory)) {
    cache.problem = cache_problem::unwritable;
  } else if (is_local && is_new_and_temporary(cache.directory, environment, started)) {
    cache.problem = cache_problem::temporary;
  }
  return cache;
}

}  // namespace

bool matters_to_start(std::string_view variable) {
  const auto reads_it = [&](const PythonFramework& framework) {
    return variable == framework.cache_variable || contains(framework.default_bases, variable) ||
           std::ranges::count(framework.switches, variable, &PythonFramework::Switch::variable) > 0;
  };
  // The tracer's own variable is always there, so an empty list means one that was never read.
  return variable.starts_with("PYTHON") || variable == "TMPDIR" || variable == "LD_AUDIT" ||
         is_visibility_variable(variable) || std::ranges::any_of(python_frameworks(), reads_it);
}

void note_environment(ObservedProcess& process, Facts variables) {
  std::erase_if(variables, [](const auto& entry) { return !matters_to_start(entry.first); });
  process.environment = std::move(variables);
  const auto& at_start = process.environment_at_driver_start;
  if (!process.driver_start || at_start.empty()) return;
  // A program may set a variable for a moment only, to hand it to a child.
  auto& late = process.driver_start->late_variables;
  late.clear();
  for (const auto& entry : process.environment) {
    const auto before = at_start.find(entry.first);
    if (is_visibility_variable(entry.first) && (before == at_start.end() || *before != entry))
      late.push_back(entry.first);
  }
}

std::vector<CacheUse> caches_of(const ObservedProcess& process, double started,
                                const SystemRoot& root) {
  std::vector<CacheUse> caches;
  if (process.environment.empty()) return caches;
  if (!process.compiled_sources.empty()) {
    caches.push_back(bytecode_cache(process, started));
    caches.back().seconds = sampled_seconds(process, [](const ProcessActivity& activity) {
      return activity.part.kind;
    })[startup_kind::bytecode];
  }
  const auto compiling =
      sampled_seconds(process, [](const ProcessActivity& activity) { return activity.framework; });
  for (const auto& framework : python_frameworks()) {
    const auto used = compiling.find(std::string(framework.title));
    if (used == compiling.end() || framework.cache_variable.empty()) continue;
    caches.push_back(framework_cache(framework, process.environment, started, root));
    caches.back().seconds = used->second;
  }
  return caches;
}

std::vector<RepeatedImport> repeated_imports(const Observations& observations,
                                             const std::set<int>& gpu_users) {
  constexpr std::size_t most_listed = 8;
  std::map<std::string, RepeatedImport> by_package;
  for (const auto& process : observations.processes) {
    for (const auto& [package, seconds] : sampled_seconds(
             process, [](const ProcessActivity& activity) { return activity.part.package; })) {
      const auto [entry, is_first] = by_package.try_emplace(package, RepeatedImport{package});
      if (is_first || gpu_users.contains(process.pid)) continue;
      ++entry->second.processes;
      entry->second.seconds += seconds;
    }
  }
  std::vector<RepeatedImport> repeated;
  for (const auto& [package, entry] : by_package) {
    if (entry.processes > 0) repeated.push_back(entry);
  }
  sort_descending_by(repeated, &RepeatedImport::seconds);
  if (repeated.size() > most_listed) repeated.resize(most_listed);
  return repeated;
}

}  // namespace gpulife
