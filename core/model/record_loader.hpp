#pragma once

#include <functional>

#include "model/record_text.hpp"

// Reads what the user named: files, directories, "-" for standard input, or FILE:MACHINE. What is
// damaged is skipped and described; if nothing at all can be read, these throw InputError.
namespace gpulife {

struct Batch {
  Records records;
  Strings tables;  // For each record, the file's name if it is one of a table's several rows.
};

struct BatchReader {
  std::function<Detail()> detail;  // Asked before each batch.
  std::function<void(Batch)> take;
};

// Hands the records over in order, a few at a time, so that memory need not hold them all.
// Returns the damage.
Strings load_batches(const Strings& arguments, const BatchReader& reader);

Loaded load_all(const Strings& arguments);

}  // namespace gpulife
