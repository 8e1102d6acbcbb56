#include "diagnose/faults.hpp"

#include <algorithm>

#include "diagnose/health/caller.hpp"
#include "diagnose/health/gpu_states.hpp"
#include "diagnose/vendors/vendor.hpp"
#include "model/text/failure_text.hpp"
#include "model/text/series_text.hpp"

namespace gpulife {
namespace {

// A GPU's healthy twin is sampled in pairs too, but with nothing changed.
bool has_changed_setting(const Series& series) {
  return (series.paired_with && series.trial != trial_kind::healthy_peer) ||
         series.trial == trial_kind::attribution;
}

bool failed_only_once(const Record& record, const Fault& fault) {
  const auto& own = *fault.series;
  int failures = 0;
  bool worked = false;
  for (const auto& series : record.series) {
    if (!same_platform(series, own) || series.condition != own.condition ||
        !std::ranges::equal(series.devices, own.devices, {}, &Device::index, &Device::index))
      continue;
    for (const auto& sample : series.samples) {
      failures += is_broken(sample) ? 1 : 0;
      worked |= sample.ok() && failures > 0;
    }
  }
  return failures == 1 && worked;
}

FaultKind kind_of_fault(const Record& record, const Fault& fault) {
  if (fault.sample->status == status::timeout) return FaultKind::hang;
  if (fault.sample->status == status::wrong_result) return FaultKind::wrong_result;
  if (fault.failure().error_class == error_class::hiding) return FaultKind::hiding;
  if (!callers_cause(record, fault).empty()) return FaultKind::callers;
  if (fault.series != nullptr && has_changed_setting(*fault.series)) return FaultKind::in_trial;
  if (means_busy(fault)) return FaultKind::busy;
  return fault.series != nullptr && failed_only_once(record, fault) ? FaultKind::once
                                                                    : FaultKind::error;
}

// The rules of a known API name a driver that fails by itself, in place of its loader.
bool blames_one_driver(const Backend& backend) {
  return !api_of(backend.name).rules.empty() &&
         std::ranges::any_of(backend.drivers, [](const InstalledDriver& driver) {
           return driver.alone && is_broken(*driver.alone);
         });
}

// Whether another fault says the same, and names its place more surely.
bool is_told_better(const Record& record, const Series& series, const Sample& sample) {
  if (series.devices.size() > 1) {
    return std::ranges::any_of(tried_alone(record, series), [&](const Series* alone) {
      return status_of(*alone) == sample.status;
    });
  }
  // A row without devices repeats a failed listing, unless it is of one GPU.
  const auto backend = std::ranges::find(record.backends, series.backend, &Backend::name);
  return series.gpus == 0 && series.trial != trial_kind::gpu_alone &&
         (backend == record.backends.end() || !backend->survey.ok());
}

}  // namespace

const Failure& Fault::failure() const {
  static const Failure none;
  return sample->failure ? *sample->failure : none;
}

const Device* Fault::device() const {
  if (series == nullptr) return nullptr;
  const auto& devices = series->devices;
  const auto blamed = devices.size() == 1
                          ? devices.begin()
                          : std::ranges::find(devices, failure().device, &Device::index);
  return blamed == devices.end() ? nullptr : &*blamed;
}

std::string Fault::text() const {
  Strings words{backend_title(backend)};
  auto shown = Sample{.status = sample->status, .failure = sample->failure};
  if (shown.status == status::absent) return words[0] + ": " + failure_text(shown);
  if (const auto* blamed = device()) {
    words.push_back(device_title(*blamed));
    if (shown.failure) shown.failure->device.reset();
  }
  if (series != nullptr && series->devices.empty() && !series->platform.empty())
    words.push_back("(" + series->platform.substr(series->platform.rfind('/') + 1) + ")");
  if (series != nullptr && (has_changed_setting(*series) || !series->condition.environment.empty()))
    words.push_back("(with " + what_if_title(*series) + ")");
  if (shown.status == status::wrong_result) words.emplace_back("gave a");
  return join(words, " ") + " " + failure_text(shown);
}

bool means_busy(const Fault& fault) {
  const auto& failure = fault.failure();
  const auto* device = fault.device();
  if (device == nullptr && fault.series != nullptr && !fault.series->devices.empty())
    device = fault.series->devices.data();
  const auto known = device == nullptr ? Facts() : device->facts;
  const auto mode = fact(known, fact_key::compute_mode);
  if (fault.sample->status != status::error || mode == "prohibited") return false;

  const bool shared = had_other_process({.devices = {{.facts = known}}});
  if (shared && mode == "exclusive" && failure.step == name_of(Step::context)) return true;
  if (meaning_of(fault.backend, failure).busy_only_if_shared) {
    const bool seen_idle = mode == "default" && known.contains(fact_key::other_processes);
    return shared || (failure.error_class == error_class::busy && !seen_idle);
  }
  // This needs no sight of the other process, which a container hides. Listing the devices takes
  // none of their memory, so a lack of it there has another cause.
  return failure.error_class == error_class::busy || failure.error_class == error_class::passing ||
         (failure.error_class == error_class::out_of_memory && device != nullptr);
}

std::vector<const Series*> tried_alone(const Record& record, const Series& together) {
  std::vector<const Series*> alone;
  // They follow it directly.
  for (auto at = static_cast<std::size_t>(&together - record.series.data()) + 1;
       at < record.series.size() && record.series[at].trial == trial_kind::gpu_alone; ++at) {
    alone.push_back(&record.series[at]);
  }
  return alone;
}

Faults faults_in(const Record& record) {
  Faults faults;
  for (const auto& series : record.series) {
    if (status_of(series) != status::absent) continue;
    const Fault lack{first_failure(series), series.backend, &series, FaultKind::callers};
    if (!callers_cause(record, lack).empty()) faults.push_back(lack);
  }
  // A check tries again after a failure, so the GPUs' states say what each one means.
  if (record.kind == record_kind::check) {
    for (const auto& platform : judge_platforms(record))
      faults.insert(faults.end(), platform.faults.begin(), platform.faults.end());
    return faults;
  }
  for (const auto& backend : record.backends) {
    if (is_broken(backend.survey) && !blames_one_driver(backend))
      faults.push_back({&backend.survey, backend.name});
  }
  for (const auto& series : record.series) {
    for (const auto& sample : series.samples) {
      if (is_broken(sample) && !is_told_better(record, series, sample))
        faults.push_back({&sample, series.backend, &series});
    }
  }
  for (auto& fault : faults) fault.kind = kind_of_fault(record, fault);
  return faults;
}

}  // namespace gpulife
