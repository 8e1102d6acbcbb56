#pragma once

#include <string>

#include "record/record.hpp"

namespace gpulife {

// Reads the classic table or gpulife's CSV, however it was kept. A row becomes a series with one
// sample. Throws InputError with the line and the cause.
Records records_from_table(const std::string& text);

}  // namespace gpulife
