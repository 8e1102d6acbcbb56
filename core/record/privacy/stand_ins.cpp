#include "record/privacy/stand_ins.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "record/facts/vendor_names.hpp"
#include "record/privacy/own_words.hpp"
#include "record/privacy/public_names.hpp"
#include "record/startup.hpp"

namespace gpulife {
namespace {

bool is_one_word(const std::string& name) { return words_in(name) == Strings{name}; }

// Such as "root" or "cache", which gpulife's own sentences use too.
bool is_everyday_word(const std::string& name) { return is_one_word(name) && is_own_word(name); }

bool is_digits(std::string_view text) {
  return text.find_first_not_of("0123456789") == std::string_view::npos;
}

std::string with_number(const std::string& kind, std::size_t number) {
  return number == 1 && kind != "dir" ? kind : kind + std::to_string(number);
}

// What follows the stem of a well-known name is its version and its type, and nothing else.
bool is_well_known(const std::string& name) {
  const auto stem = stem_of(name);
  const auto ending = name.substr(std::min(name.find('.', 1), name.size()));
  return (stem.empty() ? std::ranges::all_of(words_in(name), is_plain_number)
                       : is_public_file(stem) || is_public_library(stem) ||
                             is_public_package(stem) || is_public_program(stem)) &&
         std::ranges::all_of(words_in(ending), [](const std::string& word) {
           return is_digits(word) || is_public_ending(word);
         });
}

// Follows a path from name to name, since a name's directory may say that it is public.
struct PathSoFar {
  std::string previous;
  bool in_system = false;   // Such as /usr or /dev, where gpulife's own words are public too.
  bool in_package = false;  // In a well-known package of Python's, all of whose files are public.

  void reach(const NameInText& found) {
    if (found.before != '/') *this = {};
  }

  void pass(const NameInText& found, bool is_python_file) {
    const auto& name = found.name;
    if (previous.empty() && found.before == '/')
      in_system = contains(Strings{"usr", "lib", "lib64", "etc", "dev", "proc", "sys"}, name);
    if (name == "shm") in_system = false;
    const bool may_be_package = previous.ends_with("-packages") ||
                                previous.starts_with("python3.") ||
                                (is_python_file && previous.empty() && found.before != '/');
    in_package |= may_be_package && is_public_package(stem_of(name)) && is_well_known(name);
    previous = name;
  }
};

}  // namespace

StandIns::StandIns(const PrivateNames& names) : kept_{"USER", "HOST"} {
  for (const auto& home : names.homes) {
    if (home.size() < 2) continue;
    homes_.push_back(home);
    by_name_[home.substr(home.rfind('/') + 1)] = "USER";
  }
  for (const auto& user : names.users) by_name_[user] = "USER";
  for (const auto& name : names.hosts)
    by_name_[name] = by_name_[name.substr(0, name.find('.'))] = own_host_stand_in;
  by_name_.erase("");
}

std::string StandIns::redacted(Privacy privacy, const std::string& text) {
  // Where a path may stand, --driver also takes this word, which a ticket's command needs.
  if (text.empty() || (privacy == Privacy::path && text == "installed")) return text;
  auto result = replaced(privacy, text);
  if (quotes_others(privacy) || !kept_.insert(result).second) return result;
  for (auto& word : words_in(result)) kept_.insert(std::move(word));
  return result;
}

std::string StandIns::replaced(Privacy privacy, const std::string& text) {
  switch (privacy) {
    case Privacy::withheld:
      break;
    case Privacy::harmless:
      return text;
    case Privacy::host:
      return host(text);
    case Privacy::label:
      return with_number("LABEL", number_of(text, "LABEL"));
    case Privacy::file:
      return numbered(text, "FILE");
    case Privacy::uuid:
      return public_names_only(Privacy::known_value, text);
    case Privacy::program:
      return program(text);
    case Privacy::command:
      return command(text);
    case Privacy::ready_condition: {
      const auto colon = text.find(':');
      if (text == ready_event::first_kernel || text == ready_event::exit) return text;
      if (colon == std::string::npos || !is_everyday_word(text.substr(0, colon))) break;
      return text.substr(0, colon + 1) + unknown_value(text.substr(colon + 1));
    }
    case Privacy::variable:
      return variable(text);
    case Privacy::unknown_value:
      return unknown_value(text);
    case Privacy::message:
      if (contains(text, "\n")) break;
      [[fallthrough]];
    case Privacy::path:
    case Privacy::code:
    case Privacy::known_value:
    case Privacy::own_words:
      return public_names_only(privacy, text);
  }
  return withheld(text);
}

std::size_t StandIns::number_of(const std::string& text, const std::string& kind) {
  auto& numbers = numbers_[kind];
  return numbers.try_emplace(text, numbers.size() + 1).first->second;
}

std::string StandIns::numbered(const std::string& name, const std::string& kind) {
  auto stand_in = with_number(kind, number_of(name, kind));
  by_name_.try_emplace(name, stand_in);
  return stand_in;
}

std::string StandIns::withheld(const std::string& text) {
  const auto number = number_of(text, "withheld");
  return number == 1 ? "(withheld)" : fmt::format("(withheld {})", number);
}

std::string StandIns::host(const std::string& name) {
  auto stand_in = numbered(name, "HOST");
  const auto short_name = name.substr(0, name.find('.'));
  if (!short_name.empty() && !numbers_["HOST"].contains(short_name))
    by_name_[short_name] = stand_in;
  return by_name_[name] = stand_in;
}

std::string StandIns::program(const std::string& name) {
  // A trace calls a second process of one name "python #2".
  auto end = name.rfind(" #");
  if (end == std::string::npos || !is_digits(name.substr(end + 2))) end = name.size();
  const auto bare = name.substr(0, end);
  // One letter tells nothing. A process whose name was not seen is called "a process".
  if (name == either_command || (bare.size() == 1 && is_everyday_word(bare)) ||
      (is_public_program(stem_of(bare)) && is_well_known(bare) && !contains(bare, " ")))
    return name;
  programs_.insert(bare);
  return (by_name_[bare] = numbered(bare, "PROGRAM")) + name.substr(end);
}

// The number tells apart two commands that differ only in their arguments.
std::string StandIns::command(const std::string& line) {
  const auto first = line.substr(0, line.find_first_of(" \t\n"));
  const auto name = program(first.substr(first.rfind('/') + 1));
  const auto number = number_of(line, "command of " + name);
  return name + (number == 1 ? " ..." : fmt::format(" ...{}", number));
}

// A family's prefix stays, since it says which driver reads the variable.
std::string StandIns::variable(const std::string& name) {
  auto parts = split(name, '_');
  for (auto& part : parts) {
    const bool is_in_capitals =
        std::ranges::none_of(part, [](unsigned char letter) { return std::islower(letter) != 0; });
    const bool is_kept = part.empty() || is_plain_number(part) ||
                         (is_everyday_word(part) && (is_in_capitals || !by_name_.contains(part)));
    if (!is_kept) part = numbered(part, "NAME");
  }
  auto result = join(parts, "_");
  if (result != name) by_name_[name] = result;
  return result;
}

std::string StandIns::unknown_value(const std::string& value) {
  static const Strings switches{"true", "false", "on", "off", "yes", "no"};
  if ((is_digits(value) && is_plain_number(value)) || contains(switches, lower(value)))
    return value;
  return value.starts_with('/') ? public_names_only(Privacy::path, value)
                                : numbered(value, "VALUE");
}

// Whole UUIDs, and the abbreviations that may follow GPU- or MIG-.
std::string StandIns::without_uuids(std::string text) {
  constexpr std::string_view letters = "0123456789abcdefABCDEF-";
  for (auto at = text.find_first_of(letters); at != std::string::npos;) {
    if (text[at] == '-') ++at;
    auto length = std::min(text.find_first_not_of(letters, at), text.size()) - at;
    const auto candidate = lower(text.substr(at, length));
    const auto before = at < 4 ? "" : text.substr(at - 4, 4);
    const bool whole = length == 36 && std::ranges::count(candidate, '-') == 4;
    if (whole || (length >= 4 && !before.empty() && uuid_prefix_of(before) == before &&
                  std::isalnum(static_cast<unsigned char>(text[at + length])) == 0)) {
      // In sorted order, an abbreviation stands just before its whole UUID.
      auto known = uuids_.lower_bound(candidate);
      if (known != uuids_.begin() && candidate.starts_with(std::prev(known)->first)) --known;
      if (known == uuids_.end() ||
          !(known->first.starts_with(candidate) || candidate.starts_with(known->first)))
        known = uuids_.emplace(candidate, fmt::format("uuid{}", uuids_.size())).first;
      kept_.insert(known->second);
      text.replace(at, length, known->second);
      length = known->second.size();
    }
    at = text.find_first_of(letters, at + length);
  }
  return text;
}

std::string StandIns::without_homes(std::string text) const {
  const auto is_edge = [&](std::size_t at, std::string_view edges) {
    return at >= text.size() || edges.find(text[at]) != std::string_view::npos;
  };
  for (const auto& home : homes_) {
    for (auto at = text.find(home); at != std::string::npos; at = text.find(home, at + 1)) {
      if (is_edge(at - 1, " :='\"(") && is_edge(at + home.size(), "/ :,'\")"))
        text.replace(at, home.size(), "~");
    }
  }
  return text;
}

bool StandIns::has_public_words(const std::string& name) const {
  return std::ranges::all_of(words_in(name), [&](const std::string& word) {
    return is_own_word(word) || is_plain_number(word) || kept_.contains(word);
  });
}

// A user named root or a host named cache must not garble gpulife's own words, so such a word is
// taken for the name only in a path or a value.
const std::string* StandIns::known_stand_in(const NameInText& found) const {
  const auto& name = found.name;
  auto known = by_name_.find(name);
  if (known == by_name_.end()) {
    // A node's name may be given with its domain.
    known = by_name_.find(name.substr(0, name.find('.')));
    if (known == by_name_.end() || !known->second.starts_with("HOST") ||
        is_everyday_word(known->first))
      return nullptr;
  }
  if (is_digits(known->first) && is_plain_number(known->first)) return nullptr;
  const bool is_meant = !is_everyday_word(name) || found.is_in_path() || found.before == '=' ||
                        found.after == '@' || programs_.contains(name);
  return is_meant ? &known->second : nullptr;
}

bool StandIns::is_public(Privacy privacy, const NameInText& found, bool in_system_path) const {
  const auto& name = found.name;
  if (is_network_address(name)) return kept_.contains(name);
  if (is_well_known(name)) return true;
  if (quotes_others(privacy) || in_system_path) return has_public_words(name);
  if (privacy == Privacy::path || found.is_in_path()) return false;
  if (privacy == Privacy::known_value) return is_digits(name) || has_public_words(name);
  // Everyday words make up the names of scripts and kernels too, such as run_all.py.
  return is_everyday_word(name) || kept_.contains(name);
}

std::string StandIns::stand_in_for(Privacy privacy, const NameInText& found) {
  const auto& name = found.name;
  if (name.ends_with(".py") || contains(name, ".so")) return numbered(name, "FILE");
  if (found.is_in_path()) return numbered(name, "dir");
  if (privacy == Privacy::known_value) return numbered(name, "VALUE");
  return numbered(name, privacy == Privacy::path ? "FILE" : "NAME");
}

std::string StandIns::public_names_only(Privacy privacy, const std::string& text) {
  // A trace names a file of an installed package without what comes before the package.
  const bool is_python_file =
      privacy == Privacy::code && (text.ends_with(".py") || contains(text, ".py:"));
  PathSoFar path;
  return with_names_replaced(without_homes(without_uuids(text)), [&](const NameInText& found) {
    path.reach(found);
    const auto so_far = path;
    path.pass(found, is_python_file);
    if (so_far.in_package) return found.name;
    if (const auto* known = known_stand_in(found)) return *known;
    if (so_far.previous == "home") return numbered(found.name, "USER");
    return is_public(privacy, found, so_far.in_system) ? found.name : stand_in_for(privacy, found);
  });
}

}  // namespace gpulife
