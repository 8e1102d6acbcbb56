#include "measure/worker/tasks.hpp"

#include <unistd.h>

#include <numeric>

#include "measure/worker/probes.hpp"
#include "measure/worker/session.hpp"
#include "plugin/loader.hpp"
#include "record/sample.hpp"

namespace gpulife {
namespace {

void sample_all_devices(Host& host) {
  Session session(host);
  const auto& backend = session.backend();
  session.load();
  if (backend.single_platform == 0) {
    session.perform(Step::discovery, backend.survey);
    host.open(Step::exit);
    return;
  }
  session.discover();
  if (host.page().visible_devices == 0) host.fail(status::absent, "", "the driver has no device");
  session.choose_all_devices();

  // The survey is in no step, nor in the total, so that the times compare with any other sample's.
  const auto survey_began_ns = monotonic_ns();
  host.report("#single_platform", "yes");
  host.require(backend.survey(session.handle()));
  host.page().gate_ns = monotonic_ns() - survey_began_ns;
  host.skip_cpu_time();

  session.create_context();
  session.use_and_release();
  host.open(Step::exit);
}

void take_sample(Host& host) {
  Session session(host);
  if (host.job().start_together) host.wait_at_gate();
  session.load();
  session.discover();
  session.create_context();
  session.use_and_release();
  host.open(Step::exit);
}

// A context would take hundreds of MiB, and spare other processes no more time. The worker leaves
// as quickly as the driver allows.
void hold_devices(Host& host) {
  Session session(host);
  session.load();
  session.discover();
  if (host.page().visible_devices == 0) host.fail(status::absent, "", "the driver has no device");
  host.wait_at_gate();
  host.open(Step::exit);
  _exit(0);
}

void survey_backend(Host& host) {
  Session session(host);
  const auto& backend = session.backend();
  const auto report_list = [&](const char* name, const char* list) {
    host.report(name, list == nullptr ? "" : list);
  };
  host.timed(Step::load, [&] {
    session.open();
    report_list("#source_kinds", backend.source_kinds);
    report_list("#option_kinds", backend.option_kinds);
    report_list("#context_modes", backend.context_modes);
    report_list("#cache_paths", backend.cache_paths);
    report_list("#cache_switches", backend.cache_switches);
    report_list("#single_platform", backend.single_platform != 0 ? "yes" : "");
    return backend.load(session.handle());
  });
  session.perform(Step::discovery, backend.survey);
  host.open(Step::exit);
}

void isolate_driver(Host& host) {
  Session session(host);
  session.open();
  const auto isolate = session.backend().isolate_driver;
  if (isolate == nullptr) host.fail(status::error, "", "the plug-in cannot isolate a driver");
  host.require(isolate(session.handle(), host.job().library.c_str(), host.job().directory.c_str()));
}

void run_probe(Host& host) {
  const auto& wanted = host.job().probe.workload;
  if (wanted == workload::transfer) probes::time_transfers(host);
  if (wanted == workload::memory) probes::time_memory_kind(host);
  if (wanted == workload::jitter) probes::launch_back_to_back(host);
  if (wanted == workload::idle_gaps) probes::launch_after_gaps(host);
  if (wanted == workload::leak) probes::repeat_lifecycle(host);
}

void monitor_devices(Host& host) {
  const auto c_strings = [](const std::vector<std::string>& texts) {
    std::vector<const char*> pointers;
    pointers.reserve(texts.size());
    for (const auto& text : texts) pointers.push_back(text.c_str());
    return pointers;
  };
  const auto uuids = c_strings(host.job().uuids);
  const auto addresses = c_strings(host.job().pci_addresses);
  host.timed(Step::discovery, [&] {
    return load_monitor(host.job().plugin)
        .describe(host.services(), uuids.data(), addresses.data(),
                  static_cast<std::uint32_t>(uuids.size()));
  });
}

}  // namespace

void perform_task(Host& host) {
  const auto& wanted = host.job().task;
  try {
    if (wanted == task::survey) {
      survey_backend(host);
    } else if (wanted == task::hold) {
      hold_devices(host);
    } else if (wanted == task::all_devices) {
      sample_all_devices(host);
    } else if (wanted == task::isolate) {
      isolate_driver(host);
    } else if (wanted == task::probe) {
      run_probe(host);
    } else if (wanted == task::monitor) {
      monitor_devices(host);
    } else {
      take_sample(host);
    }
  } catch (const PluginError& error) {
    host.fail(error.library_missing() ? status::absent : status::error, "dlopen", error.what());
  }
  host.open(Step::exit);
}

}  // namespace gpulife
