#pragma once

#include "record/record.hpp"
#include "report/document.hpp"
#include "stats/statistics.hpp"

// What a trace's report says of several processes together.
namespace gpulife {

// One process, or several that run the same program on the same driver, and have not failed.
struct LikeProcesses {
  std::vector<const Series*> members;

  const Series& first() const { return *members.front(); }
  // "python3 train.py (4 processes)", or the name of the only one.
  std::string label() const { return label(members.size()); }
  std::string label(std::size_t count) const;
  // Shortest first. Like processes share a row, which has their median.
  Values seconds_of_each(Column column) const;
  std::optional<double> median_seconds(Column column) const;
};

// In the record's order. With `apart`, and in a record of release 0.1.0, each stands alone.
std::vector<LikeProcesses> like_processes(const Record& record, bool apart);

// "390 to 410 ms", or one time if both read the same.
std::string time_range(double least_seconds, double most_seconds);

// Which driver calls the processes made at the same time, and whether that shows a queue.
Paragraph overlap_paragraph(const Sample& run);

// Only the longest such call that does show a queue; empty if none does.
std::string queue_sentence(const Sample& run);

LaneChart lane_chart(const Sample& run);

}  // namespace gpulife
