#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "compare/summaries/summary.hpp"
#include "features/run/lifecycle_view.hpp"
#include "features/run/run_tuning.hpp"
#include "findings/driver_chain.hpp"
#include "measure/lifecycle_tuning.hpp"
#include "measure/selection_notes.hpp"
#include "record/text/series_text.hpp"
#include "report/cells.hpp"

// What the reader of a table should know. Each rule gives an empty text if it has nothing to say.
namespace gpulife {
namespace {

bool is_slow_at_first(const Series& series, Column column) {
  const auto first = seconds_of(series.samples[0], column);
  const auto usual = median_of(series, column);
  return first && usual && run_tuning::slow_first_sample.is_exceeded(*usual, *first);
}

// A warm-up that is slow where the driver compiles has only filled the compile cache. It then has
// the compiler's memory to free too, so its slow end tells nothing either.
ListItem slow_warmup(const Series& series) {
  if (series.samples.empty() || !series.samples[0].warmup || !series.samples[0].ok()) return {};
  std::vector columns{Column::setup, Column::buffer};
  if (!is_slow_at_first(series, Column::compilation) && !is_slow_at_first(series, Column::kernel) &&
      !is_slow_at_first(series, Column::launch))
    columns.insert(columns.end(), {Column::cleanup, Column::exit});
  ListItem note;
  double largest_excess = 0;
  for (const Column column : columns) {
    const auto first = seconds_of(series.samples[0], column);
    const auto usual = median_of(series, column);
    if (!first || !usual || !is_slow_at_first(series, column)) continue;
    if (*first - *usual < largest_excess) continue;
    largest_excess = *first - *usual;
    note.text = fmt::format("{} took {} in the warm-up, which is not counted, and {} afterwards.",
                            title_of(column), format_duration(*first), format_duration(*usual));
  }
  return note;
}

ListItem few_samples(const Series& series) {
  const auto count = counted_samples(series);
  if (count == 0 || count >= printed_run_goal.least_samples || !series.trial.empty() ||
      is_probe(series))
    return {};
  const std::map<StopReason, const char*> reasons{
      {stop_reason::runs, ""},
      {stop_reason::budget, " fitted the time budget"},
      {stop_reason::stable, " were needed for these medians"}};
  if (!reasons.contains(series.stopped)) return {};
  return {fmt::format(
      "only {}{}, so a comparison will find only large changes. For enough samples, use --runs {}.",
      counted(count, "sample"), reasons.at(series.stopped), saved_run_goal.least_samples)};
}

ListItem not_hidden(const Series& series) {
  if (series.hiding == hiding::ineffective)
    return {"the driver ignored the request to hide its other devices, so they stayed visible."};
  if (series.hiding != hiding::unsupported || runs_on_cpu(series)) return {};
  return {"this platform cannot hide devices, so all stayed visible."};
}

ListItem failure_detail(const Series& series) {
  const auto* failed = first_failure(series);
  if (failed == nullptr || !failed->failure) return {};
  const auto& failure = *failed->failure;
  if (contains(failure.detail, "\n")) return {failure.call + " says:", failure.detail};
  if (failed->status != status::timeout) return {};
  if (!series.condition.program.empty())
    return {
        "if it is not meant to end, give --until. If it is only slow, raise --timeout and "
        "--budget."};
  const auto state = fmt::format("the worker's state was {}{}. ", failure.process_state,
                                 failure.wait_channel.empty() ? "" : " in " + failure.wait_channel);
  return {(failure.process_state.empty() ? "" : state) +
          "If the driver is only slow, raise --timeout."};
}

// A failed sample's output tells more than a good one's.
ListItem driver_output(const Series& series) {
  const auto* sample = first_failure(series);
  for (const auto& each : series.samples) {
    if (sample == nullptr || !sample->output) sample = &each;
  }
  if (sample == nullptr || !sample->output) return {};
  if (!series.condition.program.empty()) return {"its last lines were:", sample->output->text};
  return {"the driver printed this, starting in " + sample->output->step + ":",
          sample->output->text};
}

ListItem shared_gpu(const Series& series) {
  if (!had_other_process(series)) return {};
  if (is_probe(series)) return {"another process was on the GPU at the start."};
  return {"another process was on the GPU, which can shorten discovery and exit tenfold."};
}

// The survey touches the driver before any sample does, so it pays for starting a cold driver.
void add_first_contact(const Record& record, const Backend& backend, List& notes) {
  const auto first = seconds_of(backend.survey, Step::discovery);
  std::optional<double> usual;
  for (const auto& series : record.series) {
    if (series.backend == backend.name) usual = std::max(usual, median_of(series, Column::setup));
  }
  if (!first || !usual || *first < run_tuning::least_slow_first_contact ||
      !run_tuning::slow_first_sample.is_exceeded(*usual, *first))
    return;
  notes.add(
      {fmt::format("{}: the driver took {} to list its devices the first time. Later the whole "
                   "Setup took at most {}.",
                   backend_title(backend.name), format_duration(*first), format_duration(*usual))});
}

// On a machine without a GPU, nobody wonders why a CPU device was measured.
Notes telling_notes(const Record& record) {
  auto notes = record.notes;
  const auto is_on_missing_gpu = [](const Note& note) {
    return note.id == note_id::cpu_instead_of_gpu || note.id == note_id::api_unavailable;
  };
  const bool fell_back_to_cpu =
      std::ranges::count(notes, note_id::cpu_instead_of_gpu, &Note::id) > 0;
  if (fell_back_to_cpu && !has_sign_of_gpu(Evidence(record)))
    std::erase_if(notes, is_on_missing_gpu);
  return notes;
}

// The series of which the same is said share one note.
void add_series_notes(const Record& record, ListItem (*rule)(const Series&), List& notes) {
  std::vector<std::pair<ListItem, Strings>> groups;
  for (const auto& series : record.series) {
    const auto note = rule(series);
    auto group = std::ranges::find(groups, note, &std::pair<ListItem, Strings>::first);
    if (group == groups.end()) group = groups.emplace(group, note, Strings());
    add_once(group->second, with_commas({capitalised(series.side), series_name(series)}));
  }
  for (const auto& [note, names] : groups) {
    const auto text =
        groups.size() == 1 ? capitalised(note.text) : join(names, "; ") + ": " + note.text;
    if (!note.text.empty()) notes.items.push_back({text, note.quoted});
  }
}

}  // namespace

void add_record_notes(const Record& record, List& notes) {
  const bool is_watch = record.settings.contains(setting_key::interval_seconds);
  if (record.interrupted && is_watch)
    notes.add({"The watch was stopped early, or is still going."});
  if (record.interrupted && !is_watch) notes.add({"Interrupted: these are the results so far."});
  notes.add(texts_of(telling_notes(record)));
  for (const auto& backend : record.backends) add_first_contact(record, backend, notes);
  for (const auto rule :
       {failure_detail, driver_output, slow_warmup, few_samples, not_hidden, shared_gpu})
    add_series_notes(record, rule, notes);
}

}  // namespace gpulife
