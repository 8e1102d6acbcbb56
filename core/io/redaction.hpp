#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>

#include "model/record.hpp"
#include "model/timeline.hpp"
#include "support/text.hpp"

namespace gpulife {

// The names that --redact must remove, besides those that it finds in the records themselves.
struct PrivateNames {
  Strings hosts;
  Strings users;
  Strings homes;
};

// Does what --redact asks for. It first learns the private names of all of a command's input, and
// then replaces them. Each name keeps one stand-in, so that nodes and paths can still be compared:
// HOST, HOST2, USER, PROGRAM, FILE, ~ for a home, dir1 for a directory, uuid0.
class Redactor {
 public:
  explicit Redactor(const PrivateNames& names = {});

  // Nodes are numbered in the order in which they are learned.
  void learn(Record record);
  // Both learn the name too, and return its stand-in.
  std::string program(const std::string& name);
  std::string file(const std::string& path);

  // Every text and key. A record is learned first, if it has not been yet.
  Record redacted(Record record);
  Interval redacted(Interval interval);
  Timeline redacted(Timeline timeline);

  // For finished output in any format. It leaves alone names so short or plain that they may be
  // part of the format, such as a node named h1; those were replaced in the records.
  std::string redacted_output(std::string_view text) const;

 private:
  // How sure it is that a word which equals a private name is that name.
  enum class Text { finished_output, own_words, users_words };

  struct StandIn {
    std::string text;
    bool in_own_words = false;  // Even if it is a plain word.
  };

  const std::string& add(const std::string& name, StandIn stand_in);
  std::string numbered(const std::string& name, const std::string& kind, bool in_own_words);
  void add_host(const std::string& name, const std::string& stand_in);
  void add_home(const std::string& path);
  Note redacted(const Note& note);
  void learn_from_part(std::string_view kind, const std::string& name);
  void learn_from(std::string_view key, const std::string& text);
  std::string without_names(std::string_view text, Text kind) const;
  std::string without_directories(std::string_view text);
  void redact(std::string_view key, std::string& text);

  std::map<std::string, StandIn, std::less<>> names_;
  std::set<std::size_t, std::greater<>> lengths_;  // Of the names. The longest that fits is meant.
  std::map<std::string, std::map<std::string, std::size_t>> numbers_;  // By kind, then name.
  std::map<std::string, std::string> uuids_;
};

}  // namespace gpulife
