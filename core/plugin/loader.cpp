#include "plugin/loader.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <cstring>

#include "plugin/dlopen_error.hpp"

namespace gpulife {
namespace {

template <class Table>
Table load_table(const std::string& path, const char* entry_name, std::size_t least_size) {
  // Never closed: drivers register exit handlers, and those belong to the `exit` step.
  void* module = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (module == nullptr) {
    const std::string reason = dlerror();
    const auto missing = file_not_found(reason);
    if (missing.empty() || missing == path) throw PluginError(reason, false);
    throw PluginError(missing + " not found; install it, or name its directory in LD_LIBRARY_PATH",
                      true);
  }
  const auto entry = reinterpret_cast<const Table* (*)()>(dlsym(module, entry_name));
  const Table* theirs = entry == nullptr ? nullptr : entry();
  if (theirs == nullptr || theirs->size < least_size) {
    throw PluginError(path + " has no complete " + entry_name + " table; rebuild it", false);
  }
  Table table{};
  std::memcpy(&table, theirs, std::min(theirs->size, sizeof table));
  return table;
}

template <class... Operations>
void require_operations(const std::string& path, Operations... operations) {
  if (!(static_cast<bool>(operations) && ...)) {
    throw PluginError(path + " leaves a required operation empty", false);
  }
}

}  // namespace

gpulife_backend load_backend(const std::string& path) {
  const auto table = load_table<gpulife_backend>(path, "gpulife_backend_v1",
                                                 offsetof(gpulife_backend, device_uuid));
  require_operations(path, table.open, table.close, table.load, table.discovery, table.context,
                     table.queue, table.build, table.kernel, table.buffer, table.launch,
                     table.release, table.survey);
  return table;
}

gpulife_monitor load_monitor(const std::string& path) {
  const auto table = load_table<gpulife_monitor>(
      path, "gpulife_monitor_v1", offsetof(gpulife_monitor, describe) + sizeof(void*));
  require_operations(path, table.describe);
  return table;
}

}  // namespace gpulife
