#include "measure/selection.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "measure/selection_notes.hpp"
#include "record/facts/partitions.hpp"
#include "record/facts/vendor_names.hpp"
#include "record/note_kind.hpp"
#include "record/text/failure_text.hpp"
#include "record/text/series_text.hpp"
#include "support/error.hpp"

namespace gpulife {
namespace {

const NoteKind driver_skipped{"driver-skipped",
                              "{}: the loader skips {}: {}.",
                              {Privacy::harmless, Privacy::path, Privacy::message}};
const NoteKind measured_alone{"measured-alone",
                              "{}: with all drivers installed, as programs meet them, it {}. The "
                              "rows marked \"alone\" were measured without the other drivers.",
                              {Privacy::harmless, Privacy::message}};
const NoteKind api_unavailable{
    note_id::api_unavailable, "{} is not available: {}.", {Privacy::harmless, Privacy::message}};
const NoteKind devices_unlisted{
    "devices-unlisted", "{} may have more devices: {}.", {Privacy::harmless, Privacy::message}};
const NoteKind cpu_instead_of_gpu{
    note_id::cpu_instead_of_gpu,
    "No usable GPU was found, so these are the times of a CPU device. 'gpulife doctor' says why."};

bool matches_platform(const Platform& platform, const std::string& wanted) {
  if (const auto index = parse_integer(wanted)) return platform.index == *index;
  const auto library = Path(fact(platform.facts, "library")).filename().string();
  return contains(lower(platform.name), lower(wanted)) || contains(lower(library), lower(wanted));
}

// Takes a PCI address with or without its domain, and with an eight-digit one.
bool matches_device(const Device& device, const std::string& wanted) {
  if (const auto index = parse_integer(wanted); index && wanted.size() < 5) {
    return device.index == *index;
  }
  const auto text = lower(wanted);
  if (contains(text, ":")) {
    return !device.pci.empty() && text.size() >= 7 && ("0000" + device.pci).ends_with(text);
  }
  const auto bare = [](const std::string& uuid) {
    return uuid.substr(uuid_prefix_of(uuid).size());
  };
  return !bare(text).empty() && bare(lower(device.uuid)).starts_with(bare(text));
}

void report_backend_problems(const Backend& backend, const Selection& selection, Targets& targets) {
  const auto title = backend_title(backend.name);
  bool culprit_known = false;
  for (const auto& driver : backend.drivers) {
    if (driver.alone && is_broken(*driver.alone)) {
      culprit_known = true;
      targets.failed.push_back(failed_series(backend, driver.name, *driver.alone));
    } else if (!driver.problem.empty()) {
      targets.notes.push_back(driver_skipped(title, driver.name, driver.problem));
    }
  }
  if (is_broken(backend.survey)) {
    if (!culprit_known) targets.failed.push_back(failed_series(backend, "", backend.survey));
    if (!backend.platforms.empty() && !backend.platforms[0].alone.empty()) {
      targets.notes.push_back(measured_alone(title, failure_text(backend.survey)));
    }
  } else if (backend.survey.status == status::absent && !selection.backends.empty()) {
    targets.failed.push_back(failed_series(backend, "", backend.survey));
  } else if (backend.survey.status == status::absent) {
    targets.notes.push_back(api_unavailable(title, failure_text(backend.survey)));
  }
}

void add_platform(const SurveyedBackend& surveyed, const Platform& platform, Targets& targets) {
  if (const auto reason = fact(platform.facts, fact_key::devices_unlisted); !reason.empty())
    targets.notes.push_back(devices_unlisted(platform.name, reason));
  if (platform.failure) {
    targets.failed.push_back(failed_series(surveyed.inventory, platform.name,
                                           {.status = status::error, .failure = platform.failure}));
    targets.failed.back().facts.insert(platform.facts.begin(), platform.facts.end());
  } else {
    targets.usable.push_back({&surveyed, &platform, platform.devices});
  }
}

void add_platforms(const Survey& survey, const Selection& selection, Targets& targets) {
  Strings offered;
  bool matched = selection.platform.empty();
  for (const auto& surveyed : survey) {
    const auto& backend = surveyed.inventory;
    const bool offers_platforms = !surveyed.abilities.single_platform || backend.platforms.empty();
    if (!selection.platform.empty() && !offers_platforms && selection.backends.empty()) continue;
    report_backend_problems(backend, selection, targets);
    for (const auto& platform : backend.platforms) {
      if (offers_platforms) {
        offered.push_back(fmt::format("{} ({})", platform.index, platform.name));
        if (!selection.platform.empty() && !matches_platform(platform, selection.platform))
          continue;
        matched = true;
      }
      add_platform(surveyed, platform, targets);
    }
  }
  if (!matched && targets.failed.empty()) {
    throw InputError(fmt::format("no platform matches '{}'. {}", selection.platform,
                                 offered.empty() ? "Leave --platform out; see 'gpulife list'."
                                                 : "Choose " + spoken_list(offered, "or") + "."));
  }
}

bool has_no_device(const Target& target) { return target.devices.empty(); }

void keep_device_type(const Selection& selection, Targets& targets) {
  const auto has_gpu = [](const Target& target) {
    return !std::ranges::all_of(target.devices, &Device::is_cpu);
  };
  const bool fall_back =
      selection.device_type.empty() && std::ranges::none_of(targets.usable, has_gpu);
  const bool want_cpu = fall_back || selection.device_type == "cpu";
  for (auto& target : targets.usable) {
    std::erase_if(target.devices, [&](const Device& device) {
      return selection.device_type != "all" && device.is_cpu() != want_cpu;
    });
  }
  std::erase_if(targets.usable, has_no_device);
  if (fall_back && !targets.usable.empty()) {
    targets.notes.push_back(cpu_instead_of_gpu());
  }
}

void keep_named_devices(const Strings& names, Targets& targets) {
  Strings offered;
  Strings unmatched = names;
  for (auto& target : targets.usable) {
    std::vector<Device> named;  // In the user's order, which decides what "1 GPU" is.
    for (const auto& device : target.devices) {
      add_once(offered, fmt::format("{} ({})", device.index, device.name));
    }
    for (const auto& name : names) {
      const auto is_named = [&](const Device& device) { return matches_device(device, name); };
      const auto device = std::ranges::find_if(target.devices, is_named);
      if (device == target.devices.end()) continue;
      if (std::ranges::count_if(target.devices, is_named) > 1) {
        throw InputError(fmt::format(
            "'{}' matches several devices. Give an index or a whole UUID from 'gpulife list'.",
            name));
      }
      std::erase(unmatched, name);
      if (std::ranges::find(named, *device) == named.end()) named.push_back(*device);
    }
    target.devices = std::move(named);
  }
  if (!unmatched.empty() && !offered.empty() && targets.failed.empty()) {
    throw InputError(fmt::format(
        "no visible device matches '{}'. Choose among {}, or give a UUID or PCI address from "
        "'gpulife list'.",
        unmatched.front(), spoken_list(offered)));
  }
  std::erase_if(targets.usable, has_no_device);
}

// Asking for a backend, or for anything at all, and getting nothing is a failure, not an empty
// table.
void report_missing_devices(const Survey& survey, const Selection& selection, Targets& targets) {
  const bool nothing_at_all = targets.usable.empty() && targets.failed.empty();
  if (selection.backends.empty() && !nothing_at_all) return;
  for (const auto& surveyed : survey) {
    const auto& backend = surveyed.inventory;
    if (backend.survey.status == status::interrupted ||
        std::ranges::count(targets.usable, &surveyed, &Target::backend) > 0 ||
        std::ranges::count(targets.failed, backend.name, &Series::backend) > 0) {
      continue;
    }
    const Failure no_device{.step = std::string(name_of(Step::discovery)),
                            .detail = "no device of the kind asked for; see 'gpulife list'"};
    targets.failed.push_back(
        failed_series(backend, "",
                      backend.survey.ok() ? Sample{.status = status::absent, .failure = no_device}
                                          : backend.survey));
    drop_absence_note(targets.notes, backend.name);
  }
}

}  // namespace

std::vector<Target> split_by_process(const Target& target) {
  std::vector<Target> groups{target};
  std::erase_if(groups[0].devices, is_only_alone);
  for (const auto& device : target.devices) {
    if (is_only_alone(device)) groups.push_back({target.backend, target.platform, {device}});
  }
  if (groups[0].devices.empty() && groups.size() > 1) groups.erase(groups.begin());
  return groups;
}

Series failed_series(const Backend& backend, const std::string& platform, Sample sample) {
  return {.backend = backend.name,
          .platform = platform,
          .stopped = stop_reason::failure,
          .facts = backend.facts,
          .samples = {std::move(sample)}};
}

void drop_absence_note(Notes& notes, const std::string& backend) {
  std::erase_if(notes, [&](const Note& note) {
    return api_unavailable.made(note) && note.arguments[0] == backend_title(backend);
  });
}

Targets select_targets(const Survey& survey, Selection selection) {
  // What an unfinished survey lacks is no mistake of the user's.
  if (was_interrupted(survey)) selection = {selection.backends, "", selection.device_type, {}};
  Targets targets;
  add_platforms(survey, selection, targets);
  keep_device_type(selection, targets);
  if (!selection.devices.empty()) keep_named_devices(selection.devices, targets);
  report_missing_devices(survey, selection, targets);
  return targets;
}

}  // namespace gpulife
