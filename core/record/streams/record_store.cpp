#include "record/streams/record_store.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "record/json/record_json.hpp"
#include "record/privacy/stand_ins.hpp"
#include "record/streams/record_loader.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace gpulife {
namespace {

bool names_directory(const Path& path) {
  std::error_code ignored;
  return std::filesystem::is_directory(path, ignored);
}

std::string file_name_part(std::string_view text) {
  constexpr std::size_t longest_host_name = 64;
  std::string part(text.substr(0, longest_host_name));
  for (char& letter : part) {
    const bool inner_mark = (letter == '-' || letter == '.') && &letter != part.data();
    if (std::isalnum(static_cast<unsigned char>(letter)) == 0 && !inner_mark) letter = '_';
  }
  return part;
}

// Of several nodes that try this at once, one succeeds, and the others find its whole record.
bool create_whole(const Path& path, std::string_view text) {
  const auto target = link_target(path);
  const auto beside = target.parent_path() / (".gpulife-" + random_hex(12));
  write_atomically(beside, text);
  std::error_code error;
  std::filesystem::create_hard_link(beside, target, error);
  const bool created = !error;
  std::filesystem::remove(beside, error);
  return created;
}

// --redact gives every node the same name.
const std::string& name_to_tell_apart(const Record& record) {
  return record.node.name == own_host_stand_in ? record.run_id : record.node.name;
}

bool holds_other_node(const Path& path, const Record& own) {
  try {
    const auto is_other = [&](const Record& saved) {
      return name_to_tell_apart(saved) != name_to_tell_apart(own);
    };
    return std::ranges::any_of(load_all({path}).records, is_other);
  } catch (const InputError&) {
    return false;  // It is no record.
  }
}

}  // namespace

Records load_records(const std::string& argument) {
  auto loaded = load_all({argument});
  if (!loaded.damage.empty()) throw InputError(loaded.damage.front());
  return std::move(loaded.records);
}

Path with_node_name(Path file, const std::string& node) {
  const auto name = file.stem().string() + "." + replace_all(node, "/", "_");
  return file.replace_filename(name + file.extension().string());
}

Destination::Destination(const std::string& argument, bool may_be_shared)
    : path_(argument),
      is_directory_(argument.ends_with('/') || names_directory(path_)),
      may_be_shared_(may_be_shared) {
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
  const auto text = to_json(record);
  if (may_be_shared_ && !is_directory_ && !is_stream(path)) {
    if (create_whole(path, text)) return path;
    if (holds_other_node(path, record)) path = with_node_name(path, name_to_tell_apart(record));
  }
  write_atomically(path, text);
  return path;
}

}  // namespace gpulife
