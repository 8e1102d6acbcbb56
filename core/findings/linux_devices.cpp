#include "findings/linux_devices.hpp"

#include <sys/stat.h>

#include <algorithm>

#include "support/descriptor.hpp"

namespace gpulife {
namespace {

// The group that may use the file. Nobody should join root's.
Facts group_facts(const SystemRoot& root, const std::string& prefix, const std::string& file) {
  struct stat status {};
  if (stat(root.locate(file).c_str(), &status) != 0 || status.st_gid == 0 ||
      (status.st_mode & S_IWGRP) == 0)
    return {};
  const auto number = std::to_string(status.st_gid);
  Facts facts{{prefix + "_file_gid", number}};
  for (const auto& line : split(root.read("/etc/group"), '\n')) {
    if (const auto fields = split(line, ':'); fields.size() > 2 && fields[2] == number)
      facts[prefix + "_file_group"] = fields[0];
  }
  return facts;
}

}  // namespace

std::vector<PciDevice> pci_devices(const SystemRoot& root, std::string_view vendor_id,
                                   std::string_view pci_class) {
  std::vector<PciDevice> devices;
  for (const auto& address : root.list("/sys/bus/pci/devices")) {
    const auto folder = Path("/sys/bus/pci/devices") / address;
    if (root.read(folder / "vendor") != vendor_id ||
        !root.read(folder / "class").starts_with(pci_class))
      continue;
    PciDevice device{.address = address, .model = root.read(folder / "device")};
    if (!root.read(folder / "uevent").empty())
      device.driver = root.read_value(folder / "uevent", "DRIVER", '=');
    for (const auto& name : root.list(folder / "drm")) {
      if (name.starts_with("renderD")) device.render_nodes.push_back("/dev/dri/" + name);
    }
    devices.push_back(std::move(device));
  }
  return devices;
}

Facts bus_facts(const std::string& prefix, const std::vector<PciDevice>& gpus,
                const Strings& drivers) {
  int own = 0;
  Strings unbound;
  Strings others;
  for (const auto& gpu : gpus) {
    const auto driver = gpu.driver.value_or("");
    if (gpu.driver == "") unbound.push_back(gpu.address);
    if (driver.empty() || contains(drivers, driver)) {
      ++own;
    } else {
      add_once(others, driver);
    }
  }
  return {{prefix + "_pci_gpus", own == 0 ? "" : std::to_string(own)},
          {prefix + "_unbound_gpus", join(unbound, ",")},
          {prefix + "_other_driver", join(others, ",")}};
}

Strings render_nodes_of(const std::vector<PciDevice>& gpus) {
  Strings files;
  for (const auto& gpu : gpus)
    files.insert(files.end(), gpu.render_nodes.begin(), gpu.render_nodes.end());
  return files;
}

std::string like_gpus(const SystemRoot& root, const std::vector<PciDevice>& gpus) {
  std::map<std::string, int> counts;
  int most = 0;
  for (const auto& gpu : gpus) {
    if (!gpu.model.empty() && !gpu.render_nodes.empty() && may_open(root, gpu.render_nodes[0]))
      most = std::max(most, ++counts[gpu.model]);
  }
  return most < 2 ? "" : std::to_string(most);
}

bool has_module(const SystemRoot& root, const std::string& name) {
  return !root.list(Path("/sys/module") / name).empty();
}

Facts module_parameters(const SystemRoot& root, const std::string& module, const Strings& names) {
  Facts facts;
  const auto lead = module + ".";
  for (const auto& name : names)
    facts[lead + name] = root.read(Path("/sys/module") / module / "parameters" / name);
  return facts;
}

bool may_open(const SystemRoot& root, const std::string& file) {
  return access(root.locate(file).c_str(), R_OK | W_OK) == 0;
}

Facts device_file_facts(const SystemRoot& root, const std::string& prefix,
                        const std::vector<Strings>& needed) {
  Facts facts;
  Strings problems;
  for (const auto& files : needed) {
    if (files.empty() ||
        std::ranges::any_of(files, [&](const auto& file) { return may_open(root, file); }))
      continue;
    // One that exists tells more than one that does not.
    const auto present = std::ranges::find_if(
        files, [&](const auto& file) { return !may_open(root, file) && errno != ENOENT; });
    const auto& file = present == files.end() ? files[0] : *present;
    const int reason = may_open(root, file) ? 0 : errno;
    problems.push_back(file + ": " + std::generic_category().message(reason));
    if (reason == ENOENT) continue;
    facts.emplace(prefix + "_file_access",
                  reason == EPERM ? file_access::blocked : file_access::denied);
    if (reason != EPERM) facts.merge(group_facts(root, prefix, file));
  }
  if (problems.empty()) return {};
  facts.emplace(prefix + "_file_access", file_access::missing);
  facts[prefix + "_file_problem"] = facts[fact_key::device_file_problems] = join(problems, "; ");
  return facts;
}

std::string find_library(const SystemRoot& root, const Facts& environment, const std::string& name,
                         Strings directories) {
  std::error_code ignored;
  for (const auto& directory : split_list(fact(environment, "LD_LIBRARY_PATH"), ':')) {
    if (std::filesystem::exists(Path(directory) / name, ignored)) return Path(directory) / name;
  }
  directories.insert(directories.end(), {"/usr/lib/x86_64-linux-gnu", "/usr/lib/aarch64-linux-gnu",
                                         "/usr/lib64", "/usr/lib", "/usr/local/lib"});
  for (const auto& directory : directories) {
    if (std::filesystem::exists(root.locate(directory) / name, ignored))
      return Path(directory) / name;
  }
  return {};
}

std::string packed_request_name(const RequestNames& names, char type, std::uint64_t request) {
  const auto found = names.find(request & 0xffU);
  return static_cast<char>(request >> 8U) == type && found != names.end() ? found->second : "";
}

}  // namespace gpulife
