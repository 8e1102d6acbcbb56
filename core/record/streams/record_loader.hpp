#pragma once

#include <functional>

#include "record/streams/record_text.hpp"

// Reads what the user named: files, directory trees, "-" for standard input, or FILE:MACHINE. What
// is damaged is skipped and described; if nothing at all can be read, these throw InputError.
namespace gpulife {

// What to do with each record of an input that may be too large for memory. `reduce` takes what it
// needs from a record, in parallel; what it returns is called later, in order.
struct BatchReader {
  // Stores what was taken from one record. It is called on the thread that called load_batches.
  using Keep = std::function<void()>;

  // Called on any thread as soon as a record is read, while it is still in that core's cache.
  // `table` is the file's name if the record is one of a table's several rows.
  std::function<Keep(Record, const std::string& table)> reduce;
  std::function<void()> end_batch;
  // What the command reads by itself. Such a directory is no part of a directory above it, so that
  // the old side of `diff all all/new` does not hold the new one.
  Strings read_apart;
};

// Reads a few records at a time, so that memory need not hold them all. Returns the damage.
Strings load_batches(const Strings& arguments, const BatchReader& reader);

Loaded load_all(const Strings& arguments);

}  // namespace gpulife
