#include "features/trace/trace_answer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "compare/summaries/trace_summary.hpp"
#include "features/run/public.hpp"
#include "features/trace/bad_endings.hpp"
#include "features/trace/job_tuning.hpp"
#include "features/trace/job_view.hpp"
#include "features/trace/not_seen.hpp"
#include "features/trace/ready_text.hpp"
#include "features/trace/rules/trace_rules.hpp"
#include "features/trace/startup_view.hpp"
#include "findings/trace_tuning.hpp"
#include "record/privacy/secrets.hpp"
#include "record/text/series_text.hpp"
#include "support/shell.hpp"
#include "support/units.hpp"

namespace gpulife {
namespace {

// A process that was left inside a call has not failed, but it may have hung.
std::string worst_endings(const Record& record) {
  if (auto endings = bad_endings_text(record); !endings.empty()) return endings;
  for (const auto& process : record.series) {
    if (auto ending = bad_ending_sentence(record, process); !ending.empty()) return ending;
  }
  return {};
}

// For a record without an account of the start. It is empty if no kernel was seen.
std::string first_kernel_sentence(const Record& record) {
  for (const auto& series : record.series) {
    if (const double first = traced_metric(series, metric_key::first_launch); first > 0) {
      return fmt::format("{} took {} to its first kernel, {} of it in the driver.",
                         series.condition.program, format_duration(first),
                         format_duration(traced_metric(series, metric_key::driver_before_launch)));
    }
  }
  return {};
}

std::string no_gpu_work_sentence(const Record& record) {
  if (!first_kernel_sentence(record).empty()) return {};
  const auto is_idle = [](const Series& process) { return process.backend == "none"; };
  return std::ranges::all_of(record.series, is_idle) ? "No call to a GPU driver was seen."
                                                     : "No kernel launch was seen.";
}

Paragraph spread_of_runs(const Record& record) {
  Values times;
  for (const auto& sample :
       record.series.empty() ? std::vector<Sample>() : record.series[0].samples) {
    if (sample.start.ready_seconds) times.push_back(*sample.start.ready_seconds);
  }
  if (times.size() < 2) return {};
  const auto [least, most] = std::ranges::minmax(times);
  auto text = fmt::format("In {} runs, the start took {}.", times.size(), time_range(least, most));
  const Values later(times.begin() + 1, times.end());
  if (!trace_tuning::first_run_over_median.is_exceeded(median(later), times[0]) ||
      !trace_tuning::first_run_over_slowest.is_exceeded(
          std::ranges::max(later), times[0] - trace_tuning::first_run_noise_seconds))
    return {text};
  return {text + fmt::format(" The first run was much slower than the rest: {} against {}. It has "
                             "probably filled a cache, of files or of compiled code, that a new "
                             "node or container will lack.",
                             format_duration(times[0]), format_duration(median(later))),
          Tone::warning};
}

bool remedies_may_help(const Record& record) {
  const auto [process, run] = leading_start(record);
  if (run == nullptr || !run->ok() || has_crashed_or_hung(record)) return false;
  if (std::ranges::any_of(record.series, has_slow_builds)) return true;
  double whole = 0;
  double avoidable = 0;
  for (const auto& part : run->start.account()) {
    whole += part.seconds;
    if (part.kind == startup_kind::driver || part.kind == startup_kind::bytecode ||
        part.kind == startup_kind::compile)
      avoidable += part.seconds;
  }
  return job_tuning::worth_trying_remedies.is_exceeded(whole - avoidable, whole);
}

// The text itself, unless it would not work when pasted or would fill the screen.
std::string pasteable(const std::string& text, const std::string& otherwise) {
  constexpr std::size_t most_letters = 200;
  return text.empty() || text.size() > most_letters || contains(text, "\n") ||
                 has_withheld_part(text)
             ? otherwise
             : text;
}

}  // namespace

std::string trace_title(const Record& record) {
  return fmt::format("Trace of {}: {}",
                     record.series.empty() ? "a program" : record.series[0].condition.program,
                     record_title(record));
}

Document trace_answer(const Record& record) {
  const auto [process, run] = leading_start(record);
  Strings sentences{run == nullptr ? first_kernel_sentence(record)
                                   : ready_sentence(record, *process, *run)};
  if (run == nullptr || run->start.ready_seconds) sentences.push_back(no_gpu_work_sentence(record));
  std::erase(sentences, "");
  Document document;
  if (const auto endings = worst_endings(record); !endings.empty()) {
    document.emplace_back(Paragraph{endings, Tone::bad});
  } else if (run != nullptr) {
    // A page's title is the first sentence alone.
    document.emplace_back(on_page_only(Paragraph{sentences[0], Tone::strong}));
  }
  const auto parts = run == nullptr ? "" : where_it_went(run->start.account());
  if (!parts.empty()) sentences.insert(sentences.begin() + 1, trim(parts));
  auto spread = spread_of_runs(record);
  if (spread.tone == Tone::plain) sentences.push_back(std::exchange(spread.text, ""));
  append(document,
         {Paragraph{trim(join(sentences, " ")), Tone::strong}, spread, not_seen_paragraph(record)});
  return document;
}

List doctor_suggestion(const Record& record) {
  if (!remedies_may_help(record)) return {};
  const auto flag = [&](const char* name, const char* key, const char* otherwise) {
    const auto value = fact(record.settings, key);
    return flag_text(name, value.empty() ? "" : pasteable(value, otherwise));
  };
  // Without the same --prepare, the doctor would time another start than the traced one.
  const auto command = "gpulife doctor" + flag("until", setting_key::until, "WHEN") +
                       flag("prepare", setting_key::command_prepare, "COMMAND") + " -- " +
                       pasteable(fact(record.settings, setting_key::command), "PROGRAM ARGS...");
  return {.items = {{"To try settings that may shorten this start:", "", {command}}}};
}

}  // namespace gpulife
