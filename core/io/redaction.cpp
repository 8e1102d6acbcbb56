#include "io/redaction.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <functional>
#include <utility>

#include "io/record_fields.hpp"
#include "model/note_kind.hpp"
#include "model/vendors/file_names.hpp"

namespace gpulife {
namespace {

const NoteKind note_withheld{
    "note-withheld", "A note was withheld by --redact.", {}, NoteKind::Coverage::gap};

constexpr std::string_view path_ends = " \t\n:,;='\"`()<>[]|";

// Calls `visit(key, text)` for every text in a record, and for the keys of its maps.
struct TextVisitor {
  std::function<void(std::string_view, std::string&)> visit;

  template <class Value>
  void operator()(const char* key, Value& value) {
    if constexpr (std::is_same_v<Value, std::string>) {
      visit(key, value);
    } else if constexpr (requires { value.has_value(); }) {
      if (value) (*this)(key, *value);
    } else if constexpr (requires { value.begin()->first.size(); }) {
      for (auto& [name, entry] : std::exchange(value, {})) {
        auto new_name = name;
        visit(key, new_name);
        (*this)(key, value[new_name] = std::move(entry));
      }
    } else if constexpr (requires { value.begin()->second; }) {
      for (auto& entry : value) (*this)(key, entry.second);
    } else if constexpr (requires { value.begin(); }) {
      for (auto& element : value) (*this)(key, element);
    } else if constexpr (std::is_class_v<Value>) {
      fields(*this, value);
    }
  }
  void always(const char* key, auto& value) { (*this)(key, value); }
  void required(const char* key, auto& value) { (*this)(key, value); }
  void signed_number(const char* /*key*/, double& /*value*/) {}
  void notes(const char* /*texts_key*/, const char* /*ids_key*/, Notes& /*notes*/) {}
};

bool is_word_character(std::string_view text, std::size_t at) {
  return at < text.size() && std::isalnum(static_cast<unsigned char>(text[at])) != 0;
}

// Such as /data/ann or ann@n1, but not HTML's </table>.
bool stands_in_path(std::string_view text, std::size_t at) {
  const auto begin = text.find_last_of(path_ends, at) + 1;
  const auto word = text.substr(begin, text.find_first_of(path_ends, at) - begin);
  return word.find_first_of("/@") != std::string::npos && (begin == 0 || text[begin - 1] != '<');
}

// Not an everyday word such as root or cuda, and not a number.
bool is_distinctive(std::string_view name) {
  return name.find_first_of("0123456789.-/") != std::string::npos &&
         std::isdigit(static_cast<unsigned char>(name[0])) == 0;
}

// The name of a directory or file that many machines have, and that helps to understand a report.
bool is_public(std::string_view name) {
  static const Strings known =
      split(std::string(
                " . .. ~ USER HOST bin lib lib64 opt tmp var run home scratch data mnt local share "
                ".cache ") +
                vendors_directories,
            ' ');
  const bool is_library = name.starts_with("lib") && contains(name, ".so");
  return contains(known, name) || is_library || name.ends_with(driver_entry_ending) ||
         contains(name, "$");
}

bool is_system_path(std::string_view path) {
  static const Strings roots{"/usr/", "/lib/", "/lib64/", "/etc/", "/dev/", "/proc/", "/sys/"};
  return !path.starts_with("/dev/shm/") &&
         std::ranges::any_of(roots, [&](const auto& root) { return path.starts_with(root); });
}

// Whole UUIDs, and the abbreviations that may follow GPU- or MIG-.
void replace_uuids(std::string& text, std::map<std::string, std::string>& seen) {
  constexpr std::string_view letters = "0123456789abcdefABCDEF-";
  for (auto at = text.find_first_of(letters); at != std::string::npos;) {
    if (text[at] == '-') ++at;
    auto length = std::min(text.find_first_not_of(letters, at), text.size()) - at;
    const auto candidate = lower(text.substr(at, length));
    const auto before = at < 4 ? "" : text.substr(at - 4, 4);
    const bool whole = length == 36 && std::ranges::count(candidate, '-') == 4;
    if (whole || (length >= 4 && (before == "GPU-" || before == "MIG-") &&
                  !is_word_character(text, at + length))) {
      // In sorted order, an abbreviation stands just before its whole UUID.
      auto known = seen.lower_bound(candidate);
      if (known != seen.begin() && candidate.starts_with(std::prev(known)->first)) --known;
      if (known == seen.end() ||
          !(known->first.starts_with(candidate) || candidate.starts_with(known->first)))
        known = seen.emplace(candidate, fmt::format("uuid{}", seen.size())).first;
      text.replace(at, length, known->second);
      length = known->second.size();
    }
    at = text.find_first_of(letters, at + length);
  }
}

}  // namespace

Redactor::Redactor(const PrivateNames& names) {
  for (const auto& user : names.users) add(user, {"USER"});
  for (const auto& home : names.homes) add_home(home);
  for (const auto& host : names.hosts) add_host(host, "HOST");
}

const std::string& Redactor::add(const std::string& name, StandIn stand_in) {
  if (!name.empty() && name != "/") lengths_.insert(name.size());
  return (names_[name] = std::move(stand_in)).text;
}

std::string Redactor::numbered(const std::string& name, const std::string& kind,
                               bool in_own_words) {
  auto& numbers = numbers_[kind];
  const auto number = numbers.try_emplace(name, numbers.size() + 1).first->second;
  return add(name, {number == 1 ? kind : kind + std::to_string(number), in_own_words});
}

void Redactor::add_host(const std::string& name, const std::string& stand_in) {
  add(name, {stand_in});
  const auto short_name = name.substr(0, name.find('.'));
  if (!numbers_["HOST"].contains(short_name)) add(short_name, {stand_in});
}

void Redactor::add_home(const std::string& path) {
  if (path.size() < 2) return;
  add(path, {"~"});
  add(path.substr(path.rfind('/') + 1), {"USER"});
}

std::string Redactor::program(const std::string& name) {
  // An interpreter's name tells nothing, and the advice needs it.
  if (name.starts_with("python") || name == "sh" || name == "bash") return name;
  // A trace calls a second process of one name "python #2".
  const auto end = std::min(name.rfind(" #"), name.size());
  return numbered(name.substr(0, end), "PROGRAM", true) + name.substr(end);
}

std::string Redactor::file(const std::string& path) { return numbered(path, "FILE", false); }

Note Redactor::redacted(const Note& note) {
  const auto* kind = NoteKind::of(note);
  if (kind == nullptr) return note_withheld();
  auto arguments = note.arguments;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    if (kind->privacy_of(i) == Privacy::program) {
      arguments[i] = program(arguments[i]);
    } else if (kind->privacy_of(i) == Privacy::withheld) {
      arguments[i] = "(withheld)";
    } else {
      redact("notes", arguments[i]);
    }
  }
  return kind->with(std::move(arguments));
}

void Redactor::learn_from(std::string_view key, const std::string& text) {
  if (key == "program" && !text.empty()) program(text);

  if (key.ends_with("_line") && !text.empty()) file(text.substr(0, text.rfind(':')));
  if (key == "source" && !text.empty()) file(text);
  for (const std::string_view marker : {"/.nv/", "/.cache/"}) {
    const auto at = text.find(marker);
    if (at == std::string::npos) continue;
    const auto begin = text.find_last_of(path_ends, at) + 1;
    if (text[begin] == '/') add_home(text.substr(begin, at - begin));
  }
  for (auto at = text.find("/home/"); at != std::string::npos; at = text.find("/home/", at + 1)) {
    const auto end = std::min(text.find('/', at + 6), text.find_first_of(path_ends, at));
    add(text.substr(at + 6, end - at - 6), {"USER"});
  }
}

void Redactor::learn_from_part(std::string_view kind, const std::string& name) {
  if (name == smaller_parts || name.empty()) return;
  // A file of an installed package has its directory in front.
  const bool is_own_script =
      kind == startup_kind::cpu && name.ends_with(".py") && !contains(name, "/");
  if (kind == startup_kind::child) program(name);
  if (is_own_script || (kind == startup_kind::read && !name.starts_with('/'))) file(name);
}

void Redactor::learn(Record record) {
  TextVisitor learner{[&](std::string_view key, std::string& text) { learn_from(key, text); }};
  fields(learner, record);
  for (const auto& series : record.series) {
    for (const auto& sample : series.samples) {
      for (const auto& part : sample.startup) learn_from_part(part.kind, part.name);
      for (const auto& part : sample.after_ready) learn_from_part(part.kind, part.name);
    }
  }
  add_host(record.node.name, numbered(record.node.name, "HOST", false));
}

// A user named root or a host named cuda must not garble gpulife's own words, so there a plain
// word is replaced only within a path.
std::string Redactor::without_names(std::string_view text, Text kind) const {
  constexpr std::size_t shortest_in_output = 4;
  const auto is_meant = [&](std::size_t at, std::string_view name, const StandIn& stand_in) {
    if (kind == Text::finished_output && name.size() < shortest_in_output) return false;
    if (kind == Text::users_words || (kind == Text::own_words && stand_in.in_own_words))
      return true;
    return is_distinctive(name) || stands_in_path(text, at);
  };
  std::string result;
  for (std::size_t at = 0; at < text.size();) {
    auto replacement = text.substr(at, 1);
    std::size_t replaced = 1;
    for (const auto length : lengths_) {
      if (is_word_character(text, at - 1)) break;
      if (at + length > text.size() || is_word_character(text, at + length)) continue;
      const auto found = names_.find(text.substr(at, length));
      if (found == names_.end() || !is_meant(at, found->first, found->second)) continue;
      replacement = found->second.text;
      replaced = length;
      break;
    }
    result += replacement;
    at += replaced;
  }
  return result;
}

// A directory may be named after a person or a project, and nothing tells which are.
std::string Redactor::without_directories(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const auto word = text.substr(0, std::max<std::size_t>(text.find_first_of(path_ends), 1));
    text.remove_prefix(word.size());
    const auto start = word.starts_with("-I") ? 2U : 0U;  // As in a kernel's build options.
    auto parts = split(word.substr(start), '/');
    const bool is_path = parts.size() > 1 && contains(Strings{"", "~", ".", ".."}, parts[0]);
    for (auto& part : parts) {
      if (!is_path || is_system_path(word.substr(start)) || is_public(part)) continue;
      auto& numbers = numbers_["dir"];
      part = fmt::format("dir{}", numbers.try_emplace(part, numbers.size() + 1).first->second);
    }
    result.append(word, 0, start) += join(parts, "/");
  }
  return result;
}

void Redactor::redact(std::string_view key, std::string& text) {
  // These are gpulife's own terms, which programs read.
  static const Strings terms{"kind",   "status",   "id",      "severity", "backend",
                             "step",   "workload", "unit",    "cache",    "side",
                             "hiding", "stopped",  "started", "run_id",   "error_class"};
  static const Strings from_users{"label",  "text",   "detail",        "environment", "program",
                                  "source", "caller", "build_options", "described"};
  if (contains(terms, key)) return;
  replace_uuids(text, uuids_);
  const auto kind = contains(from_users, key) ? Text::users_words : Text::own_words;
  text = without_directories(without_names(text, kind));
}

Record Redactor::redacted(Record record) {
  // A program's arguments may hold anything, such as a password.
  for (auto& [name, value] : record.settings) {
    if (name.starts_with("command") && !record.series.empty())
      value = name == "command" ? record.series[0].condition.program + " ..." : "...";
  }
  learn(record);
  auto name = numbered(record.node.name, "HOST", false);
  TextVisitor replacer{[&](std::string_view key, std::string& text) { redact(key, text); }};
  fields(replacer, record);
  record.node.name = std::move(name);
  for (auto& note : record.notes) note = redacted(note);
  return record;
}

Interval Redactor::redacted(Interval interval) {
  TextVisitor replacer{[&](std::string_view key, std::string& text) { redact(key, text); }};
  fields(replacer, interval);
  return interval;
}

Timeline Redactor::redacted(Timeline timeline) {
  for (auto& [pid, name] : timeline.process_names) name = program(name);
  // The record lists only the larger parts, so the timeline has names that are not known yet.
  for (const auto& span : timeline.spans) {
    if (const auto space = span.name.find(' '); space != std::string::npos)
      learn_from_part(std::string_view(span.name).substr(0, space), span.name.substr(space + 1));
  }
  for (auto& span : timeline.spans) redact("name", span.name);
  return timeline;
}

std::string Redactor::redacted_output(std::string_view text) const {
  return without_names(text, Text::finished_output);
}

}  // namespace gpulife
