#pragma once

#include <string>

#include "record/record.hpp"
#include "support/files.hpp"

namespace gpulife {

// The records or table rows in a file, in a directory's files, or with "-" on standard input.
// FILE:MACHINE picks a machine's, and FILE:a or FILE:b a side of an `ab` record. Throws InputError.
Records load_records(const std::string& argument);

// "out.json" becomes "out.n01.json".
Path with_node_name(Path file, const std::string& node);

// The file or directory that -o names. A measuring command makes one before it starts, and saves
// its record there at the end.
class Destination {
 public:
  // Throws InputError if nothing could be saved there, so that no measurement is wasted.
  // If other nodes may save to the same file, a record of theirs stays, and this node's name is
  // added to the file's.
  explicit Destination(const std::string& argument, bool may_be_shared = false);

  // Returns the file's path. Throws std::system_error.
  Path save(const Record& record) const;

 private:
  Path path_;
  bool is_directory_;
  bool may_be_shared_;
};

}  // namespace gpulife
