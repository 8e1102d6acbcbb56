#include "features/diff/growth_text.hpp"

#include <fmt/core.h>

#include <cmath>

#include "features/diff/diff_tuning.hpp"
#include "features/diff/growth.hpp"
#include "features/diff/series_names.hpp"
#include "support/units.hpp"

namespace gpulife {
namespace {

std::string sink_growth_text(const SinkGrowth& sink, bool old_is_profiled) {
  const auto before = sink.old_seconds > 0 ? format_duration(sink.old_seconds) : "no measured time";
  const auto now = format_duration(sink.new_seconds);
  const auto in_calls = [](double calls) {
    return calls > 0 ? " in " + counted(static_cast<std::size_t>(std::ceil(calls - 1e-9)), "call")
                     : "";
  };
  return fmt::format("{}{} went from {}{}{} to {}{}.",
                     sink.on_other_thread ? "on other threads, " : "", sink.what,
                     old_is_profiled ? "" : "at most ", before, in_calls(sink.old_calls), now,
                     in_calls(sink.new_calls));
}

Strings step_growth_texts(const StepGrowth& step) {
  if (!step.new_is_profiled) return {"the doctor took no profile on the new side."};
  Strings texts;
  double explained = 0;
  for (const auto& sink : step.sinks) {
    texts.push_back(sink_growth_text(sink, step.old_is_profiled));
    if (!sink.on_other_thread) explained += sink.growth();
  }
  // The reader sees these two times in the table. delta() comes from the ratio, and may differ.
  const double grown = step.judgement->new_seconds - step.judgement->old_seconds;
  if (explained < diff_tuning::share_that_needs_no_remark * grown) {
    texts.push_back(fmt::format("{} of the added {} is in no single call or function.",
                                explained == 0 ? "all" : format_duration(grown - explained),
                                format_duration(grown)));
  }
  return texts;
}

}  // namespace

List growth_list(const Comparison& comparison) {
  const auto& drivers = comparison.driver_names;
  List list{.title = drivers.empty()
                         ? "What grew, by the doctor's profiles"
                         : fmt::format("What grew from {} to {}", drivers[0], drivers[1])};
  for (const auto& series : comparison.series) {
    for (const auto& step : growth_in(series)) {
      const auto name = on_series(series.change(*step.judgement), comparison);
      const auto* doubt = step.judgement->verdict == Verdict::slower ? "" : " (not proven slower)";
      const auto& measure = step.judgement->measure;
      const auto title = is_first_build(measure) ? "a first build" : title_of(measure);
      for (const auto& text : step_growth_texts(step)) {
        list.items.push_back({fmt::format("In {}{}{}: {}", title, name, doubt, text)});
      }
    }
  }
  return list;
}

}  // namespace gpulife
