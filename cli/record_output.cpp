#include "record_output.hpp"

#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>

#include "console.hpp"
#include "measure/node/environment.hpp"
#include "measure/node/launcher.hpp"
#include "measure/node/node_facts.hpp"
#include "record/json/record_json.hpp"
#include "record/privacy/secrets.hpp"
#include "redacting.hpp"

namespace gpulife {
namespace {

std::string rescue(const Record& record) {
  for (const char* directory : {"/var/tmp", "/tmp", "/dev/shm"}) {
    try {
      const auto path = Path(directory) / fmt::format("gpulife-{}.json", record.run_id);
      write_atomically(path, to_json(record));
      return "The record is in " + path.string() + " instead.";
    } catch (const std::system_error&) {
      continue;
    }
  }
  return "No temporary directory is writable either. Run again with '--format json' to print it.";
}

}  // namespace

std::optional<std::string> output_of_this_node(const Arguments& arguments) {
  const auto launcher = launcher_in(environment_with({}));
  if (!launcher || !arguments.has("output")) return arguments.get<std::string>("output");
  Path path = arguments.text("output");
  std::error_code ignored;
  if (!path.has_filename() || path == "-" || is_stream(path) ||
      std::filesystem::is_directory(path, ignored))
    return path;
  if (!std::filesystem::exists(path, ignored) && !path.has_extension()) return path / "";
  return launcher->several ? with_node_name(path, node_name()) : path;
}

std::optional<Destination> destination_at(const std::optional<std::string>& place) {
  if (!place) return std::nullopt;
  // clush and pdsh do not tell whether they have started others.
  const auto launcher = launcher_in(environment_with({}));
  return Destination(*place, launcher && !launcher->several);
}

void RecordSaver::save(const Record& record) {
  if (!destination_) return;
  try {
    print_message("saved " + destination_->save(record).string());
  } catch (const std::system_error& error) {
    lost_ = true;
    print_message(fmt::format("cannot save {}. {}", error.what(), rescue(record)));
  }
}

bool write_textfile(const Arguments& arguments, const Report& report) {
  if (!arguments.has("textfile")) return true;
  const auto path = arguments.text("textfile");
  // The exporter runs as another user.
  const auto usual_mask = umask(S_IWGRP | S_IWOTH);
  bool written = true;
  try {
    write_atomically(path, render_prometheus(report, {}));
  } catch (const std::system_error& error) {
    written = false;
    print_message(
        fmt::format("cannot write {}: {}. Give --textfile a file in a writable directory.", path,
                    error.code().message()));
  }
  umask(usual_mask);
  return written;
}

Record redacted_if_asked(Record record, const Arguments& arguments) {
  record = without_secrets(std::move(record));
  return arguments.has("redact") ? redactor()->redacted(std::move(record)) : record;
}

ExitStatus diagnosis_status(const Record& record) {
  if (std::ranges::count(record.findings, severity::critical, &Finding::severity) > 0)
    return ExitStatus::bad_news;
  return measuring_status(record.kind == record_kind::probe ? record : without_trials(record));
}

ExitStatus measuring_status(const Record& record) {
  const bool all_measured = std::ranges::all_of(record.series, [](const Series& series) {
    return status_of(series) == status::ok && first_build_failure(series) == nullptr;
  });
  return all_measured && !record.interrupted ? ExitStatus::fine : ExitStatus::not_measured;
}

}  // namespace gpulife
