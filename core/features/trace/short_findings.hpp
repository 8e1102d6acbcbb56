#pragma once

#include "record/record.hpp"
#include "report/document.hpp"

namespace gpulife {

// How much of the findings a short report shows, worst first.
struct FindingsRoom {
  std::size_t whole = 0;     // So many problems keep their evidence. The others are one item each.
  std::size_t with_fix = 0;  // Those beyond are only named.
  std::size_t evidence = 3;  // It has a line for each process, and the first ones tell enough.
};

Document findings_in_short(const Record& record, const FindingsRoom& room);

}  // namespace gpulife
