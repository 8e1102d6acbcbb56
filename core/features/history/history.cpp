#include "features/history/history.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "compare/drivers.hpp"
#include "compare/node_records.hpp"
#include "features/history/history_tuning.hpp"
#include "support/clock.hpp"
#include "support/dates.hpp"
#include "support/error.hpp"
#include "support/sorting.hpp"

namespace gpulife {
namespace {

using Places = std::map<std::string, std::size_t>;
using DriversByPeriod = std::map<std::string, DriverVersion>;

// By the library's number, and then by the kernel module's.
bool is_earlier_driver(const DriverVersion& one, const DriverVersion& other) {
  const auto module = [](const DriverVersion& driver) {
    return (driver.module.empty() ? driver.library : driver.module).c_str();
  };
  const int order = strverscmp(one.library.c_str(), other.library.c_str());
  return (order != 0 ? order : strverscmp(module(one), module(other))) < 0;
}

// The day, or the Monday of its week.
std::string date_name(double unix_time, PeriodKind by) {
  constexpr double first_monday = 4;  // 1970 began on a Thursday.
  const double day = std::floor(unix_time / day_seconds);
  const double back = by == PeriodKind::week ? std::fmod(day + 7 - first_monday, 7) : 0;
  return utc_timestamp(std::max(0.0, day - back) * day_seconds).substr(0, 10);
}

std::string period_name(const SeriesSummary& run, const PeriodChoice& choice) {
  const auto& record = *run.record;
  auto name = choice.by == PeriodKind::driver ? driver_name(driver_of(run)) : record.label;
  if (choice.is_over_time())
    name = record.started.empty() ? "" : date_name(record.start_time, choice.by);
  return name.empty() ? "(no " + name_of(choice.by) + ")" : name;
}

void add_to_period(History& history, const SeriesSummary& run, const std::string& name) {
  auto& periods = history.periods;
  const auto known = std::ranges::find(periods.rbegin(), periods.rend(), name, &Period::name);
  (known == periods.rend() ? periods.emplace_back(Period{name}) : *known).runs.push_back(&run);
}

std::size_t baseline_place(const Strings& names, const PeriodChoice& choice,
                           const DriversByPeriod& drivers) {
  // Records without a date come first, but may be of any age.
  const bool has_undated = choice.is_over_time() && names.size() > 1 && !parse_date(names[0]);
  if (choice.baseline.empty() || names.empty()) return has_undated ? 1 : 0;
  auto found = std::ranges::find(names, choice.baseline);
  if (found == names.end() && choice.by == PeriodKind::driver) {
    found = std::ranges::find_if(names, [&](const std::string& name) {
      return drivers.at(name).library == choice.baseline;
    });
  }
  const auto date = parse_date(choice.baseline);
  if (date && choice.is_over_time()) {
    const auto wanted = date_name(*date, choice.by);
    found = std::ranges::find_if(names, [&](const std::string& name) { return name >= wanted; });
  }
  if (found != names.end()) return static_cast<std::size_t>(found - names.begin());
  constexpr std::size_t most_offered = 20;
  auto offered = names;
  offered.resize(std::min(names.size(), most_offered));
  throw InputError(fmt::format(
      "--baseline '{}' is no {} of these records. Choose {}.", choice.baseline, name_of(choice.by),
      choice.is_over_time()
          ? fmt::format("a date from {} to {}", names[has_undated ? 1 : 0], names.back())
          : spoken_list(offered, "or")));
}

void put_in_order(History& history, const Places& places, std::size_t baseline, bool by_place) {
  auto& periods = history.periods;
  for (auto& period : periods) period.place = places.at(period.name);
  // Each node may have had the labels in an order of its own.
  if (by_place) sort_by(periods, &Period::place);
  auto first = std::ranges::find(periods, baseline, &Period::place);
  if (baseline == 0 || first == periods.end())
    first = std::ranges::find_if(periods, [&](const auto& each) { return each.place >= baseline; });
  first = std::ranges::find_if(first, periods.end(), &Period::has_times);
  if (first != periods.end()) history.baseline_period = first - periods.begin();
}

}  // namespace

std::string name_of(PeriodKind kind) {
  constexpr std::array names{"driver", "date", "week", "label"};
  return names.at(static_cast<std::size_t>(kind));
}

bool Period::has_times() const { return std::ranges::any_of(runs, &SeriesSummary::has_times); }

std::vector<const Period*> History::since_baseline() const {
  std::vector<const Period*> timed;
  for (auto at = baseline_period.value_or(periods.size()); at < periods.size(); ++at) {
    if (periods[at].has_times()) timed.push_back(&periods[at]);
  }
  return timed;
}

std::string special_kind(const RecordSummary& record) {
  return record.kind == record_kind::check || record.kind == record_kind::doctor
             ? record.kind.text()
             : "";
}

std::vector<History> histories_of(RecordSummaries records, const PeriodChoice& choice) {
  drop_future_records(records);
  sort_by(records, &RecordSummary::start_time);
  std::map<std::string_view, std::map<std::tuple<std::string, SeriesKey, int>, std::size_t>> known;
  std::vector<History> histories;
  Strings names;
  Places places;
  DriversByPeriod drivers;
  for (const auto* record : records) {
    for (const auto& run : record->runs) {
      if (is_probe(run.kind->condition)) continue;
      const auto [entry, is_new] = known[record->node].try_emplace(
          {special_kind(*record), without_model(run.kind->key()), run.kind->repeat},
          histories.size());
      if (is_new) histories.push_back({.is_over_time = choice.is_over_time()});
      const auto name = period_name(run, choice);
      if (places.try_emplace(name).second) {
        names.push_back(name);
        drivers[name] = driver_of(run);
      }
      add_to_period(histories[entry->second], run, name);
    }
  }
  if (choice.by == PeriodKind::driver) {
    sort_with(names, [&](const std::string& one, const std::string& other) {
      return is_earlier_driver(drivers[one], drivers[other]);
    });
  }
  for (std::size_t i = 0; i < names.size(); ++i) places[names[i]] = i;
  const auto baseline = baseline_place(names, choice, drivers);
  // Each node's comparisons share one false-alarm rate, whatever other nodes are in the input.
  std::map<std::string, std::size_t> comparisons;
  for (const auto& history : histories)
    comparisons[history.last_run().node()] += history.periods.size() - 1;
  for (auto& history : histories) {
    put_in_order(history, places, baseline, choice.by != PeriodKind::label);
    history.comparisons = comparisons[history.last_run().node()];
  }
  return histories;
}

std::map<Measure, Noise> own_scatter(const History& history) {
  std::map<Measure, Noise> noise;
  if (!history.is_over_time || history.periods.size() <= fewest_to_show_scatter) return noise;
  SeriesSummaries runs;
  for (const auto& period : history.periods) runs.push_back(period.runs.back());
  for (const auto& measure : measures_of(runs)) {
    // A steady creep adds the same to each of these, and so nothing to their scatter.
    Values shifts;
    std::optional<double> before;
    for (const auto& period : history.periods) {
      const auto seconds = typical_seconds(period.runs, measure);
      if (before && seconds) shifts.push_back(std::log(ratio_of(*seconds, *before)));
      if (seconds) before = seconds;
    }
    if (shifts.size() >= fewest_to_show_scatter) noise[measure] = noise_among_peers(shifts);
  }
  return noise;
}

std::vector<PeriodChange> judge_periods(const History& history, Criteria criteria) {
  const auto& periods = history.periods;
  auto comparisons = history.comparisons;
  const auto scatter = own_scatter(history);
  if (!scatter.empty()) {
    criteria.false_alarm_rate = long_history_false_alarm_rate;
    comparisons /= periods.size() - 1;  // The scatter brings its own count of periods.
  }
  std::vector<PeriodChange> changes(periods.size());
  const Period* previous = nullptr;
  for (std::size_t at = 0; at < periods.size(); ++at) {
    const auto& runs = periods[at].runs;
    const auto against = [&](const Period& earlier) {
      return compare_match({earlier.runs, runs}, criteria, comparisons, {{runs[0]->kind, scatter}});
    };
    if (previous != nullptr) changes[at].step = against(*previous);
    if (history.baseline_period && at > *history.baseline_period)
      changes[at].since_baseline = against(periods[*history.baseline_period]);
    if (periods[at].has_times()) previous = &periods[at];
  }
  return changes;
}

}  // namespace gpulife
