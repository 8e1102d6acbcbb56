#include <thread>

#include "features/probe/worker/probe_device.hpp"
#include "measure/worker/probes.hpp"

namespace gpulife::probes {
namespace {

constexpr std::uint64_t most_launches = 60'000;  // What a report has room for.

// The fixed kernel, launched again and again on the same words.
class Launcher {
 public:
  explicit Launcher(Host& host)
      : device_(host),
        rounds_(host.job().probe.kernel_rounds),
        memory_(device_.allocate("device", sizeof words_)) {
    pattern_.fill(words_);
    device_.upload(words_, memory_);
    device_.monitor().poll();
    warm_up(0.1);
  }

  ProbeDevice& device() { return device_; }
  std::uint64_t launches() const { return launches_; }

  void warm_up(double seconds) {
    const double end = monotonic_seconds() + seconds;
    do {
      launch();
    } while (monotonic_seconds() < end);
  }

  void time_launch(double gap_seconds) {
    auto& results = device_.results();
    results.time({.name = observed::launch, .gap_seconds = gap_seconds}, [&] { launch(); });
    results.add({.name = observed::on_device, .gap_seconds = gap_seconds}, device_seconds_);
  }

  // Each launch works on the last one's words, so one wrong launch shows at the end.
  [[noreturn]] void verify_and_hand_in() {
    device_.download(memory_, words_);
    const auto churned = Churn::after(launches_, rounds_);
    device_.verify(words_, "the launches", [&](std::size_t i) { return churned(pattern_[i]); });
    device_.results().report_and_exit();
  }

 private:
  void launch() {
    device_.run("churn", memory_, words_.size(), rounds_, &device_seconds_);
    ++launches_;
  }

  ProbeDevice device_;
  std::uint32_t rounds_;
  std::array<std::uint32_t, GPULIFE_RESULT_WORDS> words_{};
  void* memory_;
  Pattern pattern_;
  std::uint64_t launches_ = 0;
  double device_seconds_ = 0;
};

void time_launch_after(Launcher& launcher, double gap) {
  launcher.warm_up(0.01);
  launcher.time_launch(0);
  std::this_thread::sleep_for(std::chrono::duration<double>(gap));
  const auto readings = launcher.device().monitor().polled();
  launcher.time_launch(gap);
  if (readings.empty() || !readings.back().clock_mhz) return;
  launcher.device().results().add({.name = observed::clock, .gap_seconds = gap},
                                  *readings.back().clock_mhz, "MHz");
}

}  // namespace

void launch_back_to_back(Host& host) {
  const double began = monotonic_seconds();
  Launcher launcher(host);
  auto& results = launcher.device().results();
  const double end = monotonic_seconds() + static_cast<double>(host.job().probe.milliseconds) / 1e3;
  const auto last_launch = launcher.launches() + most_launches;
  do {
    results.add({observed::launched_at}, monotonic_seconds() - began, "s after start");
    launcher.time_launch(0);
  } while (monotonic_seconds() < end && launcher.launches() < last_launch);
  for (auto& reading : launcher.device().monitor().polled()) {
    reading.at -= began;
    results.reading(reading);
  }
  launcher.verify_and_hand_in();
}

// Short gaps first, so that a long one is the first to go when time is short.
void launch_after_gaps(Host& host) {
  Launcher launcher(host);
  const double end = monotonic_seconds() + static_cast<double>(host.job().probe.milliseconds) / 1e3;
  for (const auto& [gap, times] : {std::pair(0.001, 7), {0.01, 7}, {0.1, 5}, {1.0, 3}}) {
    const auto fits = [&, wanted = gap] { return monotonic_seconds() + wanted <= end; };
    if (!fits()) {
      launcher.device().results().skip({.name = observed::launch, .gap_seconds = gap},
                                       "there was too little time; raise --budget");
    }
    for (int i = 0; i < times && fits(); ++i) time_launch_after(launcher, gap);
  }
  launcher.verify_and_hand_in();
}

}  // namespace gpulife::probes
