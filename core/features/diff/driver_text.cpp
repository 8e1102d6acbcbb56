#include "features/diff/driver_text.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "features/diff/cause_text.hpp"
#include "features/diff/comparison_text.hpp"
#include "features/diff/driver_sides.hpp"
#include "features/diff/first_build_text.hpp"
#include "findings/vendor.hpp"
#include "record/facts/driver_version.hpp"
#include "record/text/failure_text.hpp"
#include "record/text/series_text.hpp"
#include "support/units.hpp"

namespace gpulife {
namespace {

template <class Test>
Strings names_where(const DriverComparison& drivers, const Test& test) {
  Strings names;
  for (const auto& driver : drivers.drivers()) {
    if (test(driver)) names.push_back(driver.name);
  }
  return names;
}

// "5.0 is slower." or "5.0 and 6.0 are slower."; empty for no names.
std::string sentence_on(const Strings& names, const char* of_one, const char* of_several) {
  if (names.empty()) return {};
  return fmt::format("{} {}.", spoken_list(names), names.size() == 1 ? of_one : of_several);
}

bool has_new_failure(const ComparedDriver& driver) {
  return driver.comparison &&
         std::ranges::count(driver.comparison->series, FailureChange::now_fails,
                            &SeriesComparison::failure_change) > 0;
}

bool is_slower_driver(const ComparedDriver& driver) {
  return driver.is(Answer::regression) && !has_new_failure(driver);
}

bool is_unsettled_driver(const ComparedDriver& driver) {
  return driver.comparison && !driver.is(Answer::regression) && !driver.comparison->is_settled();
}

// "a first build takes 1.17 s instead of 537 ms"
std::string instead_text(const Change& change, const Comparison& comparison) {
  const auto& judgement = change.judgement;
  const bool is_cold = is_first_build(judgement.measure);
  return fmt::format("{} takes {} instead of {}{}",
                     is_cold ? "a first build" : title_of(judgement.measure),
                     format_duration(judgement.new_seconds), format_duration(judgement.old_seconds),
                     comparison.series.size() > 1 ? " on " + device_count_text(*change.kind) : "");
}

std::string slowdown_text(const Comparison& comparison) {
  const auto change = largest_change(comparison.series, Verdict::slower);
  return change ? instead_text(*change, comparison) : "see below";
}

std::string larger_doubt_text(const ComparedDriver& driver) {
  if (!is_slower_driver(driver)) return {};
  const auto& comparison = *driver.comparison;
  std::optional<Change> largest;
  for (const auto& series : comparison.series) {
    for (const auto& each : series.judgements) {
      if (is_larger_doubt(each, comparison) &&
          (!largest || each.delta() > largest->judgement.delta()))
        largest = series.change(each);
    }
  }
  if (!largest) return {};
  return fmt::format("Larger, but not proven: with {}, {}.", driver.name,
                     instead_text(*largest, comparison));
}

double seconds_slower(const ComparedDriver& driver) {
  if (!is_slower_driver(driver)) return -1;
  const auto change = largest_change(driver.comparison->series, Verdict::slower);
  return change ? change->judgement.delta() : 0;
}

// It is known to be the first only if all before it were shown not to be slower.
Headline slower_headline(const DriverComparison& drivers, const ComparedDriver& first) {
  const auto& baseline = drivers.baseline()->name;
  const bool is_known_first =
      drivers.compared().size() > 1 &&
      std::none_of(drivers.baseline(), &first, [](const auto& each) {
        return each.obstacle != nullptr || has_new_failure(each) || is_unsettled_driver(each);
      });
  const auto how = slowdown_text(*first.comparison);
  const auto& slowest = *std::ranges::max_element(drivers.drivers(), {}, seconds_slower);
  const auto others = names_where(drivers, [&](const ComparedDriver& each) {
    return &each != &first && &each != &slowest && is_slower_driver(each);
  });
  Headline headline{.answer = fmt::format("{} is slower than {}: {}.", first.name, baseline, how)};
  if (is_known_first) {
    headline.answer = fmt::format("{} is the first version that is slower: {}.", first.name, how);
    headline.caveats.push_back(fmt::format("Each version is compared with {}.", baseline));
  }
  headline.caveats.push_back(sentence_on(others, "is slower too", "are slower too"));
  if (&slowest != &first) {
    headline.caveats.push_back(fmt::format("{} has the largest slowdown: {}.", slowest.name,
                                           slowdown_text(*slowest.comparison)));
  }
  return headline;
}

Headline headline_of_several(const DriverComparison& drivers) {
  const auto& all = drivers.drivers();
  const auto& baseline = drivers.baseline()->name;
  const auto slower = std::ranges::find_if(all, is_slower_driver);
  const auto open = names_where(drivers, is_unsettled_driver);
  Headline headline;
  if (slower != all.end()) {
    headline = slower_headline(drivers, *slower);
  } else if (names_where(drivers, has_new_failure).size() == drivers.compared().size()) {
    headline.answer = fmt::format("Only {} works.", baseline);
  } else if (open.empty()) {
    headline.answer = fmt::format("No version{} is slower than {}.",
                                  drivers.is_whole() ? "" : " that works", baseline);
  } else {
    headline.answer =
        fmt::format("Inconclusive: no version was shown to be slower than {}.", baseline);
  }
  for (const auto& driver : all) {
    if (!has_new_failure(driver)) continue;
    const auto failed = std::ranges::find(driver.comparison->series, FailureChange::now_fails,
                                          &SeriesComparison::failure_change);
    headline.failures.push_back(
        fmt::format("{} fails: {}.", driver.name, new_failure_text(*failed)));
  }
  headline.caveats.push_back(sentence_on(open, "may be slower", "may be slower"));
  if (slower == all.end()) return headline;
  if (const auto change = largest_change(slower->comparison->series, Verdict::slower))
    headline.caveats.insert(headline.caveats.begin(),
                            likely_cause_text(*slower->comparison, *change));
  return headline;
}

Headline headline_of_two(const DriverComparison& drivers, const ComparedDriver& other) {
  auto headline = comparison_answer(*other.comparison);
  if (is_slower_driver(other)) {
    headline.answer = slower_headline(drivers, other).answer;
  } else if (!has_new_failure(other)) {
    headline.caveats.insert(
        headline.caveats.begin(),
        fmt::format("This compares {} with {}.", other.name, drivers.baseline()->name));
  }
  return headline;
}

// All sides ran on one kernel module, so one sentence covers them.
std::string untested_module_text(const DriverComparison& drivers) {
  const auto before = driver_of(drivers.record(), *drivers.baseline()->rows[0]);
  auto after = before;
  Strings libraries;
  for (const auto* driver : drivers.compared()) {
    const auto own = driver_of(drivers.record(), *driver->rows[0]);
    if (!is_other_driver(before, own) || own.kind != before.kind) continue;
    add_once(libraries, own.library);
    after.library = spoken_list(libraries);
  }
  return untested_half_text(before, after);
}

}  // namespace

std::string obstacle_text(const ComparedDriver& driver) {
  const auto& sample = *driver.obstacle;
  if (fails_without_compiler(*driver.rows[0])) {
    return fmt::format("{}. Its files lack {}. Unpack the whole package.", failure_text(sample),
                       driver.rows[0]->facts.at(driver_lacks));
  }
  const auto& errors = api_of(driver.rows[0]->backend).errors;
  const auto known = errors.find(sample.failure ? sample.failure->code.value_or(0) : 0);
  return failure_text(sample) + "." + (known == errors.end() ? "" : " " + known->second.meaning);
}

bool is_larger_doubt(const Judgement& judgement, const Comparison& comparison) {
  const auto proven = largest_change(comparison.series, Verdict::slower);
  return proven && judgement.verdict == Verdict::inconclusive && !is_sum(judgement.measure) &&
         judgement.delta() > proven->judgement.delta();
}

std::string driver_verdict(const ComparedDriver& driver) {
  if (!driver.comparison) return {};
  if (has_new_failure(driver)) return "fails";
  if (is_slower_driver(driver)) return "slower";
  if (is_unsettled_driver(driver)) return "inconclusive";
  if (driver.is(Answer::same)) return "same";
  return largest_change(driver.comparison->series, Verdict::faster) ? "faster" : "works";
}

Paragraph drivers_headline(const DriverComparison& drivers) {
  const auto compared = drivers.compared();
  Headline headline{.answer = "Nothing was compared."};
  if (compared.size() == 1) headline = headline_of_two(drivers, *compared[0]);
  if (compared.size() > 1) headline = headline_of_several(drivers);
  for (const auto* driver : compared) headline.caveats.push_back(larger_doubt_text(*driver));
  headline.is_bad = drivers.answer() == Answer::regression;
  headline.caveats.push_back(sentence_on(
      names_where(drivers, [](const ComparedDriver& each) { return each.cannot_run(); }),
      "cannot run here", "cannot run here"));
  if (compared.empty()) return headline.paragraph();
  for (const auto* driver : compared) {
    add_once(headline.caveats, unseen_calls_text(*driver->comparison));
    add_once(headline.caveats, first_build_caveat(*driver->comparison));
  }
  headline.caveats.push_back(untested_module_text(drivers));
  return headline.paragraph();
}

}  // namespace gpulife
