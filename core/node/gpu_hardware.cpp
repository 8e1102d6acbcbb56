#include "node/gpu_hardware.hpp"

#include <fmt/core.h>

#include "support/descriptor.hpp"
#include "support/text.hpp"

namespace gpulife {
namespace {

// One passed through to a virtual machine, or driven by another driver, is not CUDA's to show.
int count_nvidia_devices(const SystemRoot& root, std::string_view pci_class) {
  int count = 0;
  for (const auto& address : root.list("/sys/bus/pci/devices")) {
    const auto device = Path("/sys/bus/pci/devices") / address;
    if (root.read(device / "vendor") != "0x10de" ||
        !root.read(device / "class").starts_with(pci_class))
      continue;
    const auto driver = root.read_value(device / "uevent", "DRIVER", '=');
    count += driver.empty() || driver.starts_with("nvidia") ? 1 : 0;
  }
  return count;
}

std::string access_problem(const SystemRoot& root, const std::string& file) {
  if (access(root.locate(file).c_str(), R_OK | W_OK) == 0) return {};
  return fmt::format("{}: {}", file, errno_text());
}

}  // namespace

Facts gpu_hardware_facts(const SystemRoot& root) {
  Strings problems;
  Strings denied_gpus;
  int usable_gpus = 0;
  for (const auto& name : root.list("/dev")) {
    if (!name.starts_with("nvidia") || !parse_integer(name.substr(6))) continue;
    denied_gpus.push_back(access_problem(root, "/dev/" + name));
    usable_gpus += denied_gpus.back().empty() ? 1 : 0;
  }
  const auto is_loaded = [&](const char* module) {
    return !root.list(Path("/sys/module") / module).empty();
  };
  if (is_loaded("nvidia")) {
    problems = {access_problem(root, "/dev/nvidiactl"), access_problem(root, "/dev/nvidia-uvm")};
    if (usable_gpus == 0)
      problems.push_back(denied_gpus.empty() ? access_problem(root, "/dev/nvidia0")
                                             : denied_gpus[0]);
  }
  if (is_loaded("amdgpu") && !root.list("/sys/class/kfd").empty())
    problems.push_back(access_problem(root, "/dev/kfd"));
  std::erase(problems, "");
  const auto count_text = [](int count) { return count == 0 ? "" : std::to_string(count); };
  return {{"nvidia_pci_gpus", count_text(count_nvidia_devices(root, "0x03"))},
          {"nvswitches", count_text(count_nvidia_devices(root, "0x0680"))},
          {"nvidia_device_files", count_text(usable_gpus)},
          {"device_file_problems", join(problems, "; ")}};
}

std::string file_system_of(const SystemRoot& root, const std::string& path) {
  std::string type;
  std::size_t longest = 0;
  for (const auto& line : split(root.read("/proc/self/mounts"), '\n')) {
    const auto words = split_list(line, ' ');
    if (words.size() < 3) continue;
    const auto point = words[1] == "/" ? "/" : replace_all(words[1], "\\040", " ") + "/";
    if (!(path + "/").starts_with(point) || point.size() < longest) continue;
    longest = point.size();
    type = words[2];
  }
  return type;
}

}  // namespace gpulife
