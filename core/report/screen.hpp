#pragma once

#include <functional>

#include "report/document.hpp"

// Every default report is fitted to one screen here. The terminal's real size does not count, so
// that a report says the same everywhere.
namespace gpulife {

inline constexpr int lines_of_screen = 40;

// Whether the narrowest terminal shows it without scrolling, beside so many other lines.
bool fits_one_screen(const Document& document, int other_lines = 0);

// The document with the most room that fits, or else that with the least. The view decides what its
// room counts, such as the rows of a table.
Document fit_to_screen(std::size_t most_room, std::size_t least_room,
                       const std::function<Document(std::size_t room)>& with_room,
                       int other_lines = 0);

// What a short report says of the parts that it leaves out: "--steps adds the trials."
std::string steps_hint(const std::string& left_out);

}  // namespace gpulife
