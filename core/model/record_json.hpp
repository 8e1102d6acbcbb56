#pragma once

#include <string>
#include <string_view>

#include "model/record.hpp"

namespace gpulife {

// One line, with its line end.
std::string to_json(const Record& record);

// Reads one record, several in a row, or an array of them. Throws InputError with the cause.
Records records_from_json(std::string_view text);

}  // namespace gpulife
