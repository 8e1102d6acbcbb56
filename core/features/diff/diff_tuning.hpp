#pragma once

#include <cstddef>

// The tuned numbers of what `diff` tells. Those of its verdict are in compare_tuning.hpp.
namespace gpulife::diff_tuning {

// So many lines of the screen are left for the notes on standard error.
inline constexpr int lines_for_notes = 4;
// The figures and the verdict leave this much of 80 columns for the names of a series and a time.
inline constexpr std::size_t letters_of_row_names = 32;
// A short report's table has this many rows, or fewer until the report fits.
inline constexpr std::size_t most_short_rows = 12;
inline constexpr std::size_t least_short_rows = 2;
// The series of the answer gets rows for this many changes before another series gets any.
inline constexpr std::size_t changes_of_leading_series = 3;
// A note names this many of the series that only one side has, and counts the rest.
inline constexpr std::size_t most_named_series = 3;
// The list of what grew in a step names its main causes, and stays a few lines long.
inline constexpr double least_share_of_growth = 0.1;
inline constexpr std::size_t most_sinks_of_step = 4;
// One entry of a profile is named for a sum of like ones if it is nearly all of that sum.
inline constexpr double share_to_stand_alone = 0.9;
// An all-clear claims no tighter bound on Total, since the text has only whole percents.
inline constexpr double least_told_bound = 0.01;
// The count that the advice asks for where a side has one sample.
inline constexpr int samples_that_show_noise = 7;
// Nobody would take more than these, so the advice is then a quieter machine.
inline constexpr double most_runs_to_ask_for = 50;
inline constexpr double most_samples_to_ask_for = 1000;
// An interval whose ends are a larger factor apart tells the reader nothing.
inline constexpr double widest_useful_interval = 10;
// Profiles are sampled, so causes that explain this much of a growth count as all of it.
inline constexpr double share_that_needs_no_remark = 0.7;
// With the surveys and the profiles, a comparison of drivers then ends within two minutes.
inline constexpr double usual_drivers_budget = 105;
// Nobody takes a shorter silence for a hang, so a quick `ab` adds no line to a log.
inline constexpr double longest_silent_seconds = 10;
// A prefix with a compiler has some 20,000 files. Ten times that is no driver's directory.
inline constexpr std::size_t most_files_searched = 200'000;

}  // namespace gpulife::diff_tuning
