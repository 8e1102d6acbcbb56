#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "record/facts/vendor_names.hpp"
#include "record/sample.hpp"

namespace gpulife {

// Facts are named values kept as text, so that code can compare and show one without knowing it.
using Facts = std::map<std::string, std::string>;

// The variables to set for a process. One without a value is to be removed.
using EnvironmentChanges = std::map<std::string, std::optional<std::string>>;

// Empty if unknown.
inline std::string fact(const Facts& facts, const std::string& name) {
  const auto found = facts.find(name);
  return found == facts.end() ? std::string() : found->second;
}

inline void apply_changes(Facts& environment, const EnvironmentChanges& changes) {
  for (const auto& [name, value] : changes) {
    if (value) {
      environment[name] = *value;
    } else {
      environment.erase(name);
    }
  }
}

// One GPU or other compute device, as a plug-in listed it. Monitors add to its facts.
struct Device {
  int index = 0;  // Within its platform.
  std::string name;
  std::string type;  // gpu, accelerator, cpu or other
  std::string uuid;
  std::string pci;
  std::string visibility_token;  // Its entry in the platform's visibility variable.
  Facts facts;

  bool is_cpu() const { return type == "cpu"; }
  bool operator==(const Device&) const = default;
};

// One driver's entry into an API, with the devices that it offers.
struct Platform {
  int index = 0;
  std::string name;
  std::string driver;
  std::string visibility_variable;  // Empty if devices cannot be hidden.
  std::string alone;                // The installed driver that had to be used without the others.
  Facts facts;
  std::vector<Device> devices;
  std::optional<Failure> failure;

  bool operator==(const Platform&) const = default;
};

// One of several drivers that are registered with an API's loader, as an OpenCL ICD is.
struct InstalledDriver {
  std::string name;                    // Where it is registered.
  std::string library;                 // As registered.
  std::string path;                    // The file that this name leads to.
  std::string problem;                 // Why the loader cannot use it.
  bool unloadable = false;             // Rather than merely without a platform.
  std::optional<Sample> alone;         // Discovery with no other driver, if that was tried.
  std::vector<std::string> platforms;  // What it offered then.

  bool operator==(const InstalledDriver&) const = default;
};

// What one API's plug-in found on the node, before anything was measured.
struct Backend {
  std::string name;
  Sample survey;  // The first contact with the driver, before any series.
  Facts facts;
  std::vector<InstalledDriver> drivers;
  std::vector<Platform> platforms;

  bool operator==(const Backend&) const = default;
};

}  // namespace gpulife
