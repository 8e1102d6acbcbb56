#include "findings/driver_chain.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "findings/diagnosis.hpp"
#include "findings/linux_devices.hpp"
#include "findings/vendor.hpp"
#include "support/shell.hpp"

namespace gpulife {
namespace {

constexpr const char* ask_scheduler = "Ask the scheduler for a GPU. In Slurm, add --gres=gpu:1.";

Fix fix_for_denied_files(const Evidence& evidence, const DriverChain& chain) {
  const auto number = evidence.node_fact(chain.prefix + "_file_gid");
  const auto group = evidence.node_fact(chain.prefix + "_file_group");
  if (number.empty())
    return {
        "Only root may use these files. Give them a group that may read and write them, with a "
        "udev rule.",
        {},
        as_root};
  const auto name = group.empty() ? number : group;
  if (in_container(evidence)) {
    return {fmt::format(
        "The files belong to the group {}. Start the container with --group-add {}. With rootless "
        "Podman, join the group on the host and use --group-add keep-groups.",
        name, number)};
  }
  return {fmt::format("Join the group {}, and then log in again.", name),
          {fmt::format(R"sh(sudo usermod -a -G {} "$(id -un)")sh", shell_word(name))},
          as_root};
}

// A container has its own advice.
bool has_private_dev(const Evidence& evidence, const DriverChain& chain,
                     const std::string& access) {
  return (access == file_access::hidden_in_service || access == file_access::hidden_in_sandbox) &&
         !in_container(evidence) && !chain.may_lack_devtmpfs;
}

Fix fix_for_files(const Evidence& evidence, const DriverChain& chain) {
  const auto access = evidence.node_fact(chain.prefix + "_file_access");
  if (access == file_access::denied) return fix_for_denied_files(evidence, chain);
  if (has_private_dev(evidence, chain, access) && access == file_access::hidden_in_service) {
    return {
        "In the service's unit, set PrivateDevices=no, and restart it. If the unit has a "
        "DevicePolicy or DeviceAllow, add a DeviceAllow line for each of the GPU's files.",
        {},
        as_root};
  }
  if (has_private_dev(evidence, chain, access)) {
    return {
        "Have the sandbox pass in the GPU's device files, as bwrap's --dev-bind does. If it is a "
        "container, start it with " +
        chain.container_flags};
  }
  const bool in_job = !evidence.node_fact("scheduler").empty();
  if (access == file_access::blocked && (in_job || !in_container(evidence)))
    return {std::string("A control group keeps this process from the GPUs. ") + ask_scheduler};
  if (access == file_access::blocked) {
    return {
        "The container may not open them. If it could before, a reload of systemd on the host took "
        "that away: restart the container. Otherwise start it with " +
        chain.container_flags};
  }
  return in_container(evidence) ? Fix{"Start the container with " + chain.container_flags}
                                : chain.make_files;
}

// Some modules get a new major number each time that they are loaded.
std::optional<BrokenLink> stale_file_link(const Evidence& evidence, const DriverChain& chain) {
  const auto stale = evidence.node_fact(chain.prefix + "_stale_file");
  if (stale.empty() || stale == nothing_wrong) return std::nullopt;
  const Fix renew{
      "Correct the number in the CDI file or the container's settings, and start a new container. "
      "The kernel module can stay loaded.",
      chain.renew_container_files, as_root};
  return BrokenLink{
      "device-denied",
      {.confirmed = true,
       .summary = fmt::format(
           "A device file of the {} GPU has an old device number, so it does not reach the driver.",
           chain.maker),
       .evidence = {stale + "."},
       .fix = in_container(evidence) ? renew : chain.make_files},
      true};
}

std::optional<BrokenLink> files_link(const Evidence& evidence, const DriverChain& chain) {
  if (auto stale = stale_file_link(evidence, chain)) return stale;
  const auto problem = evidence.node_fact(chain.prefix + "_file_problem");
  if (problem.empty()) return std::nullopt;
  const auto access = evidence.node_fact(chain.prefix + "_file_access");
  const char* summary = "The {} GPU's device files are missing.";
  if (access == file_access::denied || access == file_access::blocked)
    summary = "This process may not open the {} GPU's device files.";
  if (has_private_dev(evidence, chain, access))
    summary = access == file_access::hidden_in_service
                  ? "This service has a private /dev, without the {} GPU's device files."
                  : "This sandbox has a private /dev, without the {} GPU's device files.";
  return BrokenLink{"device-denied",
                    {.summary = replace_all(summary, "{}", chain.maker),
                     .evidence = {problem + "."},
                     .fix = fix_for_files(evidence, chain)},
                    true};
}

bool means_no_gpu(const std::string& value) {
  return contains(Strings{"", "-1", "NoDevFiles"}, value);
}

// Drivers stop at the first entry that names no GPU. No trial lifts the variable, since the other
// GPUs may be another job's.
std::optional<BrokenLink> variables_link(const Evidence& evidence, const DriverChain& chain) {
  int gpus = chain.gpus;
  for (const auto& name : chain.variables) {
    const auto value = evidence.variable(name);
    if (!value) continue;
    const auto entries = split_list(*value);
    const auto number = parse_integer(entries.empty() ? "" : entries[0]);
    if (number >= 0 && (number == 0 || *number < gpus)) {
      gpus = static_cast<int>(entries.size());
      continue;
    }
    const bool certain = means_no_gpu(*value) || (number && gpus > 0) || *value == "all";
    FindingDraft found{
        .confirmed = certain,
        .summary = fmt::format("{} {} every {} GPU from programs.", name,
                               certain ? "hides" : "seems to hide", chain.maker),
        .evidence = {fmt::format("{} is '{}'.", name, *value)},
        .fix = {"Name a GPU that exists, by its number or UUID. This chooses the first.",
                {export_command(name, "0")}}};
    if (number > 0 && gpus > 0)
      found.evidence.push_back(fmt::format("It chooses among {}, and their numbers start at 0.",
                                           counted(static_cast<std::size_t>(gpus), "GPU")));
    if (!evidence.node_fact("scheduler").empty())
      found.fix = {means_no_gpu(*value) ? ask_scheduler
                                        : "In a job, keep the value that the scheduler gave. It "
                                          "numbers the job's GPUs from 0."};
    return BrokenLink{"no-device", found};
  }
  return std::nullopt;
}

bool is_listed(const Evidence& evidence, const Vendor& maker) {
  return std::ranges::any_of(evidence.record().backends, [&](const Backend& backend) {
    return std::ranges::any_of(backend.platforms, [&](const Platform& platform) {
      return std::ranges::any_of(platform.devices, [&](const Device& device) {
        // Some drivers serve the GPUs of several makers, and then only the device's name tells.
        const auto is_named = [&](const std::string& name) { return contains(device.name, name); };
        return !device.is_cpu() &&
               (&maker_of({.backend = backend.name, .facts = platform.facts}) == &maker ||
                std::ranges::any_of(maker.makers, is_named));
      });
    });
  });
}

FindingDraft with_listing_output(const Evidence& evidence, const Strings& backends,
                                 const FindingDraft& found) {
  for (const auto& backend : evidence.record().backends) {
    if (backend.survey.output && (backends.empty() || contains(backends, backend.name)))
      return with_driver_output(found, backend.survey);
  }
  return found;
}

bool was_asked(const Evidence& evidence, const DriverChain& chain) {
  return std::ranges::any_of(chain.backends, [&](const std::string& name) {
    return !evidence.backend(name).name.empty();
  });
}

// What each API answered, and the variables that may be why.
Strings why_absent(const Evidence& evidence) {
  Strings lines;
  for (const auto& series : evidence.record().series) {
    if (const auto* failed = first_failure(series))
      lines.push_back(Fault{failed, series.backend}.text() + ".");
  }
  for (const auto& [name, value] : evidence.record().node.environment) {
    if (is_visibility_variable(name)) lines.push_back(fmt::format("{} is '{}'.", name, value));
  }
  return lines;
}

std::optional<BrokenLink> first_broken_link(const Evidence& evidence, const DriverChain& chain) {
  const auto hidden = variables_link(evidence, chain);
  // A scheduler that gives a job no GPU also blocks the files, so the variable says more.
  const bool given_none = hidden && std::ranges::any_of(chain.variables, [&](const auto& name) {
                            return means_no_gpu(evidence.variable(name).value_or("0"));
                          });
  const auto files = given_none ? std::nullopt : files_link(evidence, chain);
  // A driver that fails for a reason of its own has not come as far as these variables.
  const bool only_absent = evidence.faults().empty();
  const auto no_gpu = [&](const Leads& leads) {
    const auto found =
        with_leads({.confirmed = true,
                    .summary = fmt::format("The driver offers no {} GPU.", chain.maker),
                    .evidence = why_absent(evidence),
                    .fix = chain.last_resort.value_or(Fix())},
                   leads);
    return BrokenLink{"no-device", with_listing_output(evidence, chain.backends, found)};
  };
  if (chain.module) return chain.module;
  if (only_absent && !given_none && any_confirmed(chain.hardware)) return no_gpu(chain.hardware);
  for (const auto& link :
       {files, chain.library, chain.loader_entry, only_absent ? hidden : std::nullopt}) {
    if (link) return link;
  }
  if (!only_absent || !chain.last_resort) return std::nullopt;
  return no_gpu(chain.hardware + chain.last_leads);
}

// The makers that have a sign of a GPU. Beside a card for computing, or any GPU that is listed, one
// that may be built in is left out.
std::vector<std::pair<const Vendor*, DriverChain>> chains_in(const Evidence& evidence) {
  std::vector<std::pair<const Vendor*, DriverChain>> chains;
  for (const auto& vendor : vendors()) {
    auto chain = vendor.driver_chain == nullptr ? DriverChain() : vendor.driver_chain(evidence);
    if (!chain.sign.empty()) chains.emplace_back(&vendor, std::move(chain));
  }
  if (!std::ranges::all_of(evidence.devices(), &Device::is_cpu) ||
      std::ranges::any_of(chains, [](const auto& each) { return !each.second.may_be_built_in; }))
    std::erase_if(chains, [](const auto& each) { return each.second.may_be_built_in; });
  return chains;
}

// These faults have findings of their own. A driver that hangs may not have made its files yet.
bool has_other_cause(const Evidence& evidence) {
  return std::ranges::any_of(evidence.faults(), [](const Fault& fault) {
    return fault.kind == FaultKind::hang || fault.kind == FaultKind::callers ||
           fault.failure().error_class == error_class::installation;
  });
}

std::vector<BrokenLink> all_broken_links(const Evidence& evidence) {
  const auto& record = evidence.record();
  if (record.settings.contains(setting_key::cpu_wanted) || record.interrupted ||
      has_other_cause(evidence))
    return {};
  std::vector<BrokenLink> links;
  for (const auto& [vendor, chain] : chains_in(evidence)) {
    const bool listed = is_listed(evidence, *vendor);
    auto link = listed ? chain.loader_entry : first_broken_link(evidence, chain);
    if (!link || !was_asked(evidence, chain)) continue;
    // Where programs still get a device, and no driver fails, the node is of some use.
    const bool fatal = evidence.faults().empty() ? evidence.devices().empty() ||
                                                       std::string_view(link->id) == "device-denied"
                                                 : link->causes_errors;
    if (!listed)
      link->found.severity =
          fatal && !evidence.a_gpu_works() ? severity::critical : severity::warning;
    link->found.evidence.push_back(chain.sign);
    links.push_back(*link);
  }
  return links;
}

Fix fix_without_a_link(const Evidence& evidence, Strings& signs) {
  Fix fix{"Run on a node with a GPU and its driver. This shows what is installed.",
          {"gpulife list"}};
  if (evidence.gpus_are_narrowed())
    fix.sentence = "Check the variable that chooses the visible devices.";
  if (in_container(evidence) && !evidence.gpus_are_narrowed())
    fix.sentence = "If the host has a GPU, pass it into the container, as with --gpus all.";
  for (const auto& [vendor, chain] : chains_in(evidence)) {
    signs.push_back(chain.sign);
    fix = was_asked(evidence, chain) ? Fix{"See what the drivers offer.", {"gpulife list"}}
                                     : Fix{"This GPU needs another API.",
                                           {"gpulife doctor --backend " + chain.backends[0]}};
  }
  return fix;
}

FindingDrafts no_device(const Evidence& evidence) {
  const auto& record = evidence.record();
  if (has_broken_link(evidence)) return broken_links(evidence, "no-device");
  if (!evidence.devices().empty() || !evidence.faults().empty() || record.interrupted ||
      cause_is_known(evidence))
    return {};
  FindingDraft found{.severity = severity::critical,
                     .confirmed = true,
                     .summary = "No API finds a device to use.",
                     .evidence = why_absent(evidence),
                     .cause_is_open = true};
  found.fix = fix_without_a_link(evidence, found.evidence);
  return {with_listing_output(evidence, {}, found)};
}

// A container or a scheduler may give a job fewer GPUs by design.
FindingDrafts gpu_missing(const Evidence& evidence) {
  FindingDrafts all;
  for (const auto& vendor : vendors()) {
    if (vendor.driver_chain == nullptr || evidence.gpus_are_narrowed()) continue;
    for (const auto& found : vendor.driver_chain(evidence).some_missing) all.push_back(found);
  }
  return all;
}

FindingDrafts driver_missing(const Evidence& evidence) {
  return broken_links(evidence, "driver-missing");
}
FindingDrafts device_denied(const Evidence& evidence) {
  return broken_links(evidence, "device-denied");
}

}  // namespace

FindingDraft with_reason_for_missing(const FindingDraft& found, const Leads& leads) {
  auto explained = with_leads(found, leads);
  if (explained.summary != found.summary) explained.summary.insert(0, found.summary + " ");
  return explained;
}

FindingDrafts broken_links(const Evidence& evidence, std::string_view id) {
  FindingDrafts all;
  for (const auto& link : all_broken_links(evidence)) {
    if (link.id == id) all.push_back(link.found);
  }
  return all;
}

bool has_broken_link(const Evidence& evidence) {
  return std::ranges::any_of(all_broken_links(evidence), [](const BrokenLink& link) {
    return link.found.severity != std::string_view(severity::info);
  });
}

bool has_sign_of_gpu(const Evidence& evidence) {
  return !chains_in(evidence).empty() || !std::ranges::all_of(evidence.devices(), &Device::is_cpu);
}

bool is_for_other_gpus(const Evidence& evidence, const std::string& backend) {
  const auto chains = chains_in(evidence);
  const bool is_for_some = std::ranges::any_of(
      chains, [&](const auto& each) { return contains(each.second.backends, backend); });
  const auto& maker = api_of(backend);
  // An API that one maker owns is of no use without a sign of that maker's GPU.
  return maker.driver_chain != nullptr && !is_for_some && has_sign_of_gpu(evidence);
}

Rules driver_chain_rules() {
  return {{"driver-missing", scope::doctor | scope::cause, driver_missing},
          {"device-denied", scope::doctor | scope::cause, device_denied},
          {"no-device", scope::doctor, no_device},
          {"gpu-missing", scope::doctor, gpu_missing}};
}

}  // namespace gpulife
