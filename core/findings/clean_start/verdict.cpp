#include "findings/clean_start/verdict.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "compare/comparison.hpp"
#include "findings/clean_start/clean_tuning.hpp"
#include "findings/node_tuning.hpp"
#include "record/text/failure_text.hpp"
#include "support/units.hpp"

namespace gpulife {
namespace {

double median_total(const std::vector<Sample>& samples) {
  return median_of(Series{.samples = samples}, Column::total).value_or(0);
}

bool slows_start(const CallerSetting& setting, const Cure& cure) {
  const Series with{.samples = setting.with};
  const Series without{.samples = cure.without};
  auto criteria = paired_criteria();
  criteria.looks = static_cast<int>(clean_tuning::looks.size());
  const WhatIf trial{&without, &with, judge_pairs(with, without, criteria, cure.settings.size())};
  return trial.helps() && clean_tuning::slowed_by_setting.is_exceeded(median_total(cure.without),
                                                                      median_total(setting.with));
}

std::string setting_text(const CallerSetting& setting) {
  const auto& [kind, variable, value, path, limit, rest, empties_list, with] = setting;
  if (kind == setting_kind::entry)
    return (path.empty() ? "the empty entry" : path) + " in " + variable;
  if (kind == setting_kind::short_path) return "the lack of /usr/bin in PATH";
  if (kind == setting_kind::cache)
    return path.empty() ? "the usual compile cache" : "the compile cache in " + path;
  if (kind == setting_kind::home) return path.empty() ? "the unset HOME" : "HOME=" + path;
  if (kind == setting_kind::limit) return fmt::format("ulimit -{} {}", limit, value);
  if (kind == setting_kind::driver) return "the driver of " + path;
  return value.empty() ? "the variable " + variable : variable + "=" + value;
}

std::string settings_text(const CallerSettings& settings) {
  Strings texts;
  for (const auto& setting : settings) texts.push_back(setting_text(setting));
  return spoken_list(texts);
}

std::string start_title(const CleanStart& search) {
  const auto api = backend_title(search.backend);
  return search.platform.empty() || api_named(search.backend).single_platform
             ? api
             : fmt::format("{} ({})", api, search.platform);
}

std::string harm_text(const CleanStart& search) {
  const auto api = backend_title(search.backend);
  const std::string ending = search.cures[0].settings.size() > 1 ? "" : "s";
  if (search.is_about_speed()) return fmt::format("slow{} every start", ending);
  if (search.symptom == status::absent)
    return fmt::format("keep{} {} from finding a GPU", ending, api);
  return fmt::format("make{} {} {}", ending, search.first_build ? "a first build" : api,
                     search.symptom == status::timeout        ? "hang"
                     : search.symptom == status::crash        ? "crash"
                     : search.symptom == status::wrong_result ? "compute a wrong result"
                                                              : "fail");
}

void add_proof(const CleanStart& search, const Cure& cure, Strings& lines) {
  const auto rounds = cure.without.size();
  for (const auto& setting : cure.settings) {
    lines.push_back(
        search.is_about_speed()
            ? fmt::format("{} takes {} with {}, and {} without ({}).", start_title(search),
                          format_duration(median_total(setting.with)), setting_text(setting),
                          format_duration(median_total(cure.without)), counted(rounds, "pair"))
            : fmt::format("{} failed {} of {} times with {}, and never without.",
                          start_title(search), rounds, rounds, setting_text(setting)));
  }
  if (cure.platforms.empty() && !cure.only_cpu) return;
  lines.push_back(fmt::format("Without {}, programs get {}{}{}.", settings_text(cure.settings),
                              cure.only_cpu ? "only a CPU device" : "another driver",
                              said_if_known(": {}", spoken_list(cure.platforms)),
                              said_if_known(", from {}", spoken_list(cure.libraries))));
}

std::string ruled_out_text(const CleanStart& search) {
  const auto title = start_title(search);
  if (search.is_about_speed()) return title + " is no faster in clean surroundings.";
  auto kept = search.kept;
  for (const auto& setting : search.needed) kept.push_back(setting_text(setting));
  return fmt::format(
      "{} {} in clean surroundings too. That rules out your settings, except hard limits{}.", title,
      search.symptom == status::absent    ? "finds no GPU"
      : search.symptom == status::timeout ? "hangs"
                                          : "fails",
      said_if_known(" and the settings that had to be kept: {}", join(kept, ", ")));
}

}  // namespace

bool holds(const Cure& cure, bool for_speed) {
  const auto is_guilty = [&](const CallerSetting& setting) {
    return setting.with.size() == cure.without.size() &&
           (for_speed ? slows_start(setting, cure)
                      : std::ranges::none_of(setting.with, &Sample::ok));
  };
  return cure.without.size() >= clean_tuning::fewest_rounds && !cure.settings.empty() &&
         std::ranges::all_of(cure.without, &Sample::ok) &&
         std::ranges::all_of(cure.settings, is_guilty);
}

bool is_proven(const CleanStart& search) {
  return !search.cures.empty() && std::ranges::all_of(search.cures, [&](const Cure& cure) {
    return holds(cure, search.is_about_speed());
  });
}

const CleanStart* clean_start_for(const Record& record, const std::string& backend) {
  const CleanStart* found = nullptr;
  for (const auto& search : record.clean_starts) {
    if (search.backend == backend && !search.is_about_speed() &&
        (found == nullptr || is_proven(*found)))
      found = &search;
  }
  return found;
}

std::string cause_text(const CleanStart& search) {
  Strings texts;
  for (const auto& cure : search.cures) texts.push_back(settings_text(cure.settings));
  return join(texts, " together with ");
}

FindingDraft proven_cause(const CleanStart& search) {
  FindingDraft found{.severity = severity::critical,
                     .confirmed = true,
                     .summary = cause_text(search) + " " + harm_text(search) + ".",
                     .fix = fix_of(search)};
  if (found.summary.starts_with("the ")) found.summary[0] = 'T';
  for (const auto& cure : search.cures) add_proof(search, cure, found.evidence);
  if (!search.is_about_speed()) return found;
  const double lost = seconds_lost_to(search);
  const double quick = median_total(search.cures[0].without);
  found.seconds_lost = lost;
  found.severity = node_tuning::costly_setting.is_exceeded(quick, quick + lost) ? severity::warning
                                                                                : severity::info;
  return found;
}

std::string result_text(const CleanStart& search) {
  const auto title = start_title(search);
  const auto* better = search.is_about_speed() ? "is faster" : "works";
  if (is_proven(search)) {
    return fmt::format("{} {} in clean surroundings. Of {}, the cause is {} ({}).", title, better,
                       counted(static_cast<std::size_t>(search.settings), "setting"),
                       cause_text(search),
                       counted(static_cast<std::size_t>(search.starts), "start"));
  }
  if (search.result == clean_result::same) return ruled_out_text(search);
  if (search.result == clean_result::differs) {
    return fmt::format(
        "{} {} in clean surroundings, so suspect your variables, library path, cache or limits. "
        "The time ran out before the cause was found.",
        title, better);
  }
  if (search.result == clean_result::unsteady) {
    return title +
           " gave changing results in and out of clean surroundings, so no setting can be named as "
           "the cause.";
  }
  return title + " could not be compared with a start in clean surroundings.";
}

double seconds_lost_to(const CleanStart& search) {
  const auto& cure = search.cures.at(0);
  double lost = 0;
  for (const auto& setting : cure.settings)
    lost += median_total(setting.with) - median_total(cure.without);
  return lost;
}

double seconds_lost_to(const CleanStart& search, Step step) {
  const auto& cure = search.cures.at(0);
  double lost = 0;
  for (const auto& setting : cure.settings)
    lost += median_sum({.samples = setting.with}, {step}) -
            median_sum({.samples = cure.without}, {step});
  return lost;
}

}  // namespace gpulife
