#include "model/record_store.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <set>

#include "model/record_json.hpp"
#include "model/table_reader.hpp"
#include "support/error.hpp"
#include "support/text.hpp"
#include "support/unicode.hpp"

namespace gpulife {
namespace {

bool names_directory(const Path& path) {
  std::error_code ignored;
  return std::filesystem::is_directory(path, ignored);
}

// As around a record copied from a ticket. Line numbers stay as they are.
std::string without_code_fence(std::string text) {
  const auto first = text.find_first_not_of(" \n");
  const auto last = text.rfind("\n```");
  if (first != std::string::npos && text.compare(first, 3, "```") == 0 &&
      last != std::string::npos && last > first) {
    text.erase(last + 1).erase(first, text.find('\n', first) - first);
  }
  return text;
}

// A table's title may start with a bracket, but not with two.
bool looks_like_json(std::string_view text) {
  constexpr std::string_view blanks = " \t\n";
  const auto first = text.find_first_not_of(blanks);
  if (first == std::string_view::npos || text[first] == '{') return true;
  const auto second = text.find_first_not_of(blanks, first + 1);
  return text[first] == '[' &&
         (second == std::string_view::npos || contains("{[]", text.substr(second, 1)));
}

Records load_file(const Path& path) {
  const auto text = without_code_fence(decode_text(read_input(path)));
  try {
    return looks_like_json(text) ? records_from_json(text) : records_from_table(text);
  } catch (const InputError& error) {
    throw InputError(
        fmt::format("{}: {}", path == "-" ? "standard input" : path.string(), error.what()));
  }
}

Records load_files_in(const Path& directory, const Strings& extensions) {
  Records records;
  for (const auto& path : list_directory(directory)) {
    const bool hidden = path.filename().string().starts_with('.');
    if (hidden || !contains(extensions, lower(path.extension().string())) || names_directory(path))
      continue;
    for (auto& record : load_file(path)) records.push_back(std::move(record));
  }
  return records;
}

// Tables beside records are most likely exports of them, and a copy is no second run.
Records load_directory(const Path& directory) {
  auto records = load_files_in(directory, {".json"});
  if (records.empty()) records = load_files_in(directory, {".csv", ".tsv"});
  std::set<std::pair<std::string, std::string>> seen;
  std::erase_if(records, [&](const Record& record) {
    return !record.run_id.empty() &&
           !seen.emplace(record.run_id, fingerprint(to_json(record))).second;
  });
  if (records.empty()) {
    throw InputError(
        fmt::format("{0} holds no readable .json records. Save one there with 'gpulife -o {0}'.",
                    directory.string()));
  }
  return records;
}

Records load_path(const Path& path) {
  return names_directory(path) ? load_directory(path) : load_file(path);
}

Records pick_machine(Records records, const std::string& wanted, const std::string& file) {
  if (records.size() == 1 && records[0].kind == "ab" &&
      contains(Strings{"a", "b"}, lower(wanted))) {
    std::erase_if(records[0].series,
                  [&](const Series& series) { return series.side != lower(wanted); });
    for (auto& series : records[0].series) series.baseline.reset();
    return records;
  }
  Strings machines;
  for (const auto& record : records) add_once(machines, record.node.name);
  const bool exactly = contains(machines, wanted);
  std::erase_if(records, [&](const Record& record) {
    return exactly ? record.node.name != wanted : lower(record.node.name) != lower(trim(wanted));
  });
  if (!records.empty()) return records;
  if (machines.size() > 20) machines.resize(20);
  throw InputError(
      fmt::format("{} has no machine '{}'. Choose {}.", file, wanted, spoken_list(machines, "or")));
}

std::string file_name_part(std::string_view text) {
  std::string part(text.substr(0, 64));
  for (char& letter : part) {
    const bool inner_mark = (letter == '-' || letter == '.') && &letter != part.data();
    if (std::isalnum(static_cast<unsigned char>(letter)) == 0 && !inner_mark) letter = '_';
  }
  return part;
}

}  // namespace

Records load_records(const std::string& argument) {
  std::error_code ignored;
  if (std::filesystem::exists(argument, ignored)) return load_path(argument);
  for (auto at = argument.rfind(':'); at != std::string::npos && at > 0;
       at = argument.rfind(':', at - 1)) {
    const auto file = argument.substr(0, at);
    if (file == "-" || std::filesystem::exists(file, ignored)) {
      return pick_machine(load_path(file), argument.substr(at + 1), file);
    }
  }
  return load_path(argument);
}

Destination::Destination(const std::string& argument)
    : path_(argument), is_directory_(argument.ends_with('/') || names_directory(path_)) {
  if (argument.empty() || argument == "-") {
    throw InputError("-o takes a file or directory. For standard output use --format json.");
  }
  try {
    if (is_directory_) std::filesystem::create_directories(path_);
    require_writable(is_directory_ ? path_ / random_hex(12) : path_);
  } catch (const std::system_error& error) {
    throw InputError(fmt::format(
        "cannot save to {}: {}. Give -o a writable file, or a directory (a final / creates it).",
        argument, error.code().message()));
  }
}

Path Destination::save(const Record& record) const {
  auto path = path_;
  if (is_directory_) {
    const auto time = replace_all(replace_all(record.started, "-", ""), ":", "");
    path /= fmt::format("{}-{}-{}.json", file_name_part(record.node.name), file_name_part(time),
                        file_name_part(record.run_id));
  }
  write_atomically(path, to_json(record));
  return path;
}

}  // namespace gpulife
