#include "record/streams/record_stream.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "record/json/reading_tuning.hpp"
#include "support/sorting.hpp"
#include "support/text.hpp"

namespace gpulife {
namespace {

constexpr auto nowhere = std::string_view::npos;
constexpr const char* cut_short =
    "the record is truncated or mixed with another. Collect it again, with labelled lines (srun "
    "-l, mpirun --tag-output).";

// Several times as fast as find() where the first letter is common.
std::size_t search(std::string_view text, std::string_view part, std::size_t from = 0) {
  if (from >= text.size()) return nowhere;
  const auto* found = memmem(&text[from], text.size() - from, part.data(), part.size());
  return found == nullptr ? nowhere
                          : static_cast<std::size_t>(static_cast<const char*>(found) - text.data());
}

// Open MPI tags each block that it reads, even in the middle of a line: [1,0]<stdout>:
std::size_t find_next_tag(std::string_view line) {
  for (auto at = line.find('<'); at != nowhere; at = line.find('<', at + 1)) {
    const auto rest = line.substr(at);
    if (!rest.starts_with("<stdout>:") && !rest.starts_with("<stderr>:")) continue;
    const auto start = line.rfind('[', at);
    if (start != nowhere && start > 0 && line[at - 1] == ']') return start;
  }
  return nowhere;
}

bool is_inside_of_record(std::string_view text) {
  return search(text, "\"seconds\":") != nowhere || search(text, "\"findings\":") != nowhere;
}

// srun gives a rank's standard error the same label, and may put it between two pieces. Only a
// record's last piece is short.
bool is_aside(std::string_view label, std::string_view piece) {
  return !contains(label, "<stdout>") && piece.size() < shortest_cut_piece &&
         !piece.ends_with('}') && !contains(piece, "\":");
}

}  // namespace

std::size_t find_record_start(std::string_view text, std::size_t from) {
  constexpr std::string_view key = "{\"format\":";
  for (auto at = search(text, key, from); at != nowhere; at = search(text, key, at + 1)) {
    const auto value = text.substr(at + key.size());
    if (value.starts_with("\"gpulife") || value.starts_with(" \"gpulife")) return at;
  }
  return nowhere;
}

std::string RecordStream::Found::place() const {
  auto name = trim(label);
  if (name.ends_with(':')) name.pop_back();
  const auto head = replace_all(text.substr(0, 1024), "\": ", "\":");
  constexpr std::string_view key = R"("node":{"name":")";
  if (const auto at = head.find(key); at != nowhere) {
    const auto end = head.find('"', at + key.size());
    if (end != nowhere) name = head.substr(at + key.size(), end - at - key.size());
  }
  return fmt::format("line {}{}", line, name.empty() ? "" : " (" + name + ")");
}

bool RecordStream::Unfinished::extend(std::string_view piece) {
  found.text += piece;
  return extent.end_in(piece).has_value();
}

std::vector<RecordStream::Found> RecordStream::add(std::string_view bytes) {
  for (auto end = bytes.find('\n'); end != nowhere; end = bytes.find('\n')) {
    add_line(last_line_.empty() ? bytes.substr(0, end) : last_line_.append(bytes, 0, end));
    last_line_.clear();
    bytes.remove_prefix(end + 1);
  }
  last_line_ += bytes;
  return std::exchange(ended_, {});
}

std::vector<RecordStream::Found> RecordStream::finish() {
  auto rest = add("\n");
  for (auto& suspect : suspects_) rest.push_back(std::move(suspect));
  for (auto& [label, record] : unfinished_) {
    record.found.damage = cut_short;
    rest.push_back(std::move(record.found));
  }
  sort_by(rest, &Found::line);
  return rest;
}

void RecordStream::add_line(std::string_view line) {
  ++line_;
  while (line.ends_with('\r')) line.remove_suffix(1);
  for (auto tag = find_next_tag(line); tag != nowhere; tag = find_next_tag(line)) {
    add_piece(line.substr(0, tag));
    line.remove_prefix(tag);
  }
  add_piece(line);
}

// A label is whatever stands before a record's start, so no launcher's form of it is assumed.
void RecordStream::add_piece(std::string_view piece) {
  const auto start = find_record_start(piece);
  if (start == nowhere) {
    if (!continue_record(piece)) add_stray(piece);
    return;
  }
  const auto label = piece.substr(0, start);
  if (contains(label, "\":")) {
    // Not a label but some record's middle, whose end is still to come.
    if (interrupted_records_ == 0) add_stray(label);
    interrupted_records_ = std::max<std::size_t>(interrupted_records_, 1);
    add_unlabelled(piece.substr(start));
  } else if (label.empty()) {
    add_unlabelled(piece);
  } else {
    begin_record(std::string(label), piece.substr(start));
  }
}

bool RecordStream::continue_record(std::string_view piece) {
  for (const auto length : label_lengths_) {
    const auto open = unfinished_.find(piece.substr(0, length));
    if (open == unfinished_.end()) continue;
    piece.remove_prefix(open->first.size());
    if (!is_aside(open->first, piece) && open->second.extend(piece)) {
      ended_.push_back(std::move(open->second.found));
      unfinished_.erase(open);
    }
    return true;
  }
  return false;
}

void RecordStream::begin_record(const std::string& label, std::string_view text) {
  if (auto earlier = unfinished_.extract(label)) {
    earlier.mapped().found.damage = cut_short;
    ended_.push_back(std::move(earlier.mapped().found));
  }
  Unfinished record{{line_, label}};
  if (record.extend(text)) {
    ended_.push_back(std::move(record.found));
  } else {
    label_lengths_.insert(label.size());
    unfinished_.emplace(label, std::move(record));
  }
}

// One rank's start and another's end can make a valid record with the wrong node's times. So after
// a record is broken into, the next ones wait: if its end turns up, they are mixed too, and if it
// never does, it was merely truncated.
void RecordStream::add_unlabelled(std::string_view line) {
  while (!line.empty()) {
    const auto text = line.substr(0, find_record_start(line, 1));
    line.remove_prefix(text.size());
    const bool whole = line.empty() ? trim(text.substr(text.size() * 7 / 8)).ends_with('}')
                                    : JsonExtent().end_in(text).has_value();
    if (!whole && !line.empty()) ++interrupted_records_;
    (whole && interrupted_records_ > 0 ? suspects_ : ended_)
        .push_back({line_, "", std::string(text), whole ? "" : cut_short});
  }
}

void RecordStream::add_stray(std::string_view piece) {
  if (interrupted_records_ > 0 && (piece.ends_with('}') || is_inside_of_record(piece))) {
    --interrupted_records_;
    for (auto& suspect : std::exchange(suspects_, {})) {
      suspect.damage = cut_short;
      ended_.push_back(std::move(suspect));
    }
    return;
  }
  if (!is_inside_of_record(piece)) return;
  std::string label(piece.substr(0, piece.find_first_of(":\"{")));
  if (piece.substr(label.size(), 1) != ":") label.clear();
  if (stray_labels_.insert(label).second)
    ended_.push_back({line_, label, "", "a record's start is missing. Collect it again."});
}

}  // namespace gpulife
