#pragma once

#include "compare/peers.hpp"

// Each series of each node over time, by driver version, day, week or label.
namespace gpulife {

// What the records of one period have in common. The names are the values of --by.
enum class PeriodKind { driver, date, week, label };
inline constexpr std::array all_period_kinds{PeriodKind::driver, PeriodKind::date, PeriodKind::week,
                                             PeriodKind::label};
std::string name_of(PeriodKind kind);

// How records are divided into periods, and which of those the later ones are judged against.
struct PeriodChoice {
  PeriodKind by = PeriodKind::driver;
  std::string baseline;  // A period's name, or any date; empty for the first period.

  bool is_over_time() const { return by == PeriodKind::date || by == PeriodKind::week; }
};

// The runs of one series that share a period. It is one row of a history.
struct Period {
  std::string name;       // A week has the date of its Monday.
  std::size_t place = 0;  // Among the periods of all nodes.
  SeriesSummaries runs;

  bool has_times() const;
};

// One series of one node. It has no verdicts, since those of a fleet would not fit in memory.
struct History {
  std::vector<Period> periods;  // Versions are ordered by number, and the others by time.
  // The first period with times, from the chosen one on; none if the series ended before that.
  std::optional<std::size_t> baseline_period;
  std::size_t comparisons = 0;  // From one period to the next, in all series of its node.
  bool is_over_time = false;

  const SeriesSummary& last_run() const { return *periods.back().runs.back(); }
  // The periods with times, from the baseline on.
  std::vector<const Period*> since_baseline() const;
};

// The verdicts on one period of a history.
struct PeriodChange {
  std::optional<SeriesComparison> step;            // Against the last period that has times.
  std::optional<SeriesComparison> since_baseline;  // Only for the periods after the baseline.
};

// "check" or "doctor", whose series have histories of their own; otherwise empty.
std::string special_kind(const RecordSummary& record);

// Throws InputError if the baseline is none of the periods.
std::vector<History> histories_of(RecordSummaries records, const PeriodChoice& choice);

// How much each measure moves from one day or week to the next. Empty if there are too few to tell.
std::map<Measure, Noise> own_scatter(const History& history);

// One for each period. They are judged as by `diff`, but with own_scatter() where it is known.
std::vector<PeriodChange> judge_periods(const History& history, Criteria criteria);

}  // namespace gpulife
