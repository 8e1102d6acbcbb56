#pragma once

#include <fmt/core.h>
#include <fuzzer/FuzzedDataProvider.h>

#include <cstdlib>

#include "record/json/record_json.hpp"
#include "record/streams/record_text.hpp"

namespace gpulife {

// Ends the run, so that libFuzzer saves the input.
inline void require(bool holds, std::string_view property, std::string_view text = {}) {
  if (holds) return;
  fmt::print(stderr, "This does not hold: {}\n{}\n", property, text);
  std::abort();
}

// Any bytes give records or a message, and each record can be saved and read again.
inline Loaded read_and_check(const std::string& bytes) {
  auto loaded = records_in(bytes, "input");
  require(!loaded.records.empty() || !loaded.damage.empty(), "no input passes in silence");
  for (const auto& record : loaded.records) {
    const auto text = to_json(record);
    require(records_from_json(text) == Records{record}, "a record is read as it was saved", text);
  }
  return loaded;
}

}  // namespace gpulife
