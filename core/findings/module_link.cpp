#include <fmt/core.h>

#include "findings/driver_chain.hpp"

// The first link of the driver chain: whether the kernel module has taken the GPU, and why not.
namespace gpulife {
namespace {

// The kernels for which the module is on disk. A container's /lib/modules is not the host's.
std::string module_kernels(const Evidence& evidence, const DriverChain& chain) {
  return in_container(evidence) ? "" : evidence.node_fact(chain.prefix + "_module_kernels");
}

bool module_is_on_disk(const Evidence& evidence, const DriverChain& chain) {
  return contains(split_list(module_kernels(evidence, chain)),
                  evidence.node_fact(fact_key::os_kernel));
}

// Why the module could not take a GPU, even if it were loaded.
Leads why_not_taken(const Evidence& evidence, const DriverChain& chain) {
  if (evidence.node_fact(chain.prefix + "_nomodeset").empty()) return chain.hardware;
  return chain.hardware +
         Leads{{.state = Lead::confirmed,
                .cause = fmt::format("The boot option nomodeset turns off the {} GPU's driver.",
                                     chain.maker),
                .basis = "/proc/cmdline has nomodeset.",
                .fix = {"Take it off the kernel's command line, and reboot.", {}, as_root}}};
}

Leads why_not_loaded(const Evidence& evidence, const DriverChain& chain,
                     const std::string& module) {
  const auto kernels = module_kernels(evidence, chain);
  const auto running = evidence.node_fact(fact_key::os_kernel);
  Lead absent{.state = Lead::ruled_out, .subject = "a module that is not installed"};
  if (kernels.empty() || running.empty()) {
    absent.state = Lead::unreadable;
    absent.fix = {"If it is not found, install the driver for this kernel."};
  } else if (!module_is_on_disk(evidence, chain)) {
    absent = {.state = Lead::confirmed,
              .cause = fmt::format("The {} kernel module is not installed for the running kernel.",
                                   module),
              .basis = fmt::format("The kernel is {}, and /lib/modules has the module for {}.",
                                   running, spoken_list(split_list(kernels))),
              .fix = {kernels == "none"
                          ? "Install the driver's kernel module for this kernel."
                          : "Install or build the module for this kernel; DKMS needs the kernel's "
                            "headers for that. Or boot a kernel that has it.",
                      {},
                      as_root}};
  }
  Leads leads{absent};
  if (const auto file = evidence.node_fact(chain.prefix + "_module_barred_by"); !file.empty())
    leads.push_back({.state = Lead::supported,
                     .basis = fmt::format("{} blacklists it.", file),
                     .fix = {"Unless that is intended, take it off that blacklist, so that it "
                             "loads at each boot."}});
  if (evidence.node_fact(fact_key::secure_boot) == "on")
    leads.push_back(
        {.state = Lead::supported,
         .basis = "Secure Boot is on, so the kernel refuses a module that is not signed.",
         .fix = {"If its key is rejected, sign the module and enrol the key."}});
  return leads;
}

// Loading is the first thing to try, unless a lead shows that it cannot work.
FindingDraft not_loaded(const Evidence& evidence, const DriverChain& chain,
                        const std::string& module) {
  const auto leads = why_not_taken(evidence, chain) + why_not_loaded(evidence, chain, module);
  auto found = with_leads(
      {.summary = fmt::format("The node has an {} GPU, but the {} kernel module is not loaded.",
                              chain.maker, module)},
      leads);
  if (any_confirmed(leads)) return found;
  found.fix = {trim("Load it. " + found.fix.sentence), {"modprobe " + module}, as_root};
  return found;
}

}  // namespace

std::optional<BrokenLink> module_link(const Evidence& evidence, const DriverChain& chain,
                                      const std::string& module, bool is_loaded) {
  const auto own = [&](const char* name) { return evidence.node_fact(chain.prefix + name); };
  const auto on_bus = parse_integer(own("_pci_gpus")).value_or(0);
  const auto other = own("_other_driver");
  FindingDraft found;
  if (on_bus == 0 && !other.empty()) {
    found.summary = fmt::format("The {} GPU is held by the kernel module {}, not by {}.",
                                chain.maker, other, module);
    found.fix = {
        contains(other, "vfio")
            ? "That reserves it for virtual machines. Use it in one, or take it out of "
              "that module's settings in /etc/modprobe.d and the kernel's command line."
            : fmt::format(
                  "{}Blacklist {} in /etc/modprobe.d, rebuild the initial RAM "
                  "disk, and reboot.",
                  module_is_on_disk(evidence, chain) ? "" : "Install the " + module + " module. ",
                  other),
        {},
        as_root};
  } else if (on_bus > 0 && !is_loaded) {
    found = not_loaded(evidence, chain, module);
  } else if (on_bus > 0 && std::ssize(split_list(own("_unbound_gpus"))) == on_bus) {
    found = with_leads(
        {.summary =
             fmt::format("The {} kernel module is loaded, but is not bound to the GPU.", module),
         .evidence = {"No driver has " + own("_unbound_gpus") + "."},
         .fix =
             {"Read the kernel's log, which says why. The module may not know this model yet, or "
              "its firmware may be missing.",
              {"dmesg"},
              as_root}},
        why_not_taken(evidence, chain));
  } else {
    return std::nullopt;
  }
  return BrokenLink{"driver-missing", found, true};
}

}  // namespace gpulife
