#pragma once

#include "record/record.hpp"
#include "report/document.hpp"

namespace gpulife {

// Whether a terminal of 80 columns shows it without scrolling. The terminal's real width does not
// count, so that a report says the same everywhere.
bool fits_one_screen(const Document& document, int lines_before = 0);

// How much of the findings a short report shows, worst first.
struct FindingsRoom {
  std::size_t whole = 0;     // So many problems keep their evidence. The others are one item each.
  std::size_t with_fix = 0;  // Those beyond are only named.
  std::size_t evidence = 3;  // It has a line for each process, and the first ones tell enough.
};

Document findings_in_short(const Record& record, const FindingsRoom& room);

}  // namespace gpulife
