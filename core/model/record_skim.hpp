#pragma once

#include <optional>
#include <string_view>

#include "model/record.hpp"

namespace gpulife {

// Reads one record without its samples' CPU, per-device and per-process times, several times as
// fast as records_from_json. Gives nothing for any text that is not plainly right: that reader then
// has the last word, and the error message.
std::optional<Record> skim_record(std::string_view text);

}  // namespace gpulife
