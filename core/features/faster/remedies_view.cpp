#include "features/faster/remedies_view.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "compare/compare_tuning.hpp"
#include "compare/summaries/summary.hpp"
#include "features/faster/remedy_script.hpp"
#include "features/faster/remedy_trials.hpp"
#include "features/run/public.hpp"
#include "features/trace/public.hpp"
#include "findings/evidence.hpp"
#include "record/json/record_json.hpp"
#include "record/text/failure_text.hpp"
#include "report/findings_view.hpp"
#include "support/shell.hpp"
#include "support/units.hpp"

namespace gpulife {
namespace {

std::string doctored_program(const Record& record) {
  return record.series.empty() ? "The program" : record.series[0].condition.program;
}

bool is_left_open(const RemedyTrial& trial) {
  // A program that fails now and then by itself may have done so with the remedy too.
  if (trial.result == remedy_result::fails)
    return trial.baseline != nullptr && failed_samples(*trial.baseline) > 0;
  return is_unsettled(trial.result);
}

// What became of a remedy that is not advised.
std::string loss_of_remedy(const RemedyTrial& trial, const Record& record) {
  const auto result = trial.result;
  const auto times =
      fmt::format("{} against {}, {}", format_duration(trial.after()),
                  format_duration(trial.before()), counted(counted_samples(*trial.series), "pair"));
  if (const auto* failed = first_failure(*trial.series))
    return "a run with it went wrong: " + failure_text(*failed);
  if (result == remedy_result::changes_output) return "the output changed: " + trial.detail;
  if (result == remedy_result::changes_work) return "the work changed: " + trial.detail;
  if (result == remedy_result::no_gain) return fmt::format("no gain ({})", times);
  if (result == remedy_result::slower) return fmt::format("slower ({})", times);
  if (result == remedy_result::helps) return fmt::format("it helped at first ({})", times);
  if (result == remedy_result::unclear) return fmt::format("not settled ({})", times);
  if (result == remedy_result::too_small) return "it could save less than 3% of the time";
  if (result != remedy_result::no_time) return trial.detail;
  return record.interrupted ? "interrupted" : "no time was left. Raise --budget";
}

Paragraph failure_headline(const Record& record, const Sample& failure) {
  const auto program = doctored_program(record);
  if (failure.status == status::interrupted)
    return {"Interrupted before any remedy was tried.", Tone::warning};
  std::string next = "It must work, again and again, before it can be made faster.";
  if (failure.status == status::timeout && !record.settings.contains(setting_key::until)) {
    next =
        "If it is not meant to end, say with --until when it is ready. If it is only slow, raise "
        "--budget or --timeout.";
  } else if (record.settings.contains(setting_key::until) && failure.status != status::crash) {
    next = fmt::format("Check that it works, and that it reaches --until {} in the time given.",
                       shell_word(record.settings.at(setting_key::until)));
  }

  return {fmt::format("No advice, since {} did not run well: {}. {}", program,
                      failure_text(failure), next),
          Tone::bad};
}

Paragraph gain_headline(const Record& record, const RemedyTrials& trials) {
  const auto program = doctored_program(record);
  const auto open = static_cast<std::size_t>(std::ranges::count_if(trials.others, is_left_open));
  if (!trials.winners.empty()) {
    const bool is_chained = trials.winners.size() > 1 &&
                            (!trials.together || trials.together->result != remedy_result::helps);
    return {fmt::format("{} {} in {} instead of {}: {} times as fast.{}{}", program,
                        record.settings.contains(setting_key::until) ? "starts" : "starts and ends",
                        format_duration(trials.after), format_duration(trials.before),
                        format_factor(ratio_of(trials.before, trials.after)),
                        is_chained
                            ? " Each step is proven, but the two times were not taken side by side."
                            : "",
                        open > 0 ? " More may be possible: not every remedy was settled." : ""),
            Tone::good};
  }
  if (trials.winners_withdrawn) {
    return {fmt::format("No advice for {}: some remedies helped one by one, but together {}.",
                        program, loss_of_remedy(*trials.together, record)),
            Tone::warning};
  }
  if (!trials.conditional.empty()) {
    return {fmt::format("No gain for {} is safe for every job, but {} helped on this input.{}",
                        program, counted(trials.conditional.size(), "setting"),
                        open > 0 ? " Not every remedy was settled." : ""),
            Tone::strong};
  }
  if (record.interrupted) return {"Interrupted before any remedy was proven.", Tone::warning};
  if (open > 0) {
    return {
        fmt::format("No gain is proven for {}, but not every remedy was settled. Raise --budget, "
                    "or use a quieter machine.",
                    program),
        Tone::warning};
  }
  const bool all_tried = std::ranges::none_of(trials.others, [](const RemedyTrial& trial) {
    return trial.result == remedy_result::not_applicable;
  });
  return {fmt::format("Nothing to gain for {}: {}.{}", program,
                      std::ranges::any_of(trials.others, &RemedyTrial::baseline)
                          ? "no remedy that was tried can be advised"
                          : "its trace gives no remedy to try",
                      all_tried ? "" : " But see what was not tried."),
          Tone::strong};
}

// A program that skips work which is already done shows that work only in its first run.
std::string first_run_text(const Record& record) {
  const auto first = parse_number(fact(record.settings, first_run_setting));
  if (!first || record.series.empty()) return {};
  const auto baseline = std::ranges::find(record.series, trial_kind::baseline, &Series::trial);
  const auto later =
      median_of(baseline == record.series.end() ? record.series[0] : *baseline, Column::total);
  if (!later || !first_run_margin.is_exceeded(*later, *first)) return {};
  return fmt::format(
      " That holds for repeated runs. The very first run took {}; to time such runs, undo their "
      "work with --prepare.",
      format_duration(*first));
}

Paragraph remedies_headline(const Record& record, const RemedyTrials& trials) {
  if (trials.failure != nullptr) return failure_headline(record, *trials.failure);
  auto headline = gain_headline(record, trials);
  headline.text += first_run_text(record);
  return headline;
}

Table winners_table(const RemedyTrials& trials) {
  auto table = table_of("", {"Remedy"}, {"Before", "After", "Saves", "Pairs"});
  const auto add = [&](const std::string& title, const RemedyTrial& trial, Tone tone) {
    table.rows.push_back(
        {.cells = {{title, "", tone},
                   {format_duration(trial.before())},
                   {format_duration(trial.after())},
                   {format_duration(std::max(0.0, trial.before() - trial.after())), "", tone},
                   {std::to_string(counted_samples(*trial.series))}}});
  };
  for (const auto& trial : trials.winners)
    add((table.rows.empty() ? "" : "and ") + trial.title, trial, Tone::plain);
  if (trials.together && trials.together->result == remedy_result::helps)
    add("all together", *trials.together, Tone::strong);
  return table;
}

List winner_details(const RemedyTrial& trial) {
  List list{capitalised(trial.title)};
  list.add({"Evidence: " + trial.evidence});
  if (!trial.settings.empty()) list.add({"Setting: " + trial.settings + "."});
  list.add({"Cost: " + cost_of_remedy(trial)});
  if (!trial.lasting_fix.empty()) {
    list.items.push_back(
        {"Lasting fix: " + trial.lasting_fix, "", split_list(trial.lasting_command, '\n')});
  }
  return list;
}

// Empty if the winners are all variables.
std::string wrapped_command(const RemedyTrials& trials) {
  std::string words;
  for (const auto& trial : trials.winners)
    words += trial.wrapper.empty() ? "" : trial.wrapper + " ";
  return words.empty() ? "" : words + "./your-job.sh";
}

// These gains are real on this input, but could turn into losses on another.
List conditional_list(const RemedyTrials& trials, const std::string& saved_file) {
  List list{saved_file.empty() ? "Not safe for every job, and so not counted"
                               : "Not safe for every job, and so saved as comments"};
  for (const auto& trial : trials.conditional) {
    const auto setting = trial.wrapper.empty() ? trial.settings : trial.wrapper;
    list.add({fmt::format("{} ({}): {} instead of {}. Turn it on only if {}. {}",
                          capitalised(trial.title), setting, format_duration(trial.after()),
                          format_duration(trial.before()), trial.only_if, cost_of_remedy(trial))});
  }
  return list;
}

List usage_list(const RemedyTrials& trials, const std::string& saved_file) {
  Strings lines;
  for (const auto& trial : trials.winners) {
    lines.insert(lines.end(), trial.script.begin(), trial.script.end());
  }
  const auto preamble = script_preamble(lines);
  lines.insert(lines.begin(), preamble.begin(), preamble.end());
  List list{"To use this"};
  if (!lines.empty() && saved_file.empty()) {
    list.items.push_back(
        {"Put these lines before the program. --save-env FILE saves them.", "", lines});
  } else if (!lines.empty()) {
    list.items.push_back(
        {"Read the saved settings before the program:",
         "",
         {". " + shell_word(contains(saved_file, "/") ? saved_file : "./" + saved_file)}});
  }
  if (const auto command = wrapped_command(trials); !command.empty())
    list.items.push_back({"Start the job's script like this:", "", {command}});
  return list;
}

Document what_is_left(const Record& record, const RemedyTrials& trials) {
  const Series* traced = trials.winners.empty() ? record.series.data() : nullptr;
  for (const auto& series : record.series) {
    if (series.trial == trial_kind::attribution) traced = &series;
  }
  const auto* run = traced == nullptr ? nullptr : typical_start(*traced);
  if (run != nullptr) return {owners_table(*run)};
  return {Paragraph{
      "What is left was not traced. To see it, run 'gpulife trace' with these settings."}};
}

Document remedies_view(const Record& record, const std::string& saved_file) {
  const RemedyTrials trials(record);
  Document document{remedies_headline(record, trials)};
  if (trials.failure != nullptr) {
    if (const auto& output = trials.failure->output)
      document.emplace_back(List{.items = {{"Its last lines were:", output->text}}});
    return document;
  }
  document.emplace_back(winners_table(trials));
  for (const auto& trial : trials.winners) document.emplace_back(winner_details(trial));
  document.emplace_back(usage_list(trials, saved_file));
  document.emplace_back(conditional_list(trials, saved_file));
  append(document, what_is_left(record, trials));
  append(document, findings_view(record));
  List tried{"Tried, and not advised"};
  List skipped{"Not tried"};
  for (const auto& trial : trials.others) {
    (trial.baseline != nullptr ? tried : skipped)
        .add({fmt::format("{}: {}.", capitalised(trial.title), loss_of_remedy(trial, record))});
  }
  append(document, {tried, skipped, List{"Notes"}.add(texts_of(record.notes))});
  return document;
}

Rows remedy_rows(const Record& record) {
  Rows rows{{"machine", "remedy", "title", "result", "advised", "before_s", "after_s", "pairs",
             "settings", "wrapper", "cost", "only_if"}};
  const RemedyTrials trials(record);
  for (const auto* some : {&trials.winners, &trials.conditional, &trials.others}) {
    for (const auto& trial : *some) {
      const auto pairs = counted_samples(*trial.series);
      rows.cells.push_back({record.node.name, trial.id, trial.title, trial.result.text(),
                            some == &trials.winners ? "true" : "false",
                            pairs == 0 ? "" : number_cell(trial.before()),
                            pairs == 0 ? "" : number_cell(trial.after()), std::to_string(pairs),
                            trial.settings, trial.wrapper, cost_of_remedy(trial), trial.only_if});
    }
  }
  return rows;
}

}  // namespace

Report remedies_report(const Record& record, const std::string& saved_file) {
  return {.document = [&, saved_file] { return remedies_view(record, saved_file); },
          .rows = [&] { return remedy_rows(record); },
          .json = [&] { return to_json(record); },
          .answer = [&] { return Document{remedies_headline(record, RemedyTrials(record))}; }};
}

std::string cost_of_remedy(const RemedyTrial& trial) {
  auto text = trial.cost;
  const auto& samples = trial.series->samples;
  if (!trial.has_own_cache || samples.empty()) return text;
  const double first = samples[0].total_seconds.value_or(0);
  text += fmt::format(" The first start, which fills the cache, took {}.", format_duration(first));
  const double gain = trial.before() - trial.after();
  if (first <= trial.before() || gain <= 0) return text;
  return text + fmt::format(" It pays after {} starts that find the same cache.",
                            1 + std::ceil((first - trial.before()) / gain));
}

}  // namespace gpulife
