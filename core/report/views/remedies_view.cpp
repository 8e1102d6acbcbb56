#include "report/views/remedies_view.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "diagnose/evidence.hpp"
#include "diagnose/remedies/remedy_trials.hpp"
#include "diagnose/remedies/start_remedy.hpp"
#include "io/record_json.hpp"
#include "model/text/failure_text.hpp"
#include "report/views/doctor_view.hpp"
#include "report/views/lifecycle/lifecycle_view.hpp"
#include "report/views/startup_view.hpp"
#include "support/shell.hpp"
#include "support/unicode.hpp"
#include "support/units.hpp"

namespace gpulife {
namespace {

std::string doctored_program(const Record& record) {
  return record.series.empty() ? "The program" : record.series[0].condition.program;
}

bool is_unsettled(const RemedyTrial& trial) {
  // A program that fails now and then by itself may have done so with the remedy too.
  if (trial["result"] == remedy_result::fails)
    return trial.baseline != nullptr && failed_samples(*trial.baseline) > 0;
  return contains(Strings{remedy_result::unclear, remedy_result::no_time}, trial["result"]);
}

// What became of a remedy that is not advised.
std::string loss_of_remedy(const RemedyTrial& trial, const Record& record) {
  const auto result = trial["result"];
  const auto times =
      fmt::format("{} against {}, {}", format_duration(trial.after()),
                  format_duration(trial.before()), counted(counted_samples(*trial.series), "pair"));
  if (const auto* failed = first_failure(*trial.series))
    return "a run with it went wrong: " + failure_text(*failed);
  if (result == remedy_result::changes_output) return "the output changed: " + trial["detail"];
  if (result == remedy_result::no_gain) return fmt::format("no gain ({})", times);
  if (result == remedy_result::slower) return fmt::format("slower ({})", times);
  if (result == remedy_result::helps) return fmt::format("it helped at first ({})", times);
  if (result == remedy_result::unclear) return fmt::format("not settled ({})", times);
  if (result == remedy_result::too_small) return "it could save less than 3% of the time";
  if (result != remedy_result::no_time) return trial["detail"];
  return record.interrupted ? "interrupted" : "no time was left. Raise --budget";
}

Paragraph failure_headline(const Record& record, const Sample& failure) {
  const auto program = doctored_program(record);
  if (failure.status == status::interrupted)
    return {"Interrupted before any remedy was tried.", Tone::warning};
  std::string next = "It must work, again and again, before it can be made faster.";
  if (failure.status == status::timeout && !record.settings.contains("until")) {
    next =
        "If it is not meant to end, say with --until when it is ready. If it is only slow, raise "
        "--budget or --timeout.";
  } else if (record.settings.contains("until") && failure.status != status::crash) {
    next = fmt::format("Check that it works, and that it reaches --until {} in the time given.",
                       shell_word(record.settings.at("until")));
  }

  return {fmt::format("No advice, since {} did not run well: {}. {}", program,
                      failure_text(failure), next),
          Tone::bad};
}

Paragraph remedies_headline(const Record& record, const RemedyTrials& trials) {
  if (trials.failure != nullptr) return failure_headline(record, *trials.failure);
  const auto program = doctored_program(record);
  const auto open = static_cast<std::size_t>(std::ranges::count_if(trials.others, is_unsettled));
  if (!trials.winners.empty()) {
    const bool is_chained =
        trials.winners.size() > 1 &&
        (!trials.together || (*trials.together)["result"] != remedy_result::helps);
    return {fmt::format("{} {} in {} instead of {}: {} times as fast.{}{}", program,
                        record.settings.contains("until") ? "starts" : "starts and ends",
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
  if (record.interrupted) return {"Interrupted before any remedy was proven.", Tone::warning};
  if (open > 0) {
    return {
        fmt::format("No gain is proven for {}, but not every remedy was settled. Raise --budget, "
                    "or use a quieter machine.",
                    program),
        Tone::warning};
  }
  const bool all_tried = std::ranges::none_of(trials.others, [](const RemedyTrial& trial) {
    return trial["result"] == remedy_result::not_applicable;
  });
  return {fmt::format("Nothing to gain for {}: {}.{}", program,
                      std::ranges::any_of(trials.others, &RemedyTrial::baseline)
                          ? "no remedy that was tried can be advised"
                          : "its trace gives no remedy to try",
                      all_tried ? "" : " But see what was not tried."),
          Tone::strong};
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
    add((table.rows.empty() ? "" : "and ") + trial["title"], trial, Tone::plain);
  if (trials.together && (*trials.together)["result"] == remedy_result::helps)
    add("all together", *trials.together, Tone::strong);
  return table;
}

std::string cost_of_remedy(const RemedyTrial& trial, const Record& record) {
  auto text = trial["cost"];
  const auto& samples = trial.series->samples;
  if (!trial["is_cache"].empty() && !samples.empty()) {
    text += fmt::format(" The first run, which fills the cache, took {}.",
                        format_duration(samples[0].total_seconds.value_or(0)));
  }
  if (!trial["may_slow_later_work"].empty() && record.settings.contains("until"))
    text += " It is unproven after the program is ready, and can slow that work.";
  return text;
}

List winner_details(const RemedyTrial& trial, const Record& record) {
  List list{capitalised(trial["title"])};
  list.add({"Evidence: " + trial["evidence"]});
  if (!trial["settings"].empty()) list.add({"Setting: " + trial["settings"] + "."});
  list.add({"Cost: " + cost_of_remedy(trial, record)});
  if (!trial["lasting_fix"].empty()) {
    list.items.push_back(
        {"Lasting fix: " + trial["lasting_fix"], "", split_list(trial["lasting_command"], '\n')});
  }
  return list;
}

// Empty if the winners are all variables.
std::string wrapped_command(const RemedyTrials& trials) {
  std::string words;
  for (const auto& trial : trials.winners)
    words += trial["wrapper"].empty() ? "" : trial["wrapper"] + " ";
  return words.empty() ? "" : words + "./your-job.sh";
}

Strings lines_of_remedy(const RemedyTrial& trial) {
  return trial["script"].empty() ? Strings() : split(trial["script"], '\n');
}

List usage_list(const RemedyTrials& trials, const std::string& saved_file) {
  Strings lines;
  for (const auto& trial : trials.winners) {
    for (auto& line : lines_of_remedy(trial)) lines.push_back(std::move(line));
  }
  const auto preamble = script_preamble(lines);
  lines.insert(lines.begin(), preamble.begin(), preamble.end());
  List list{"To use this"};
  if (!lines.empty() && saved_file.empty())
    list.items.push_back(
        {"Put these lines before the program. --save-env FILE saves them.", "", lines});
  if (!lines.empty() && !saved_file.empty()) {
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
  for (const auto& trial : trials.winners) document.emplace_back(winner_details(trial, record));
  document.emplace_back(usage_list(trials, saved_file));
  append(document, what_is_left(record, trials));
  append(document, findings_view(record));
  List tried{"Tried, and not advised"};
  List skipped{"Not tried"};
  for (const auto& trial : trials.others) {
    (trial.baseline != nullptr ? tried : skipped)
        .add({fmt::format("{}: {}.", capitalised(trial["title"]), loss_of_remedy(trial, record))});
  }
  append(document, {tried, skipped, List{"Notes"}.add(texts_of(record.notes))});
  return document;
}

Rows remedy_rows(const Record& record) {
  Rows rows{{"machine", "remedy", "title", "result", "advised", "before_s", "after_s", "pairs",
             "settings", "wrapper", "cost"}};
  const RemedyTrials trials(record);
  for (const auto* some : {&trials.winners, &trials.others}) {
    for (const auto& trial : *some) {
      const auto pairs = counted_samples(*trial.series);
      rows.cells.push_back({record.node.name, trial["remedy"], trial["title"], trial["result"],
                            some == &trials.winners ? "true" : "false",
                            pairs == 0 ? "" : number_cell(trial.before()),
                            pairs == 0 ? "" : number_cell(trial.after()), std::to_string(pairs),
                            trial["settings"], trial["wrapper"], cost_of_remedy(trial, record)});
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

std::string remedies_script(const Record& record) {
  const RemedyTrials trials(record);
  // A line break in a name must not end its comment.
  const auto comment = [](const std::string& text) { return "# " + printable(text); };
  Strings head{comment("From 'gpulife doctor': " + record_title(record)),
               comment("For: " + fact(record.settings, "command")),
               comment(remedies_headline(record, trials).text),
               "# Read this file into your shell or job script with the command '.'"};
  Strings body;
  for (const auto& trial : trials.winners) {
    body.insert(
        body.end(),
        {"",
         comment(fmt::format("{}: {} instead of {}.", capitalised(trial["title"]),
                             format_duration(trial.after()), format_duration(trial.before()))),
         comment("Cost: " + cost_of_remedy(trial, record))});
    if (!trial["lasting_fix"].empty())
      body.push_back(comment("Lasting fix: " + trial["lasting_fix"]));
    if (!trial["lasting_command"].empty()) body.push_back(comment("  " + trial["lasting_command"]));
    if (!trial["wrapper"].empty())
      body.push_back(
          comment("This file cannot do that. Start the job with: " + wrapped_command(trials)));
    for (auto& line : lines_of_remedy(trial)) body.push_back(std::move(line));
  }
  if (const auto preamble = script_preamble(body); !preamble.empty()) {
    head.insert(
        head.end(),
        {"", "# Makes a directory that only you can use. To put it on another local disk, set",
         "# GPULIFE_CACHE_PARENT."});
    head.insert(head.end(), preamble.begin(), preamble.end());
  }
  head.insert(head.end(), body.begin(), body.end());
  return join(head, "\n") + "\n";
}

}  // namespace gpulife
