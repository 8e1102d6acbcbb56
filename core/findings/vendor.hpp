#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "findings/driver_chain.hpp"
#include "findings/layers.hpp"
#include "findings/remedies/remedy_table.hpp"
#include "linux/system_root.hpp"

namespace gpulife {

// One of an API's error codes in plain words. Its fix holds whatever the node's facts are: advice
// that a fact could contradict is a Lead.
struct ErrorMeaning {
  std::string meaning;
  Fix fix;
  bool busy_only_if_shared = false;  // A full or taken GPU gives it, but so does a broken one.
  bool is_certain = false;           // It has one cause, so there are no others to rule out.
};

// The subject of a fix that a general rule gives, to which a vendor may add its own words and
// commands.
enum class FixTopic {
  reset_gpu,
  test_memory,
  compare_gpus,
  compare_slots,
  hold_clock,
  check_cooling,
  check_power,
  allow_contexts,
  pin_memory,
  hide_gpus,
  prefer_gpu
};

// A fact that one of a vendor's rules finds fault with, and that rule's fix in one sentence. It is
// for reports on many nodes, which have the facts but not the doctor's findings.
struct FactFix {
  std::string fact;
  Strings values;
  std::vector<Step> steps;  // Those that it can slow.
  std::string sentence;
};

// How to know an API's driver among the files of a package. Programs open it either by a fixed
// name, or through a loader with which it is registered.
struct DriverLayout {
  std::string library;         // That fixed name.
  std::string stub_directory;  // A library of that name in here is only for linking.
  std::string compiler;     // A library that it opens for a build, and that must be of its version.
  std::string loader;       // What the name of the loader's library begins with.
  std::string entry_point;  // The loader asks each driver for this symbol.
  std::string registry;     // The directory of the registrations, within a prefix.
  std::string registration_ending;  // Such a file has one line, which names the driver's library.
};

// All that the core knows of one maker of GPUs or one API, beside the data in its names.cpp. Each
// folder of vendors/ has a vendor.cpp with `Vendor describe_FOLDER()`, which fills in what applies
// to it.
struct Vendor {
  std::string folder;
  Strings makers;  // What the "vendor" fact of its GPUs' platforms begins with.
  std::map<int, ErrorMeaning> errors;
  Rules rules;
  RemedyKinds remedies;
  std::map<FixTopic, Fix> fixes;  // In a command, {gpu} stands for the GPU's PCI address.
  std::vector<FactFix> fact_fixes;
  std::string cache_limit_variable;
  Strings compilers;          // Parts of the names of the libraries that compile its kernels.
  Strings peer_access_calls;  // After one of these, a GPU may use another's memory.
  Strings gpu_count_facts;    // The node's facts that count its GPUs, first those on the bus.
  // The facts of a GPU or a node which, if set, mean that unseen programs may be using the GPU.
  Strings sharing_facts;
  Strings listed_facts;  // Those of its GPUs that `gpulife list` shows beside the common ones.
  Strings pollers;       // The names of programs that keep asking its driver about the GPUs.
  EnvironmentChanges
      holder_environment;  // Keeps a worker that holds its driver out of others' way.
  DriverLayout driver_layout;
  // Reads its hardware, modules and device files. It opens no device: that could hang, or warm it.
  Facts (*read_node)(const SystemRoot&, const Facts& environment) = nullptr;
  DriverChain (*driver_chain)(const Evidence&) = nullptr;
  std::vector<Layer> (*layers)(const Node&, const Series&) = nullptr;
  // The possible causes of an error, a crash or a hang, with what the node's facts say of each.
  Leads (*leads)(const Evidence&, const Fault&) = nullptr;
  // Names an ioctl to one of its device files; empty for any other.
  std::string (*name_request)(const std::string& file_name, std::uint64_t request) = nullptr;
  // Says what the doctor could not check for lack of its facts; empty if nothing.
  std::string (*unchecked)(const Record&) = nullptr;
};

const std::vector<Vendor>& vendors();

// The vendor of an API, and of a series' GPUs. An unknown one has nothing filled in.
const Vendor& api_of(const std::string& backend);
const Vendor& maker_of(const Series& series);

// The backend through which `gpulife hold` keeps these GPUs' driver started; empty if it cannot.
std::string holding_backend(const Series& series);

ErrorMeaning meaning_of(const std::string& backend, const Failure& failure);

// The leads of the fault's maker, and then of its API.
Leads leads_for(const Evidence& evidence, const Fault& fault);
const Vendor& maker_for(const Fault& fault);

// The fix with the vendor's additions. A command for one GPU is left out if its address is unknown,
// since without one such commands act on every GPU.
Fix with_vendor_fix(Fix fix, FixTopic topic, const Vendor& vendor, const Device* gpu = nullptr);
// The same for the maker and first device of a series.
Fix with_vendor_fix(Fix fix, FixTopic topic, const Series& series);

// "UVM_REGISTER_GPU" for a request that a vendor knows; otherwise its number.
std::string request_name(const std::string& device_file, std::uint64_t request);

// Notes for a doctor's record on what could not be checked, for lack of a vendor's facts.
Notes unchecked_notes(const Record& record);

// How many GPUs the node's facts show for this API, which helps when the API cannot list them.
int gpus_on_node(const Node& node, const std::string& backend);

}  // namespace gpulife
