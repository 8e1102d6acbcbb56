#pragma once

#include <string>

#include "record/record.hpp"
#include "record/streams/record_stream.hpp"
#include "support/text.hpp"

namespace gpulife {

// What came of reading some input: the records that were sound, and a message for each part that
// was not.
struct Loaded {
  Records records;
  Strings damage;  // What could not be read: each names its place, the cause and the next step.
};

// The records, table or launcher's output in a file's bytes. `name` is the file's, for the damage.
Loaded records_in(std::string bytes, const std::string& name);
Loaded records_in(const RecordStream::Found& found, const std::string& name);

// Whether a file that starts so is many records, a line each, which need not be in memory together.
bool starts_record_stream(std::string_view bytes);

}  // namespace gpulife
