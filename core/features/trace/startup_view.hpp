#pragma once

#include "features/trace/job_view.hpp"
#include "record/record.hpp"
#include "report/document.hpp"

namespace gpulife {

// The run whose account is shown: the one with the median time to ready, so that the parts add up.
// Null if the process has no account, as in a record from an earlier release.
const Sample* typical_start(const Series& process);

// The first process that has an account, which the report's answer is about. Both may be null.
struct LeadingStart {
  const Series* process = nullptr;
  const Sample* run = nullptr;
};
LeadingStart leading_start(const Record& record);

// They are listed with their times, until they make up nine tenths.
std::string largest_kinds(const std::vector<StartupPart>& parts);
// " Most of that went to ...", with those.
std::string where_it_went(const std::vector<StartupPart>& parts);

Table largest_parts_table(const Record& record, std::size_t most_rows);

// Who started the driver in these processes. With room, also a queue and what followed the start.
Paragraph start_remarks(const Record& record, const std::vector<LikeProcesses>& groups,
                        bool has_room);

// A run's time by kind, with the largest part of each.
Table kinds_table(const Sample& run, std::size_t most_rows);

// For each process where the time went, what followed, and who started the driver. Unless `whole`
// is set, only the largest parts are listed, and a job's path speaks for its workers.
Document startup_view(const Record& record, bool whole);

}  // namespace gpulife
