#pragma once

#include <map>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>

#include "record/privacy.hpp"
#include "record/privacy/words.hpp"
#include "support/text.hpp"

namespace gpulife {

inline constexpr const char* own_host_stand_in = "HOST";

// The names of this machine and of the user who runs gpulife. They get HOST, USER and ~.
struct PrivateNames {
  Strings hosts;
  Strings users;
  Strings homes;
};

// Keeps of each text only what its class allows. All else gets a stand-in, and always the same one,
// so that nodes, paths and values can still be compared: HOST2, PROGRAM, FILE, dir1, uuid0.
class StandIns {
 public:
  explicit StandIns(const PrivateNames& names);

  std::string redacted(Privacy privacy, const std::string& text);

  // Whether texts of this class quote others, and so are best redacted after them.
  static bool quotes_others(Privacy privacy) {
    return privacy == Privacy::own_words || privacy == Privacy::message;
  }

 private:
  std::string replaced(Privacy privacy, const std::string& text);
  std::size_t number_of(const std::string& text, const std::string& kind);
  std::string numbered(const std::string& name, const std::string& kind);
  std::string withheld(const std::string& text);
  std::string host(const std::string& name);
  std::string program(const std::string& name);
  std::string command(const std::string& line);
  std::string variable(const std::string& name);
  std::string unknown_value(const std::string& value);
  std::string without_uuids(std::string text);
  std::string without_homes(std::string text) const;
  std::string public_names_only(Privacy privacy, const std::string& text);
  std::string stand_in_for(Privacy privacy, const NameInText& found);
  const std::string* known_stand_in(const NameInText& found) const;
  bool has_public_words(const std::string& name) const;
  bool is_public(Privacy privacy, const NameInText& found, bool in_system_path) const;

  Strings homes_;
  std::unordered_map<std::string, std::string> by_name_;
  std::unordered_set<std::string> programs_;
  std::map<std::string, std::unordered_map<std::string, std::size_t>> numbers_;  // By kind.
  std::map<std::string, std::string> uuids_;
  // What the texts that were redacted so far have kept, such as a GPU's model. Sentences quote it.
  std::unordered_set<std::string> kept_;
};

}  // namespace gpulife
