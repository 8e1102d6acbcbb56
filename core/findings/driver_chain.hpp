#pragma once

#include <optional>
#include <string>

#include "findings/leads.hpp"

// A program reaches a GPU through a chain: the bus, the kernel module, the device files, the
// library, its entry with the loader, and the variables that hide devices. When no GPU of a maker
// is listed, the doctor names the first link that is broken.
namespace gpulife {

// What is wrong with one link, and the id of the finding that says so.
struct BrokenLink {
  const char* id;
  FindingDraft found;
  bool causes_errors = false;  // With it a driver fails, rather than merely showing no GPU.
};

// A maker's account of its GPUs on this node. The vendors' folders fill it in from the record.
struct DriverChain {
  std::string maker;   // "AMD"
  std::string prefix;  // Of its facts.
  std::string sign;  // Why there seems to be such a GPU, as a sentence; empty if there is no sign.
  int gpus = 0;      // How many this job could use; 0 if unknown.
  // Many processors have such a GPU built in, so it need not be meant for computing.
  bool may_be_built_in = true;
  Strings backends;                // The APIs that can use it.
  std::string container_flags;     // How to pass it into a container, as the end of a sentence.
  Fix make_files;                  // How to create missing device files on the host.
  bool may_lack_devtmpfs = false;  // As under WSL 1. A /dev of another kind is then no sandbox.
  Strings renew_container_files;   // Commands that give new containers the present device numbers.
  Strings variables;  // Those that hide its GPUs, the one that is applied first in front.
  Leads hardware;     // Why no driver could start its GPUs, whatever the links above them are like.
  std::optional<BrokenLink> module;
  std::optional<BrokenLink> library;
  std::optional<BrokenLink> loader_entry;  // This may be broken while another API works.
  // What to do if every link looks sound, and still no GPU is listed. No value if a rule of the
  // maker's knows why.
  std::optional<Fix> last_resort;
  Leads last_leads;            // The causes that are left then.
  FindingDrafts some_missing;  // If an API lists some of its GPUs, but not all.
};

// The first link, for a maker whose GPUs are on the PCI bus and need this kernel module.
std::optional<BrokenLink> module_link(const Evidence& evidence, const DriverChain& chain,
                                      const std::string& module, bool is_loaded);

// The finding that some GPUs are missing, with what the leads say of why.
FindingDraft with_reason_for_missing(const FindingDraft& found, const Leads& leads);

// The findings with this id among the makers' first broken links.
FindingDrafts broken_links(const Evidence& evidence, std::string_view id);
bool has_broken_link(const Evidence& evidence);

// Whether an API lists a GPU, or the node's hardware, modules or files point to one.
bool has_sign_of_gpu(const Evidence& evidence);

// Whether the node has signs of GPUs, and this API is for none of them.
bool is_for_other_gpus(const Evidence& evidence, const std::string& backend);

}  // namespace gpulife
