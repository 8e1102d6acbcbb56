#include "measure/supervisor/driver_holder.hpp"

#include <unistd.h>

#include "measure/lifecycle_tuning.hpp"
#include "measure/node/environment.hpp"
#include "measure/node/vendor_hooks.hpp"
#include "measure/supervisor/worker_sample.hpp"
#include "support/clock.hpp"
#include "support/units.hpp"

namespace gpulife {
namespace {

template <class Test>
bool comes_true_within(double seconds, const Test& test) {
  for (const double give_up = monotonic_seconds() + seconds; !test(); usleep(1000)) {
    if (monotonic_seconds() >= give_up) return false;
  }
  return true;
}

}  // namespace

DriverHolder::DriverHolder(const Installation& installation, const Path& plugin)
    : job_{.task = task::hold, .plugin = plugin},
      worker_(installation.worker(), job_, environment_with(with_holder_environment({})),
              gate_.reading.get()) {}

// The wait lets the driver close the GPUs, so that whatever comes next finds them as they were.
DriverHolder::~DriverHolder() {
  worker_.kill();
  comes_true_within(seconds_to_die, [&] { return has_ended(); });
}

Sample DriverHolder::await_start(double seconds) {
  if (!comes_true_within(seconds, [&] { return worker_.at_gate() || has_ended(); })) {
    return {
        .status = status::timeout,
        .failure = Failure{.described = "it has not answered within " + format_duration(seconds)}};
  }
  const auto result = worker_.result();
  if (has_ended()) return sample_from(result, job_);
  return {.worker = {.visible_devices = result.page.visible_devices}};
}

}  // namespace gpulife
