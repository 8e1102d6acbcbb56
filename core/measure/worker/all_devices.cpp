#include "measure/worker/all_devices.hpp"

#include <numeric>

#include "measure/worker/session.hpp"
#include "record/sample.hpp"

namespace gpulife {

void Session::choose_all_devices() {
  devices_.resize(static_cast<std::size_t>(host_.page().visible_devices));
  std::iota(devices_.begin(), devices_.end(), 0);
}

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

}  // namespace gpulife
