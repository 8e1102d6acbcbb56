#pragma once

#include <cstddef>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "record/streams/json_extent.hpp"

namespace gpulife {

// Where the next one-line record begins, or npos.
std::size_t find_record_start(std::string_view text, std::size_t from = 0);

// Finds the records in what a launcher printed. The launcher may have labelled the lines, cut them
// into pieces and mixed the pieces of different ranks; lines of anything else are passed over.
class RecordStream {
 public:
  // The text of one record, or what is known of one that cannot be put together.
  struct Found {
    std::size_t line = 0;  // Where it began.
    std::string label;
    std::string text;
    std::string damage;  // Why the text is not a whole record.

    // "line 12 (n03)"
    std::string place() const;
  };

  // Both return the records that have ended since the last call.
  std::vector<Found> add(std::string_view bytes);
  std::vector<Found> finish();

 private:
  // A labelled record whose further pieces are still to come.
  struct Unfinished {
    Found found;
    JsonExtent extent;

    // Whether the record ends in this piece.
    bool extend(std::string_view piece);
  };

  void add_line(std::string_view line);
  void add_piece(std::string_view piece);
  bool continue_record(std::string_view piece);
  void begin_record(const std::string& label, std::string_view text);
  void add_unlabelled(std::string_view line);
  void add_stray(std::string_view piece);

  std::string last_line_;  // Its end has not come yet.
  std::size_t line_ = 0;
  std::map<std::string, Unfinished, std::less<>> unfinished_;
  std::set<std::size_t, std::greater<>> label_lengths_;  // The longest label that fits is meant.
  std::set<std::string> stray_labels_;
  // Without labels, a record can start in the middle of another. This counts the records that were
  // interrupted so, and whose end has not come yet.
  std::size_t interrupted_records_ = 0;
  std::vector<Found> suspects_;  // They look whole, but may hold an interrupted record's pieces.
  std::vector<Found> ended_;
};

}  // namespace gpulife
