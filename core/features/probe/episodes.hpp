#pragma once

#include "features/probe/launch_periods.hpp"
#include "features/probe/probe_tuning.hpp"
#include "support/text.hpp"

namespace gpulife {

// A time in which launches were slow. One that is not sustained is a spike.
struct Episode {
  double begin = 0;  // Unix time.
  double seconds = 0;
  std::uint64_t launches = 0;
  double host_seconds = 0;  // Of a typical launch.
  double device_seconds = 0;
  double worst_seconds = 0;
  bool sustained = false;
  Strings suspects;  // Those present for most of it.
};

// Something in the device's readings that could slow its launches. They sort by likelihood as a
// cause: load and throttling lower the clock, so that is a cause only by itself.
struct Suspect {
  enum class Kind { process, throttling, low_clock };

  Kind kind = Kind::process;
  std::string throttle;  // As Reading::throttles names it.

  std::string text() const;
  // NOLINTNEXTLINE(modernize-use-nullptr): it takes the comparison with 0 for one of pointers.
  auto operator<=>(const Suspect&) const = default;
};

// For which share of the slow time, and of the rest, a suspect was present.
struct Presence {
  Suspect suspect;
  double when_slow = 0;
  double otherwise = 0;

  bool coincides() const {
    return when_slow >= probe_tuning::coinciding_share &&
           when_slow - otherwise >= probe_tuning::coinciding_excess;
  }
};

// When back-to-back launches were slow, and what coincided with that. The jitter probe's rule and
// its view both read it.
struct Jitter {
  double usual_seconds = 0;  // The tenth percentile, which holds even if most launches were slow.
  double usual_device_seconds = 0;
  std::vector<Episode> episodes;
  // The rest is about the sustained episodes, or if there are none, about the spikes.
  std::vector<Episode> main_episodes;
  std::optional<double> period;
  bool has_readings = false;
  std::vector<Presence> presences;  // The likeliest cause first.
  Strings newcomers;                // Processes that were there when it was slow, and not always.
  Strings residents;                // Processes that were always there.
};

// Of a series of back-to-back launches.
Jitter jitter_of(const Series& series);

// "2026-01-31 12:00:00.3 UTC"
std::string time_of_day(double unix_time);

}  // namespace gpulife
