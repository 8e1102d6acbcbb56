#include "row_flags.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "console.hpp"
#include "measure/device_counts.hpp"
#include "redacting.hpp"
#include "support/clock.hpp"
#include "support/dates.hpp"
#include "support/error.hpp"
#include "support/host_ranges.hpp"
#include "support/shell.hpp"
#include "support/units.hpp"

namespace gpulife {
namespace {

// "--backend cuda --gpus 1"
std::string choice_text(const Arguments& arguments) {
  Strings flags;
  for (const std::string flag : {"nodes", "backend"}) {
    if (arguments.has(flag)) flags.push_back("--" + flag + " " + join(arguments.list(flag), ","));
  }
  for (const std::string flag : {"gpus", "since"}) {
    if (arguments.has(flag)) flags.push_back("--" + flag + " " + shell_word(arguments.text(flag)));
  }
  return join(flags, " ");
}

// A bare number could be a year as well as seconds, and 6m months as well as minutes.
std::optional<double> parse_since(const std::string& text) {
  if (const auto date = parse_date(text)) return date;
  const auto age = parse_duration(text);
  if (!(age > 0.0) || parse_number(trim(text)) || lower(trim(text)).ends_with('m')) return {};
  return std::max(1.0, unix_seconds() - *age);
}

}  // namespace

Flags row_flags(Flags more) {
  more.push_back(
      {"nodes", "NODES", "only these nodes, such as 'n[001-004],gpu7'", repeated_value()});
  more.push_back(with_help("gpus", "only the rows with this many devices, such as 4 or 1,all"));
  return more;
}

Flag since_flag() {
  const ValueParser<std::string> parser = [](const std::string& text) {
    return parse_since(text) ? std::optional(text) : std::nullopt;
  };
  return {"since",
          "DATE|AGE",
          "only the records since then, such as 2026-03-01 or 8w",
          {parser, "a date such as 2026-03-01, or an age such as 12h, 30d or 8w"}};
}

Strings nodes_from(const Arguments& arguments, const std::string& flag) {
  if (!arguments.has(flag)) return {};
  const auto text = join(arguments.list(flag), ",");
  auto nodes = parse_host_ranges(text);
  if (!nodes || nodes->empty())
    reject_value(flag, text, "names or rising ranges, such as 'n[001-128,200],gpu7'");
  return std::move(*nodes);
}

RowChoice row_choice_from(const Arguments& arguments) {
  const auto nodes = nodes_from(arguments, "nodes");
  RowChoice choice{{nodes.begin(), nodes.end()}};
  for (const auto& name : arguments.list("backend")) add_once(choice.backends, lower(name));
  if (!arguments.has("gpus")) return choice;
  choice.wants_count = [counts = DeviceCounts(arguments.text("gpus"))](int count, int all) {
    // One more device than `count` is enough to tell that it is not all of them.
    return std::ranges::count(counts.possible_with(count < all ? count + 1 : count), count) > 0;
  };
  return choice;
}

Layout layout_for_choice(Layout layout, const Arguments& arguments) {
  layout.every_backend = arguments.list("backend").size() > 1;
  if (!arguments.has("gpus")) return layout;
  const DeviceCounts counts(arguments.text("gpus"));
  layout.every_count = counts.possible_with(counts.largest() + 2).size() > 1;
  return layout;
}

FleetInput read_chosen(const Strings& operands, SummaryStore& store, const Arguments& arguments,
                       FleetReading reading) {
  const auto choice = row_choice_from(arguments);
  reading.choose = [&](Record& record) { return choice.apply_to(record); };
  if (arguments.has("since")) reading.since = parse_since(arguments.text("since")).value_or(0);
  reading.redactor = redactor();
  reading.read_apart = arguments.operands;
  auto input = read_fleet(operands, store, reading);
  if (choice_text(arguments).empty()) return input;
  if (input.summaries.empty()) reject_choice(arguments);
  // Redaction has renamed the nodes that are shown, so they cannot be told from the others.
  if (arguments.has("redact")) return input;
  RowChoice shown;
  for (const auto* record : input.summaries) shown.nodes.insert(record->node);
  Strings without_row;
  auto left_out = input.not_chosen;
  left_out.insert(input.too_old.begin(), input.too_old.end());
  for (const auto& name : choice.nodes.empty() ? left_out : choice.nodes) {
    if (!shown.wants_node(name)) without_row.push_back(name);
  }
  if (!without_row.empty())
    print_message(fmt::format("these nodes are left out, since no row matches {}: {}.",
                              choice_text(arguments), host_ranges(without_row, 800)));
  return input;
}

void reject_choice(const Arguments& arguments) {
  throw InputError(
      fmt::format("no row matches {}. To list the rows, use 'gpulife show FILE --format csv'.",
                  choice_text(arguments)));
}

ExitStatus report_damage(const Strings& damage, ExitStatus otherwise) {
  for (const auto& problem : damage) print_message("skipped: " + problem);
  return damage.empty() ? otherwise : ExitStatus::wrong_usage;
}

}  // namespace gpulife
