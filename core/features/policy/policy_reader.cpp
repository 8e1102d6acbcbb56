#include "features/policy/policy_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#define TOML_ENABLE_FORMATTERS 0  // They would only add to the time of a build.
#include <toml++/toml.h>

#include "record/facts/fact_table.hpp"
#include "record/streams/text_encoding.hpp"
#include "record/text/series_text.hpp"
#include "support/error.hpp"
#include "support/host_ranges.hpp"
#include "support/sorting.hpp"
#include "support/units.hpp"

namespace gpulife {
namespace {

// A key and its value in the file. A key inside a table is named as in "max.setup".
struct PolicyEntry {
  std::string key;
  const toml::node* value = nullptr;
  int line = 0;

  std::string last_name() const { return key.substr(key.find('.') + 1); }
};

int line_of(const toml::source_region& region) { return static_cast<int>(region.begin.line); }

// In the order of the file, so that the first mistake is the one reported.
std::vector<PolicyEntry> entries_of(const toml::table& table, const std::string& prefix = {}) {
  std::vector<PolicyEntry> entries;
  for (const auto& [key, value] : table)
    entries.push_back({prefix + std::string(key.str()), &value, line_of(key.source())});
  sort_by(entries, &PolicyEntry::line);
  return entries;
}

// A list's items, or else the value by itself.
std::vector<PolicyEntry> items_of(const PolicyEntry& entry) {
  if (!entry.value->is_array()) return {entry};
  std::vector<PolicyEntry> items;
  for (const auto& item : *entry.value->as_array())
    items.push_back({entry.key, &item, line_of(item.source())});
  return items;
}

std::string as_written(const toml::node& value) {
  if (const auto* text = value.as_string()) return '"' + text->get() + '"';
  if (const auto* whole = value.as_integer()) return std::to_string(whole->get());
  if (const auto* number = value.as_floating_point()) return fmt::format("{}", number->get());
  if (const auto* truth = value.as_boolean()) return truth->get() ? "true" : "false";
  if (!value.is_array()) return value.is_table() ? "a table" : "a date";
  Strings items;
  for (const auto& item : *value.as_array()) items.push_back(as_written(item));
  return "[" + join(items, ", ") + "]";
}

// Where the TOML string that begins here ends. One of a single line ends with that line.
std::size_t end_of_string(std::string_view text, std::size_t start) {
  const char mark = text[start];
  const bool spans_lines = text.substr(start, 3) == std::string(3, mark);
  const std::string closing(spans_lines ? 3 : 1, mark);
  for (auto at = start + closing.size(); at < text.size(); ++at) {
    if (text[at] == '\n' && !spans_lines) return at;
    if (text[at] == '\\' && mark == '"') {
      ++at;
    } else if (text.substr(at).starts_with(closing)) {
      // Further marks before the closing three belong to the text.
      return spans_lines ? std::min(text.find_first_not_of(mark, at), text.size()) : at + 1;
    }
  }
  return text.size();
}

// The deepest rule, written with inline tables, has three levels.
constexpr int deepest_policy = 16;

// Where a dotted key or a nest of brackets passes that depth, or npos. toml++ recurses once for
// each level, and has no limit for keys, so this must be known before it parses.
std::size_t find_too_deep(std::string_view text) {
  int brackets = 0;
  int key_parts = 1;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    if (letter == '"' || letter == '\'') at = end_of_string(text, at) - 1;
    if (letter == '#') at = std::min(text.find('\n', at), text.size()) - 1;
    if (letter == '[' || letter == '{') ++brackets;
    if (letter == ']' || letter == '}') --brackets;
    if (letter == '.') ++key_parts;
    if (letter == '=' || letter == ',' || letter == '\n') key_parts = 1;
    if (std::max(brackets, key_parts) > deepest_policy) return at;
  }
  return std::string_view::npos;
}

// Turns the tables of one file into a Policy, and refuses whatever it does not know.
class PolicyReader {
 public:
  PolicyReader(Path path, Strings finding_ids)
      : path_(std::move(path)), finding_ids_(std::move(finding_ids)) {}

  Policy read(const std::string& text) && {
    policy_.file = path_.filename().string();
    if (const auto at = find_too_deep(text); at != std::string_view::npos) {
      fail(1 + static_cast<int>(std::ranges::count(text.substr(0, at), '\n')),
           fmt::format("this is nested more than {} levels deep, which no rule is. Check that it "
                       "is the right file.",
                       deepest_policy));
    }
    try {
      read_group(toml::parse(text), 0);
    } catch (const toml::parse_error& error) {
      fail(line_of(error.source()),
           fmt::format("this is not valid TOML. {}. Text and times need quotation marks, as in "
                       "max_age = \"7d\".",
                       error.description()));
    }
    const auto is_empty = [](const PolicyGroup& group) { return group.rules.empty(); };
    if (std::ranges::all_of(policy_.groups, is_empty))
      fail(1, "it has no rule. 'gpulife show DIR --format policy' writes a first policy.");
    return std::move(policy_);
  }

 private:
  [[noreturn]] void fail(int line, const std::string& problem) const {
    throw InputError(fmt::format("{}:{}: {}", path_.string(), line, problem));
  }

  [[noreturn]] void reject(const PolicyEntry& entry, const std::string& wanted) const {
    fail(entry.line,
         fmt::format("{} takes {}, not {}.", entry.key, wanted, as_written(*entry.value)));
  }

  void require_known(const std::string& name, const Strings& known, const char* noun,
                     int line) const {
    if (contains(known, name)) return;
    const auto meant = closest_match(lower(name), known);
    auto hint = "The choices are " + spoken_list(known) + ".";
    if (known == finding_ids_) hint = "The manual's findings.md lists them.";
    if (meant) hint = "Did you mean '" + *meant + "'?";
    fail(line, fmt::format("there is no {} '{}'. {}", noun, name, hint));
  }

  // A number is refused, since the version 550.10 would be read as 550.1.
  Strings texts_of(const PolicyEntry& entry, const char* example) const {
    Strings texts;
    for (const auto& item : items_of(entry)) texts.push_back(trim(item.value->value_or("")));
    if (texts.empty() || contains(texts, ""))
      reject(entry,
             fmt::format("text in quotation marks, such as \"{}\", or a list of that", example));
    return texts;
  }

  double seconds_in(const PolicyEntry& entry, const char* example) const {
    const auto text = trim(entry.value->value_or(""));
    const double seconds = parse_number(text) ? 0 : parse_duration(text).value_or(0);
    if (seconds <= 0) reject(entry, fmt::format("a time with its unit, such as \"{}\"", example));
    return seconds;
  }

  std::vector<PolicyEntry> named_entries(const PolicyEntry& entry, const Strings& names,
                                         const char* noun, const char* example) const {
    if (!entry.value->is_table())
      reject(entry, fmt::format("the name of a {} too, as in {}.{}", noun, entry.key, example));
    auto entries = entries_of(*entry.value->as_table(), entry.key + ".");
    for (const auto& each : entries) require_known(each.last_name(), names, noun, each.line);
    return entries;
  }

  void add(const PolicyEntry& entry, PolicyRule rule) {
    if (rule.text.empty()) rule.text = entry.key + " = " + as_written(*entry.value);
    rule.file = policy_.file;
    rule.line = entry.line;
    policy_.groups.back().rules.push_back(std::move(rule));
  }

  void read_model(const PolicyEntry& entry) {
    policy_.groups.back().models = texts_of(entry, "H100");
  }

  void read_nodes(const PolicyEntry& entry) {
    const auto names = parse_host_ranges(join(texts_of(entry, "n[001-128]"), ","));
    if (!names) reject(entry, "names or rising ranges, such as \"n[001-128,200],gpu7\"");
    constexpr std::size_t most_names = 1'000'000;  // A short range can stand for that many.
    names_ += names->size();
    if (names_ > most_names)
      fail(entry.line, "the groups name more than a million nodes. Check the ranges.");
    policy_.groups.back().nodes = {names->begin(), names->end()};
  }

  void read_gpus(const PolicyEntry& entry) {
    const auto count = parse_integer(replace_all(as_written(*entry.value), "\"", "")).value_or(0);
    if (count < 1 || count > 4096) reject(entry, "a whole number from 1 to 4096");
    add(entry, {.subject = RuleSubject::gpus, .amount = static_cast<double>(count)});
  }

  void read_drivers(const PolicyEntry& entry) {
    const auto drivers = texts_of(entry, "580.178.04");
    if (contains(join(drivers, " "), ", ")) reject(entry, R"(a list such as ["570", "580"])");
    add(entry, {.subject = RuleSubject::driver, .allowed = drivers});
  }

  void read_facts(const PolicyEntry& table) {
    Strings names;
    for (const auto& info : requirable_facts()) names.emplace_back(info.name);
    for (const auto& entry : named_entries(table, names, "fact", "persistence = \"on\"")) {
      const auto info = *std::ranges::find(requirable_facts(), entry.last_name(), &FactInfo::name);
      const auto choices = split_list(info.choices);
      Strings allowed;
      if (const auto* truth = entry.value->as_boolean()) allowed = {truth->get() ? "on" : "off"};
      if (entry.value->is_integer()) allowed = {as_written(*entry.value)};
      if (allowed.empty()) allowed = texts_of(entry, "on");
      // No nearest value is offered, since "of" is as near to "on" as to "off".
      for (const auto& value : choices.empty() ? Strings() : allowed) {
        if (!contains(choices, lower(value))) reject(entry, spoken_list(choices, "or"));
      }
      add(entry, {.subject = RuleSubject::fact, .name = entry.last_name(), .allowed = allowed});
    }
  }

  void read_limits(const PolicyEntry& table) {
    for (const auto& entry : named_entries(table, part_names(), "column or step", "setup = \"2s\""))
      add(entry, {RuleSubject::time_limit, entry.last_name(), seconds_in(entry, "2s")});
  }

  void read_threshold(const PolicyEntry& entry, const std::string& part) {
    const auto fraction = parse_percent(replace_all(as_written(*entry.value), "\"", ""));
    if (!fraction) reject(entry, "a percentage such as \"15%\"");
    add(entry, {RuleSubject::threshold, part == "default" ? "" : part, *fraction});
  }

  void read_thresholds(const PolicyEntry& table) {
    if (!table.value->is_table()) return read_threshold(table, "default");
    auto names = part_names();
    names.emplace_back("default");
    for (const auto& entry : named_entries(table, names, "column or step", ""))
      read_threshold(entry, entry.last_name());
  }

  void read_age(const PolicyEntry& entry) {
    // "6m" would be six minutes, where six months may be meant.
    if (lower(trim(entry.value->value_or(""))).ends_with('m'))
      reject(entry, R"(an age such as "30min", "12h" or "180d")");
    add(entry, {.subject = RuleSubject::age, .amount = seconds_in(entry, "7d")});
  }

  void read_findings(const PolicyEntry& list) {
    const bool mutes = list.key == "mute";
    Strings seen;
    for (const auto& entry : items_of(list)) {
      const auto id = texts_of(entry, "gpu-busy")[0];
      if (contains(seen, id)) continue;
      seen.push_back(id);
      require_known(id, finding_ids_, "finding", entry.line);
      for (const auto& rule : policy_.groups.back().rules) {
        if (rule.name == id && rule.mutes != mutes)
          fail(entry.line, fmt::format("{} is in both fail and mute. Keep one.", id));
      }
      add(entry, {.subject = RuleSubject::finding,
                  .name = id,
                  .mutes = mutes,
                  .text = fmt::format("{} = [\"{}\"]", list.key, id)});
    }
  }

  // The line is 0 for the keys that stand outside any group.
  void read_group(const toml::table& table, int line) {
    using Read = void (PolicyReader::*)(const PolicyEntry&);
    static const std::map<std::string, Read> readers{
        {"model", &PolicyReader::read_model},   {"nodes", &PolicyReader::read_nodes},
        {"gpus", &PolicyReader::read_gpus},     {"drivers", &PolicyReader::read_drivers},
        {"facts", &PolicyReader::read_facts},   {"max", &PolicyReader::read_limits},
        {"max_age", &PolicyReader::read_age},   {"threshold", &PolicyReader::read_thresholds},
        {"fail", &PolicyReader::read_findings}, {"mute", &PolicyReader::read_findings}};
    Strings keys;
    for (const auto& reader : readers) keys.push_back(reader.first);
    if (line == 0) keys.emplace_back("group");
    policy_.groups.push_back({.line = line});
    std::vector<PolicyEntry> groups;
    for (const auto& entry : entries_of(table)) {
      if (std::ranges::count(requirable_facts(), entry.key, &FactInfo::name) > 0)
        fail(entry.line,
             fmt::format("there is no key '{0}'. Did you mean 'facts.{0}'?", entry.key));
      require_known(entry.key, keys, "key", entry.line);
      if (entry.key == "group") {
        groups = items_of(entry);
      } else if (line == 0 && (entry.key == "model" || entry.key == "nodes")) {
        fail(entry.line, entry.key + " belongs to a group. Put the line [[group]] above it.");
      } else {
        (this->*readers.at(entry.key))(entry);
      }
    }
    for (const auto& group : groups) {
      if (!group.value->is_table()) fail(group.line, "begin each group with the line [[group]].");
      read_group(*group.value->as_table(), group.line);
    }
  }

  Path path_;
  Strings finding_ids_;
  Policy policy_;
  std::size_t names_ = 0;  // Of nodes, in all groups.
};

}  // namespace

Policy parse_policy(std::string bytes, const Path& path, const Strings& finding_ids) {
  if (bytes.size() > largest_policy_bytes) {
    throw InputError(path.string() +
                     ": it is larger than 1 MB, the limit for a policy. Check that it is the "
                     "right file.");
  }
  try {
    bytes = decode_text(std::move(bytes));
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", path.string(), error.what()));
  }
  return PolicyReader(path, finding_ids).read(bytes);
}

Policy redacted_policy(Policy policy, Redactor& redactor) {
  const auto redact_rule = [&](PolicyRule& rule) {
    const auto privacy =
        rule.subject != RuleSubject::fact
            ? Privacy::harmless
            : privacy_of({FactScope::node, rule.name})
                  .value_or(privacy_of({FactScope::device, rule.name}).value_or(Privacy::withheld));
    for (auto& value : rule.allowed) {
      const auto whole = std::exchange(value, redactor.redacted(privacy, value));
      if (value != whole && whole.ends_with('*') && !whole.ends_with("/*"))
        throw InputError(
            "the --policy has the start of a name that --redact replaces. Leave one of them out.");
    }
    rule.file = policy.file;
    rule.text = redactor.redacted(Privacy::own_words, rule.text);
  };
  policy.file = redactor.redacted(Privacy::file, policy.file);
  for (auto& group : policy.groups) {
    if (!group.nodes.empty())
      throw InputError("the --policy names nodes, which --redact renames. Leave one of them out.");
    for (auto& rule : group.rules) redact_rule(rule);
  }
  return policy;
}

}  // namespace gpulife
