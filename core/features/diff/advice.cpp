#include "features/diff/advice.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "features/diff/diff_tuning.hpp"
#include "support/units.hpp"

namespace gpulife {
namespace {

bool has_record_of(const Match& match, RecordKind kind) {
  return match.old_runs[0]->record->kind == kind || match.new_runs[0]->record->kind == kind;
}

std::string advice_on_single_sample(const Match& match) {
  if (has_record_of(match, record_kind::table))
    return "a table has one figure for each time, which shows no noise; compare records from "
           "'gpulife -o FILE'";
  if (has_record_of(match, record_kind::trace)) {
    return fmt::format("a single run shows no noise; trace both sides with --runs {}",
                       diff_tuning::samples_that_show_noise);
  }
  return fmt::format("a single sample shows no noise; measure both sides with --runs {}",
                     diff_tuning::samples_that_show_noise);
}

// The runs, or else the samples, that would overcome the noise; none if nobody would take so many.
std::optional<int> count_against_noise(const Judgement& judgement, const Match& match) {
  const bool by_runs = match.has_several_runs();
  const auto present = by_runs ? std::min(match.old_runs.size(), match.new_runs.size())
                               : std::min(match.old_runs[0]->samples, match.new_runs[0]->samples);
  const double wanted = static_cast<double>(present) * judgement.evidence_factor;
  if (wanted > (by_runs ? diff_tuning::most_runs_to_ask_for : diff_tuning::most_samples_to_ask_for))
    return {};
  // Rounded up to a few sizes, so that like cases share one piece of advice.
  int rounded = by_runs ? 3 : 10;
  for (const int size : {5, 10, 20, 50, 100, 200, 400, 1000}) {
    if (rounded < wanted) rounded = std::max(rounded, size);
  }
  return rounded;
}

std::string advice_on_noise(const Judgement& judgement, const Match& match,
                            const Criteria& criteria) {
  const auto count = count_against_noise(judgement, match);
  if (!count) return "the noise is too large; use a quieter machine, or a larger --threshold";
  if (match.has_several_runs())
    return fmt::format("about {} runs on each side would settle it", *count);
  return fmt::format("--runs {}{} would likely settle it", *count,
                     criteria.paired ? "" : " on both sides");
}

}  // namespace

bool has_useful_interval(const Judgement& judgement) {
  return judgement.has_ratio() && judgement.ratio_low &&
         judgement.ratio_high <= diff_tuning::widest_useful_interval * *judgement.ratio_low;
}

std::string verdict_text(const Judgement& judgement) {
  if (judgement.seems_faster()) return "not slower";
  if (judgement.too_small_to_matter) return "too small to matter";
  if (judgement.verdict != Verdict::inconclusive) return std::string(name_of(judgement.verdict));
  if (judgement.cause == InconclusiveCause::single_sample) return "no verdict";
  if (!judgement.is_comparable()) return "not comparable";
  if (!has_useful_interval(judgement)) return "too noisy to tell";
  return fmt::format("up to {} slower", format_percent(judgement.ratio_bound.value_or(1) - 1));
}

std::string interval_text(const Judgement& judgement) {
  if (!has_useful_interval(judgement)) return "-";
  return format_factor(judgement.ratio_low.value_or(1)) + " to " +
         format_factor(judgement.ratio_high.value_or(1));
}

std::optional<int> runs_to_settle(const Judgement& judgement, const SeriesComparison& series) {
  const auto& match = series.match;
  for (const auto& kind :
       {record_kind::table, record_kind::probe, record_kind::check, record_kind::doctor}) {
    if (has_record_of(match, kind)) return {};
  }
  if (judgement.cause == InconclusiveCause::single_sample)
    return diff_tuning::samples_that_show_noise;
  if (judgement.cause != InconclusiveCause::noise || match.has_several_runs()) return {};
  return count_against_noise(judgement, match);
}

std::vector<OpenCause> open_causes(const SeriesComparison& series) {
  std::map<InconclusiveCause, OpenCause> by_cause;
  for (const auto& judgement : series.judgements) {
    if (judgement.cause == InconclusiveCause::none) continue;
    auto& [hardest, titles] = by_cause[judgement.cause];
    if (hardest == nullptr || judgement.evidence_factor > hardest->evidence_factor)
      hardest = &judgement;
    titles.push_back(title_of(judgement.measure));
  }
  std::vector<OpenCause> causes;
  causes.reserve(by_cause.size());
  for (auto& [cause, open] : by_cause) causes.push_back(std::move(open));
  return causes;
}

std::string advice_for(const Judgement& judgement, const SeriesComparison& series,
                       const Criteria& criteria) {
  using enum InconclusiveCause;
  const auto& match = series.match;
  if (judgement.cause == none) return {};
  if (judgement.cause == other_process)
    return "another process was on the GPU on one side only; measure again with both idle";
  if (judgement.cause == other_work)
    return "the two sides did different work; compare two runs of the same work";
  if (judgement.cause == near_threshold)
    return "the change is close to the threshold; a larger or smaller --threshold decides it";
  if (judgement.cause == drift)
    return "drift between runs could explain it, so more samples will not help; save 3 or more "
           "records on each side, and compare the directories";
  if (has_record_of(match, record_kind::probe))
    return "probe with a larger --budget, or compare directories of several probes";
  if (has_record_of(match, record_kind::check) || has_record_of(match, record_kind::doctor))
    return "check and doctor take few samples; compare records from 'gpulife -o FILE'";
  return judgement.cause == single_sample ? advice_on_single_sample(match)
                                          : advice_on_noise(judgement, match, criteria);
}

}  // namespace gpulife
