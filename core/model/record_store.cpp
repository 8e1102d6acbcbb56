#include "model/record_store.hpp"

#include <fmt/core.h>

#include <cctype>

#include "model/record_json.hpp"
#include "support/error.hpp"
#include "support/text.hpp"
#include "support/unicode.hpp"

namespace gpulife {
namespace {

bool names_directory(const Path& path) {
  std::error_code ignored;
  return std::filesystem::is_directory(path, ignored);
}

Records load_file(const Path& path) {
  const auto text = decode_text(read_input(path));
  try {
    return records_from_json(text);
  } catch (const InputError& error) {
    throw InputError(
        fmt::format("{}: {}", path == "-" ? "standard input" : path.string(), error.what()));
  }
}

Records load_directory(const Path& directory) {
  Records records;
  for (const auto& path : list_directory(directory)) {
    const bool hidden = path.filename().string().starts_with('.');
    if (hidden || lower(path.extension().string()) != ".json" || names_directory(path)) continue;
    for (auto& record : load_file(path)) records.push_back(std::move(record));
  }
  if (records.empty()) {
    throw InputError(
        fmt::format("{0} holds no readable .json records. Save one there with 'gpulife -o {0}'.",
                    directory.string()));
  }
  return records;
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
  return names_directory(argument) ? load_directory(argument) : load_file(argument);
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
