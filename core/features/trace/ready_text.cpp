#include "features/trace/ready_text.hpp"

#include <fmt/core.h>

#include "compare/summaries/trace_summary.hpp"
#include "features/trace/bad_endings.hpp"
#include "record/keys.hpp"
#include "record/privacy/secrets.hpp"
#include "support/text.hpp"
#include "support/units.hpp"

namespace gpulife {
namespace {

// What --until waited for, as a verb in its two forms and an object.
struct Awaited {
  std::string did;
  std::string to_do;
  std::string what;
};

std::string awaited_line(const std::string& pattern) {
  // Redaction puts VALUE in the pattern's place.
  if (pattern.empty() || pattern.starts_with("VALUE") || has_withheld_part(pattern))
    return "the line that --until names";
  const bool is_plain = pattern.find_first_of("\\^$*+?[](){}|") == std::string::npos;
  return fmt::format("{}\"{}\"", is_plain ? "" : "a line that matches ", pattern);
}

Awaited awaited(const std::string& event, const std::string& until) {
  const auto colon = until.find(':');
  const auto value = colon == std::string::npos ? "" : until.substr(colon + 1);
  if (event == ready_event::output) return {"printed", "print", awaited_line(value)};
  if (event == ready_event::port) return {"opened", "open", "its port"};
  if (event == ready_event::http)
    return {"answered", "answer", value.starts_with("//") ? "at " + until : "at its URL"};
  return {};
}

std::string ready_clause(const std::string& until, const Series& process, const Sample& run) {
  const auto& event = run.start.ready_event;
  if (const auto [did, to_do, what] = awaited(event, until); !did.empty())
    return fmt::format("{} {} after", did, what);
  if (event == ready_event::exit) return "ended after";
  if (event != ready_event::first_kernel) return "was ready after";
  return traced_metric(process, metric_key::first_launch) > 0
             ? "launched its first kernel after"
             : "had a child process launch the first kernel after";
}

std::string never_ready_clause(const Record& record, const std::string& until,
                               const Series& process) {
  const auto event = until.substr(0, until.find(':'));
  if (const auto [did, to_do, what] = awaited(event, until); !did.empty())
    return fmt::format("did not {} {} in", to_do, what);
  // The sentence on its ending has said that it launched no kernel.
  if (exited_before_first_kernel(record, process)) return "ran for";
  if (event == ready_event::exit || traced_metric(process, metric_key::first_launch) > 0)
    return "was watched for";
  return has_unseen_calls(process) ? "was not seen to launch a kernel in" : "launched no kernel in";
}

}  // namespace

std::string ready_sentence(const Record& record, const Series& process, const Sample& run) {
  const bool is_program = process.condition.program == record.series.at(0).condition.program;
  const auto until = is_program ? fact(record.settings, setting_key::until) : "";
  double watched = 0;
  for (const auto& part : run.start.account()) watched += part.seconds;
  return fmt::format("{} {} {}{}.", process.condition.program,
                     run.start.ready_seconds ? ready_clause(until, process, run)
                                             : never_ready_clause(record, until, process),
                     format_duration(run.start.ready_seconds.value_or(watched)),
                     runs_to_show(process).size() > 1 ? " in its median run" : "");
}

}  // namespace gpulife
