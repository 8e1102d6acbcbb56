#include "features/probe/episodes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "compare/summaries/observations.hpp"
#include "features/probe/probe_tuning.hpp"
#include "support/clock.hpp"
#include "support/sorting.hpp"

namespace gpulife {
namespace {

using SomePeriods = std::vector<const LaunchPeriod*>;

// The device at its best: against this, a state has suspects.
class Calm {
 public:
  explicit Calm(const LaunchPeriods& periods) {
    for (const auto& period : periods) {
      if (!period.state) continue;
      const auto& state = *period.state;
      if (!residents_ || state.processes.size() < residents_->size()) residents_ = state.processes;
      clock_mhz_ = std::max(clock_mhz_, state.clock_mhz.value_or(0));
    }
  }

  const std::optional<Strings>& residents() const { return residents_; }

  std::vector<Suspect> suspects_in(const Reading& state) const {
    std::vector<Suspect> suspects;
    if (state.processes.size() > residents_->size()) suspects.push_back({Suspect::Kind::process});
    for (const auto& kind : state.throttles) suspects.push_back({Suspect::Kind::throttling, kind});
    if (state.clock_mhz && *state.clock_mhz < probe_tuning::low_clock_share * clock_mhz_)
      suspects.push_back({Suspect::Kind::low_clock});
    return suspects;
  }

  // Each suspect's share of the time that has readings.
  std::map<Suspect, double> shares_in(const SomePeriods& periods) const {
    std::map<Suspect, double> shares;
    double whole = 1e-9;
    for (const auto* period : periods) {
      if (!period->state) continue;
      whole += period->seconds;
      for (const auto& suspect : suspects_in(*period->state)) shares[suspect] += period->seconds;
    }
    for (auto& entry : shares) entry.second /= whole;
    return shares;
  }

 private:
  std::optional<Strings> residents_;
  int clock_mhz_ = 0;
};

// The median by time. A mean could be a level that no launch had.
LaunchPeriod typical_among(SomePeriods periods) {
  sort_by(periods, &LaunchPeriod::host_seconds);
  double left = 0;
  for (const auto* period : periods) left += period->seconds / 2;
  for (const auto* period : periods) {
    left -= period->seconds;
    if (left < 0) return *period;
  }
  return *periods.back();
}

Episode episode_over(const SomePeriods& periods, const Calm& calm) {
  Episode episode{periods.front()->begin, periods.back()->end() - periods.front()->begin};
  for (const auto* period : periods) {
    episode.launches += period->launches;
    episode.worst_seconds = std::max(episode.worst_seconds, period->worst_seconds);
  }
  const auto typical = typical_among(periods);
  episode.host_seconds = typical.host_seconds;
  episode.device_seconds = typical.device_seconds;
  for (const auto& [suspect, share] : calm.shares_in(periods)) {
    if (share >= probe_tuning::present_share) episode.suspects.push_back(suspect.text());
  }
  return episode;
}

// Runs of slow periods, and each other period alone.
std::vector<SomePeriods> runs_of_slow(const LaunchPeriods& periods, double usual) {
  std::vector<SomePeriods> runs;
  for (const auto& period : periods) {
    const bool goes_on = !runs.empty() && probe_tuning::slow_launch.is_exceeded(
                                              usual, std::min(runs.back().back()->host_seconds,
                                                              period.host_seconds));
    (goes_on ? runs.back() : runs.emplace_back()).push_back(&period);
  }
  return runs;
}

// An episode begins and ends in mid-window, which makes those windows look like spikes.
void absorb_edges(std::vector<Episode>& episodes) {
  for (std::size_t i = 1; i < episodes.size();) {
    const auto& before = episodes[i - 1];
    const auto& after = episodes[i];
    const bool touch =
        after.begin - (before.begin + before.seconds) < probe_tuning::window_seconds / 2;
    if (!touch || before.sustained == after.sustained) {
      ++i;
      continue;
    }
    const auto spike = before.sustained ? i : i - 1;
    auto& whole = episodes[before.sustained ? i - 1 : i];
    whole.worst_seconds = std::max(before.worst_seconds, after.worst_seconds);
    whole.seconds = after.begin + after.seconds - before.begin;
    whole.begin = before.begin;
    episodes.erase(episodes.begin() + static_cast<std::ptrdiff_t>(spike));
  }
}

std::optional<double> period_of(const std::vector<Episode>& episodes) {
  Values intervals;
  for (std::size_t i = 1; i < episodes.size(); ++i)
    intervals.push_back(episodes[i].begin - episodes[i - 1].begin);
  if (intervals.size() < probe_tuning::least_repeats ||
      median(intervals) < probe_tuning::shortest_period)
    return std::nullopt;
  const double period = median(intervals);
  auto regular = intervals;
  std::erase_if(regular, [&](double each) {
    return std::abs(each - period) >
           std::max(probe_tuning::period_slack_seconds, probe_tuning::period_slack_share * period);
  });
  if (static_cast<double>(regular.size()) <
      probe_tuning::regular_share * static_cast<double>(intervals.size()))
    return std::nullopt;
  return mean(regular);
}

void add_suspects(const SomePeriods& slow, const SomePeriods& rest, const Calm& calm,
                  Jitter& jitter) {
  jitter.has_readings = calm.residents().has_value();
  jitter.residents = calm.residents().value_or(Strings());
  auto otherwise = calm.shares_in(rest);
  for (const auto& [suspect, share] : calm.shares_in(slow))
    jitter.presences.push_back({suspect, share, otherwise[suspect]});
  for (const auto* period : slow) {
    if (!period->state) continue;
    for (const auto& process : period->state->processes) {
      if (!contains(jitter.residents, process) &&
          jitter.newcomers.size() < probe_tuning::most_named_processes)
        add_once(jitter.newcomers, process);
    }
  }
}

}  // namespace

std::string Suspect::text() const {
  if (kind == Kind::throttling) return throttle + " throttling";
  return kind == Kind::process ? "another process" : "a low clock";
}

Jitter jitter_of(const Series& series) {
  Jitter jitter{
      pooled_quantile(series, {observed::launch}, probe_tuning::usual_quantile).value_or(0),
      pooled_quantile(series, {observed::on_device}, probe_tuning::usual_quantile).value_or(0)};
  const auto periods = launch_periods_of(series);
  const Calm calm(periods);
  SomePeriods sustained;
  SomePeriods spiked;
  SomePeriods rest;
  for (const auto& run : runs_of_slow(periods, jitter.usual_seconds)) {
    auto episode = episode_over(run, calm);
    episode.sustained =
        probe_tuning::slow_launch.is_exceeded(jitter.usual_seconds, episode.host_seconds) &&
        episode.launches >= probe_tuning::least_repeats &&
        episode.seconds >= probe_tuning::shortest_episode;
    const bool counts = episode.sustained || is_spike(episode.worst_seconds, jitter.usual_seconds);
    auto& slow = episode.sustained ? sustained : spiked;
    std::ranges::copy(run, std::back_inserter(counts ? slow : rest));
    if (counts) jitter.episodes.push_back(std::move(episode));
  }
  absorb_edges(jitter.episodes);
  std::ranges::copy_if(
      jitter.episodes, std::back_inserter(jitter.main_episodes),
      [&](const Episode& episode) { return episode.sustained || sustained.empty(); });
  jitter.period = period_of(jitter.main_episodes);
  add_suspects(sustained.empty() ? spiked : sustained, rest, calm, jitter);
  return jitter;
}

std::string time_of_day(double unix_time) {
  const double whole = std::floor(unix_time);
  return fmt::format("{}.{} UTC", replace_all(replace_all(utc_timestamp(whole), "T", " "), "Z", ""),
                     static_cast<int>((unix_time - whole) * 10));
}

}  // namespace gpulife
