#include "findings/driver_cache.hpp"

#include "support/shell.hpp"

namespace gpulife {

bool has_cache_fault(const Facts& platform) {
  return !fact(platform, fact_key::cache_disabled_by).empty() ||
         !fact(platform, fact_key::cache_problem).empty();
}

Fix cache_switch_fix(const Facts& platform) {
  const auto setting = fact(platform, fact_key::cache_disabled_by);
  return {.sentence = "Turn it on.",
          .commands = {unset_command(setting.substr(0, setting.find('=')))},
          .cost = "Disk space for the cache."};
}

Fix local_cache_fix(const Facts& platform) {
  Fix fix{.sentence = "Give the driver a writable compile cache on a local disk.",
          .cost = "Each node then compiles once for itself."};
  if (const auto variable = fact(platform, fact_key::cache_variable); is_shell_name(variable)) {
    fix.commands = private_cache_commands(on_local_disk, "gpu-cache", variable);
    fix.sentence += on_each_node;
  }
  return fix;
}

}  // namespace gpulife
