#pragma once

#include <string>

#include "record/series.hpp"

// The classic format, and a table pasted from a report, have no columns for the API or the
// condition. A label says those, as in "CUDA, 2 GPUs, cold cache". docs/formats.md lists the terms
// that count in a label. They are written and read here, so that the two cannot drift apart.
namespace gpulife {

// The machine's name, and in brackets what it takes to tell this row from any other.
std::string labelled_name(const std::string& machine, const Series& series, bool one_of_several);

// Both add to a row's texts, under the names of gpulife's CSV, and replace none but the machine.
// Brackets that do not begin with a term are a person's own, and stay in the name.
void take_label_from_name(Facts& texts);
// For the line above a table, or its column Platform. All but the terms and the driver is ignored.
void take_label_from_heading(const std::string& heading, Facts& texts);

// A narrow table has no column Machine. Its title, which opens with these words, names the machine.
inline constexpr const char* table_title_opening = "GPU context lifecycle: ";

// The name between those words and the date; empty if the text is no such title.
std::string machine_in_title(const std::string& title);

}  // namespace gpulife
