#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "features/probe/probe_tuning.hpp"
#include "features/probe/worker/probe_device.hpp"
#include "measure/worker/probes.hpp"

namespace gpulife::probes {
namespace {

double entries_in(const char* directory) {
  std::error_code ignored;
  const std::filesystem::directory_iterator entries(directory, ignored);
  return static_cast<double>(std::distance(begin(entries), end(entries)));
}

double resident_bytes() {
  long size = 0;
  long resident = 0;
  std::ifstream("/proc/self/statm") >> size >> resident;
  return static_cast<double>(resident * sysconf(_SC_PAGESIZE));
}

// The device's memory can be asked for only with a context, so it is read at the same point of
// each cycle, off the clock.
void run_cycle(Host& host, DeviceMonitor& monitor, ProbeResults& results) {
  Session session(host);
  const double setting_up = seconds_for([&] {
    session.load();
    session.discover();
    session.create_context();
  });
  if (const auto bytes = free_device_bytes(host, session, monitor); bytes != 0) {
    results.add({observed::free_device_memory}, static_cast<double>(bytes), "B");
  }
  results.add({observed::cycle}, setting_up + seconds_for([&] { session.use_and_release(); }));
}

// An eighth of what was free, which leaves room for the cycle that crosses the line.
bool nears_limit(const ProbeResults& results, const ProbeOrders& orders) {
  const auto resident = results.values({observed::host_memory});
  const auto free = results.values({observed::free_device_memory});
  return resident.back() - resident.front() > static_cast<double>(orders.host_allowance) / 2 ||
         (!free.empty() && free.front() - free.back() > free.front() / 8);
}

}  // namespace

void repeat_lifecycle(Host& host) {
  DeviceMonitor monitor(host);
  ProbeResults results(host);
  const double end = monotonic_seconds() + static_cast<double>(host.job().probe.milliseconds) / 1e3;
  double last_cycle = 0;
  for (int cycle = 0;
       cycle < probe_tuning::most_cycles && (cycle == 0 || monotonic_seconds() + last_cycle < end);
       ++cycle) {
    const double took = seconds_for([&] { run_cycle(host, monitor, results); });
    last_cycle = cycle == 0 ? 0 : took;  // The first also starts the driver.
    results.add({observed::host_memory}, resident_bytes(), "B");
    results.add({observed::descriptors}, entries_in("/proc/self/fd"), "count");
    results.add({observed::threads}, entries_in("/proc/self/task"), "count");
    if (nears_limit(results, host.job().probe)) {
      results.skip({"further cycles"}, "they could take more than a quarter of the free memory");
      break;
    }
  }
  results.report_and_exit();
}

}  // namespace gpulife::probes
