#pragma once

#include <string>
#include <string_view>

#include "record/record.hpp"

namespace gpulife {

// One line, with its line end.
std::string to_json(const Record& record);
std::string to_json(WatchInterval interval);

inline constexpr const char* interval_format = "gpulife-interval/1";

// Whether an error names its line. A piece that was cut from a longer text has no lines of its own.
enum class LineNumbers { given, omitted };

// Reads one record, several in a row, or an array of them; a watch's intervals join their record.
// Throws InputError with the cause.
Records records_from_json(std::string_view text, LineNumbers lines = LineNumbers::given);

}  // namespace gpulife
