#include "features/faster/remedies_view.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>

#include "features/faster/remedies_export.hpp"
#include "features/faster/remedies_text.hpp"
#include "features/faster/remedy_script.hpp"
#include "features/faster/remedy_trials.hpp"
#include "features/run/public.hpp"
#include "features/trace/public.hpp"
#include "findings/evidence.hpp"
#include "record/json/record_json.hpp"
#include "report/findings_view.hpp"
#include "report/screen.hpp"
#include "support/shell.hpp"
#include "support/units.hpp"

namespace gpulife {
namespace {

std::string run_bound_text(const RemedyTrial& trial) {
  if (trial.shows_in_run || !trial.run_slower_by_at_most) return {};
  const auto bound = *trial.run_slower_by_at_most;
  return bound <= 0 ? "no slower" : fmt::format("{} slower", format_duration(bound));
}

// A number shows where a remedy begins, also if a title takes two lines.
std::string numbered_title(const RemedyTrials& trials, const RemedyTrial& trial) {
  if (trials.winners.size() == 1) return trial.title;
  return fmt::format("{}. {}", &trial - trials.winners.data() + 1, trial.title);
}

// Each batch has a row for each part, and one for the whole run.
Document gains_by_part(const RemedyTrials& trials, bool whole) {
  auto table = table_of("", {"Remedy", "Measured on"}, {"Before", "After", "Saves", "Pairs"});
  Strings bounds;
  for (auto trial = trials.winners.begin(); trial != trials.winners.end(); ++trial) {
    const auto add = [&](const std::string& title, const std::string& measure, double before,
                         double after, std::optional<double> saves) {
      const auto tone = saves ? Tone::plain : Tone::faint;
      table.rows.push_back({.cells = {{title},
                                      {measure, "", tone},
                                      {format_duration(before), "", tone},
                                      {format_duration(after), "", tone},
                                      {saves ? format_duration(std::max(0.0, *saves)) : "-"},
                                      {std::to_string(counted_samples(*trial->series))}}});
    };
    const auto title = numbered_title(trials, *trial);
    if (trial->part_saves) {
      add(title, trial->part, trial->part_before().value_or(0), trial->part_after().value_or(0),
          trial->part_saves);
    }
    if (trial + 1 != trials.winners.end() && trial[1].batch == trial->batch) continue;
    add(trial->part_saves ? "" : title, "the whole run", trial->before(), trial->after(),
        trial->shows_in_run ? std::optional(trial->before() - trial->after()) : std::nullopt);
    if (!run_bound_text(*trial).empty())
      bounds.push_back(fmt::format("{} with {}", run_bound_text(*trial), trial->title));
  }
  std::string text = whole ? "All times are medians of traced runs." : "";
  if (trials.winners.size() > 1) text += " A remedy's gain is what it adds to those above it.";
  if (!bounds.empty()) {
    text += fmt::format(
        " A dash means that the whole run varies too much to show the gain, so the answer counts "
        "the gain of the part. No other part was seen to get slower by as much. At worst (95% "
        "confidence), the whole run is {}.",
        join(bounds, "; "));
  }
  return {table, Paragraph{trim(text)}};
}

// For a record of 0.1.0, whose remedies were judged on the whole run.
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
  for (const auto& trial : trials.winners) add(numbered_title(trials, trial), trial, Tone::plain);
  if (trials.together && trials.together->result == remedy_result::helps)
    add("all together", *trials.together, Tone::strong);
  return table;
}

List winner_details(const RemedyTrial& trial, bool with_evidence, bool with_setting) {
  List list{capitalised(trial.title)};
  if (with_evidence) list.add({"Evidence: " + trial.evidence});
  if (with_setting && !trial.settings.empty()) list.add({"Setting: " + trial.settings + "."});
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
List conditional_list(const RemedyTrials& trials, const std::string& saved_file, bool whole) {
  List list{saved_file.empty() ? "Not safe for every job, and so not counted"
                               : "Not safe for every job, and so saved as comments"};
  for (const auto& trial : trials.conditional) {
    const auto setting = trial.wrapper.empty() ? trial.settings : trial.wrapper;
    const auto gain = whole ? gain_of_remedy(trial) : "it saves " + format_duration(trial.saves());
    list.add({fmt::format("{} ({}): {}. Turn it on only if {}. {}", capitalised(trial.title),
                          setting, gain, trial.only_if, cost_of_remedy(trial))});
  }
  return list;
}

Strings lines_of_winners(const RemedyTrials& trials) {
  Strings lines;
  for (const auto& trial : trials.winners)
    lines.insert(lines.end(), trial.script.begin(), trial.script.end());
  return lines;
}

List usage_list(const std::string& title, const RemedyTrials& trials,
                const std::string& saved_file) {
  auto lines = lines_of_winners(trials);
  const auto preamble = script_preamble(lines);
  lines.insert(lines.begin(), preamble.begin(), preamble.end());
  List list{title};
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

// Each level leaves out more than the one before it.
enum class RemedyDetail { all, without_reasons, without_table, without_evidence, least };

Document what_is_left(const Record& record, const RemedyTrials& trials, RemedyDetail detail) {
  constexpr std::size_t few_kinds = 3;
  if (detail == RemedyDetail::least) return {};
  const auto* run = run_as_left(record, trials);
  if (run == nullptr) {
    return {Paragraph{
        "What is left was not traced. To see it, run 'gpulife trace' with these settings."}};
  }
  if (detail >= RemedyDetail::without_table)
    return {Paragraph{"Most of the time that is left goes to " +
                      largest_kinds(run->start.account()) + "."}};
  return {kinds_table(*run, detail == RemedyDetail::all ? SIZE_MAX : few_kinds)};
}

Document other_remedies(const Record& record, const RemedyTrials& trials) {
  List tried{"Tried, and not advised"};
  List skipped{"Not tried"};
  for (const auto& trial : trials.others) {
    (trial.baseline != nullptr ? tried : skipped)
        .add({fmt::format("{}: {}.", capitalised(trial.title), loss_of_remedy(trial, record))});
  }
  return {tried, skipped};
}

Paragraph other_remedies_in_short(const RemedyTrials& trials) {
  Strings tried;
  Strings skipped;
  for (const auto& trial : trials.others)
    (trial.baseline != nullptr ? tried : skipped).push_back(trial.title);
  std::string text;
  if (!tried.empty()) text += fmt::format("Tried, and not advised: {}. ", join(tried, "; "));
  if (!skipped.empty()) text += fmt::format("Not tried: {}. ", join(skipped, "; "));
  return {text + steps_hint(text.empty() ? "the details" : "the reasons"), Tone::faint};
}

Document failure_view(const Record& record, const RemedyTrials& trials, bool whole) {
  constexpr std::size_t few_parts = 3;
  Document document{remedies_headline(record, trials)};
  if (const auto& output = trials.failure->output)
    document.emplace_back(List{.items = {{"Its last lines were:", output->text}}});
  if (first_failure(record.series[0]) == nullptr) return document;
  auto traced = without_trials(record);
  if (const auto* cause = possible_cause_of_failure(record)) traced.findings = {*cause};
  append(document,
         whole ? findings_view(traced) : findings_in_short(traced, {.whole = 1, .with_fix = 1}));
  append(document,
         whole ? startup_view(traced, false) : Document{largest_parts_table(traced, few_parts)});
  return document;
}

// The lines that check a cache's directory would fill the screen, so they follow the report.
bool has_long_script(const RemedyTrials& trials, const std::string& saved_file) {
  return saved_file.empty() && !script_preamble(lines_of_winners(trials)).empty();
}

Document advice_view(const Record& record, const RemedyTrials& trials,
                     const std::string& saved_file, RemedyDetail detail) {
  const bool whole = detail == RemedyDetail::all;
  const std::string title = "To get this gain";
  Document document{remedies_headline(record, trials),
                    has_long_script(trials, saved_file)
                        ? List{title}.add({"Run the doctor with --save-env FILE, or copy the lines "
                                           "under \"The settings\" below."})
                        : usage_list(title, trials, saved_file)};
  const bool has_parts = !trials.winners.empty() && trials.winners[0].batch > 0;
  append(document, has_parts ? gains_by_part(trials, whole) : Document{winners_table(trials)});
  for (const auto& trial : trials.winners)
    document.emplace_back(winner_details(trial, detail < RemedyDetail::without_evidence, whole));
  document.emplace_back(conditional_list(trials, saved_file, whole));
  append(document, whole ? findings_view(record)
                         : findings_in_short(
                               record, {.with_fix = detail == RemedyDetail::least ? 0 : SIZE_MAX}));
  append(document, what_is_left(record, trials, detail));
  if (whole) append(document, other_remedies(record, trials));
  document.emplace_back(List{"Notes"}.add(texts_of(record.notes)));
  if (!whole) document.emplace_back(other_remedies_in_short(trials));
  return document;
}

Document remedies_view(const Record& record, const std::string& saved_file, const Layout& layout) {
  const RemedyTrials trials(record);
  const bool whole = layout.in_full();
  if (trials.failure != nullptr) return failure_view(record, trials, whole);
  constexpr auto most_room = static_cast<std::size_t>(RemedyDetail::least);
  auto document = fit_to_screen(most_room, whole ? most_room : 0, [&](std::size_t room) {
    return advice_view(record, trials, saved_file, static_cast<RemedyDetail>(most_room - room));
  });
  if (has_long_script(trials, saved_file))
    document.emplace_back(usage_list("The settings", trials, saved_file));
  return document;
}

}  // namespace

Report remedies_report(const Record& record, const std::string& saved_file, const Layout& layout) {
  return {.document = [&, layout, saved_file] { return remedies_view(record, saved_file, layout); },
          .rows = [&] { return remedy_rows(record); },
          .json = [&] { return to_json(record); },
          .answer = [&] { return Document{remedies_headline(record, RemedyTrials(record))}; }};
}

}  // namespace gpulife
