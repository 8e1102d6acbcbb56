#pragma once

#include "record/record.hpp"

// A crash or a hang, which leads every report on a traced program.
namespace gpulife {

// How a process failed, or the call that it never left. Empty if it ended well.
std::string bad_ending_of(const Series& process);

// The same, as a sentence with the process's name.
std::string bad_ending_sentence(const Record& record, const Series& process);

// Whether it ended with a bad exit status, and no process of the record can have launched a kernel.
bool exited_before_first_kernel(const Record& record, const Series& process);

// A run that the user has stopped counts too, since it may have hung.
bool has_crashed_or_hung(const Record& record);

// The finding that can explain a crash or a hang; null if there is none.
const Finding* possible_cause_of_failure(const Record& record);

// Sentences on how the traced processes failed, from the one at `first` on, and on the possible
// cause. Empty if no process failed.
std::string bad_endings_text(const Record& record, std::size_t first = 0);

}  // namespace gpulife
