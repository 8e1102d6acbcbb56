#include "plugin/installation.hpp"

#include <fmt/core.h>

#include <cstdlib>
#include <stdexcept>

#include "support/text.hpp"

namespace gpulife {
namespace {

void add_plugins(const Path& directory, std::string_view prefix, std::map<std::string, Path>& to) {
  for (const auto& path : list_directory(directory)) {
    const auto stem = path.stem().string();
    if (path.extension() == ".so" && stem.starts_with(prefix)) {
      to.emplace(stem.substr(prefix.size()), std::filesystem::absolute(path));
    }
  }
}

}  // namespace

Installation find_installation() {
  const auto program = std::filesystem::read_symlink("/proc/self/exe").parent_path();
  Installation installation{.directory = program / "lib/gpulife"};  // The build tree.
  if (!std::filesystem::exists(installation.worker())) {
    installation.directory = program.parent_path() / "lib/gpulife";
  }
  if (!std::filesystem::exists(installation.worker())) {
    throw std::runtime_error(
        fmt::format("{} is missing. Copy the whole installed tree (bin and lib), not only gpulife.",
                    installation.worker().string()));
  }
  const char* extra = std::getenv("GPULIFE_PLUGIN_PATH");
  auto directories = split_list(extra == nullptr ? "" : extra, ':');
  directories.push_back(installation.directory);
  for (const auto& directory : directories) {
    add_plugins(directory, "backend-", installation.backends);
    add_plugins(directory, "monitor-", installation.monitors);
  }
  return installation;
}

}  // namespace gpulife
