#include "node/environment.hpp"

#include <pwd.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "support/text.hpp"

namespace gpulife {

Facts environment_with(const EnvironmentChanges& changes) {
  Facts variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const auto at = text.find('=');
    if (at != std::string_view::npos) variables.emplace(text.substr(0, at), text.substr(at + 1));
  }
  apply_changes(variables, changes);
  return variables;
}

void supply_login_variables() {
  setenv("PATH", "/usr/local/bin:/usr/bin:/bin", 0);
  if (std::getenv("HOME") != nullptr) return;
  if (const auto* account = getpwuid(getuid())) setenv("HOME", account->pw_dir, 0);
}

bool suggests_secret(std::string_view name) {
  constexpr std::array words{"key", "token", "secret", "passw", "credential", "auth"};
  return std::ranges::any_of(words, [&](const char* word) { return contains(lower(name), word); });
}

bool is_gpu_variable(std::string_view name) {
  constexpr std::array prefixes{"CUDA_",
                                "NVIDIA_VISIBLE_DEVICES",
                                "NVIDIA_DRIVER_CAPABILITIES",
                                "__NV_",
                                "OCL_ICD_",
                                "OPENCL_",
                                "POCL_",
                                "ROCR_",
                                "HIP_",
                                "HSA_",
                                "GPU_DEVICE_ORDINAL",
                                "GPU_MAX_",
                                "GPU_FORCE_",
                                "AMD_OCL_",
                                "AMD_COMGR_",
                                "ZE_",
                                "NEO_CACHE_",
                                "cl_cache_dir",
                                "RUSTICL_",
                                "MESA_SHADER_CACHE_"};
  return std::ranges::any_of(prefixes,
                             [&](const char* start) { return name.starts_with(start); }) &&
         !suggests_secret(name);
}

std::optional<int> parallel_rank() {
  const auto environment = environment_with({});
  // A batch script has SLURM_PROCID too, but no step.
  for (const auto& [rank, size] :
       {std::pair("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"),
        std::pair("PMI_RANK", "PMI_SIZE"), std::pair("SLURM_PROCID", "SLURM_STEP_NUM_TASKS")}) {
    if (parse_integer(fact(environment, size)) > 1) return parse_integer(fact(environment, rank));
  }
  return std::nullopt;
}

Facts gpu_variables(Facts environment) {
  std::erase_if(environment, [](const auto& entry) { return !is_gpu_variable(entry.first); });
  return environment;
}

}  // namespace gpulife
