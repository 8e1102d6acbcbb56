#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "compare/compare_tuning.hpp"
#include "compare/measure.hpp"
#include "record/series_key.hpp"
#include "stats/shift.hpp"

// The one place where a change in time gets its verdict. docs/comparing.md has the method.
namespace gpulife {

// What became of the time of one measure. "Same" says that it cannot be slower by an amount that
// matters. That needs evidence, as "slower" and "faster" do. An inconclusive time may be slower.
enum class Verdict { same, inconclusive, faster, slower };
std::string_view name_of(Verdict verdict);

// Thresholds that differ by node, GPU model and measure. They take the place of the usual one.
struct OwnThresholds {
  std::string source;  // Where the reader can look them up.
  std::function<std::optional<double>(const std::string& node, const std::string& model,
                                      const Measure& measure)>
      find;
};

// How large and how sure a change must be to count. The defaults are those of `diff`.
struct Criteria {
  double threshold = diff_threshold;
  double min_delta = diff_min_delta;
  double false_alarm_rate = diff_false_alarm_rate;  // For the whole comparison.
  bool paired = false;                              // The two sides were sampled side by side.
  int looks = 1;  // How often the answer may have been looked at while sampling.
  double probe_min_delta = diff_probe_min_delta;
  bool total_is_start = true;  // It is not for a probe, nor for a program, which also works.
  const OwnThresholds* own_thresholds = nullptr;

  // With the limits that apply to this series.
  Criteria for_series(const SeriesKey& key) const;
  // The longest that a time may become without passing both the threshold and the least delta.
  double longest_tolerated(double seconds) const;
};

// Why a verdict is inconclusive. The views choose their advice by it.
enum class InconclusiveCause {
  none,
  single_sample,
  noise,
  drift,
  near_threshold,
  other_process,
  other_work
};

// The verdict on one measure, with the figures that it rests on. The caller gives the first six
// members, and judge() fills in the rest.
struct Judgement {
  Measure measure;
  double old_seconds = 0;
  double new_seconds = 0;
  Shift shift;
  std::optional<double> own_threshold;  // See OwnThresholds.
  double whole_seconds = 0;  // The old side's start that this is a part of; 0 stands for Total.
  double own_min_delta = 0;  // Counts where it is above the criteria's.
  double ratio = 1;
  std::optional<double> ratio_low;
  std::optional<double> ratio_high;
  std::optional<double> ratio_bound;  // As ratio_high, for the one-sided question.
  std::optional<double> p_value;
  std::optional<double> adjusted_p_value;
  Verdict verdict = Verdict::inconclusive;
  InconclusiveCause cause = InconclusiveCause::none;
  bool too_small_to_matter = false;  // It is the same in seconds, though perhaps not in percent.
  double noticeable_seconds = 0;     // A measured change beyond this may be a real one.
  double evidence_factor = 1;        // How many times the present evidence would likely settle it.

  bool changed() const { return verdict == Verdict::slower || verdict == Verdict::faster; }
  // False where something other than the change in question may have made the difference.
  bool is_comparable() const {
    return cause != InconclusiveCause::other_process && cause != InconclusiveCause::other_work;
  }
  bool has_ratio() const { return old_seconds > 0 && new_seconds > 0; }
  double delta() const { return old_seconds > 0 ? old_seconds * (ratio - 1) : new_seconds; }
  // The seconds by which it is slower at most, with 95% confidence; infinite if unknown.
  double bound() const;
  // For a time that is the same: a gain was measured but not proven, or one is not ruled out.
  bool seems_faster() const;
  bool may_be_faster() const;
};
// The judgements of one series, in the order of its measures.
using Judgements = std::vector<Judgement>;

// Gives each measure its verdict. `series_compared` is how many such calls share the false-alarm
// rate.
Judgements judge(Judgements measures, const Criteria& criteria, std::size_t series_compared = 1);

// Null if the measure was not judged.
const Judgement* judgement_of(const Judgements& judgements, const Measure& measure);

// The measure with this verdict that changed by the most seconds; null if there is none. Setup and
// Total count only where their parts with that verdict explain less than half of their change.
// So it is with a program's time to ready.
const Judgement* largest_change(const Judgements& judgements, Verdict verdict);

}  // namespace gpulife
