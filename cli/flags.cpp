#include "flags.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "compare/compare_tuning.hpp"
#include "measure/lifecycle_tuning.hpp"
#include "record/facts/vendor_names.hpp"
#include "record/series.hpp"
#include "support/units.hpp"

namespace gpulife {
namespace {

template <class T>
std::optional<T> within(std::optional<T> value, T least, T most) {
  return value && *value > 0 && *value >= least && *value <= most ? value : std::nullopt;
}

// A bare 2 would be two seconds, which is hardly what was meant.
std::optional<double> parse_min_delta(const std::string& text) {
  const auto seconds = parse_duration(text);
  return seconds >= 0.0 && parse_number(text).value_or(0) < 1 ? seconds : std::nullopt;
}

std::string backend_names() {
  Strings names;
  for (const auto& vendor : vendor_list()) names.emplace_back(vendor.backend);
  std::erase(names, "");
  return join(names, ", ");
}

const Flag& shared_flag(const std::string& name) {
  static const Flags flags{
      for_workload(
          {"backend", "LIST", "which APIs: " + backend_names() + " (default: all)", list_value()}),
      for_workload({"platform", "TEXT", "which platform, by its index or a part of its name"}),
      for_workload({"device-type", "TYPE",
                    "gpu, cpu or all (default: the GPUs, or a CPU if there is no GPU)",
                    choice_value({"gpu", "cpu", "all"})}),
      for_workload({"devices", "LIST",
                    "which devices: indices from 'gpulife list', UUIDs or PCI addresses",
                    list_value()}),
      for_workload({"gpus", "COUNTS",
                    "how many devices at once, such as 2, 1-4, all or sweep (default: 1,all)"}),
      for_workload({"no-hide", "", "leave unused devices visible to the driver"}),
      {"runs", "N", "samples for each row (default: until the medians are stable)",
       count_value(10000)},
      {"budget", "TIME",
       fmt::format("the most time for sampling (default: {}; no limit with --runs)",
                   time_word(usual_table_budget)),
       time_value()},
      {"timeout", "TIME",
       fmt::format("the most time for one sample (default: {})", time_word(usual_timeout_seconds)),
       time_value()},
      for_workload({"cache", "MODE", "system uses your compile cache; cold times a first build",
                    choice_value({"system", "cold"}), "system"}),
      for_workload({"source", "FILE",
                    "build your own .cl, .ptx or .cu file; its kernels are not launched",
                    name_value(Names::input_file)}),
      for_workload({"build-options", "TEXT", "options for the compiler, such as '-I include'"}),
      for_workload({"buffer-size", "SIZE", "the size of the buffer", size_value(1024),
                    size_word(default_buffer_bytes)}),
      for_workload({"context", "MODE", "shared (the default) or per-device, if the API has both",
                    choice_value({"shared", "per-device"})}),
      for_workload({"processes", "K", "start K processes together, and report the slowest",
                    count_value(256), "1"}),
      {"threshold",
       "PERCENT",
       fmt::format("the smallest change that counts (default: {})", format_percent(diff_threshold)),
       {ValueParser<double>(parse_percent), "a percentage such as 15% or 0.5%"}},
      {"min-delta",
       "TIME",
       fmt::format("the smallest change in time that counts (default: {})",
                   time_word(diff_min_delta)),
       {ValueParser<double>(parse_min_delta), "a time with its unit, such as 2ms"}},
      {"strict", "", "also fail if the answer is inconclusive, or a slowdown is not ruled out"},
      {"policy", "FILE", "check the nodes against your site's rules; other flags override them",
       name_value(Names::input_file)},
      {"textfile", "PATH", "also write Prometheus metrics to this file", output_value(".prom")},
      for_program({"until", "WHEN",
                   "stop the program when it is ready: first-kernel, output:REGEX, port:N, "
                   "http://127.0.0.1:PORT/PATH or exit (default: wait until it exits)"}),
      for_program({"prepare", "CMD", "a shell command to run, untimed, before each run",
                   name_value(Names::command)}),
      {"steps", "", "show every step, and the details"},
      {"redact", "", "replace names, paths and values, so that the result is safe to publish"},
      {"output", "FILE|DIR", "also save the record, as JSON; a final / makes a directory",
       output_value(".json"), "", 'o'},
      {"label", "TEXT", "a tag for the record, such as 'before'"},
      {"name", "TEXT", "the name in the Machine column (default: the node's name)"},
  };
  return flags.at(
      static_cast<std::size_t>(std::ranges::find(flags, name, &Flag::name) - flags.begin()));
}

}  // namespace

ValueType choice_value(const Strings& choices) {
  const ValueParser<std::string> parser = [=](const std::string& text) {
    return contains(choices, lower(text)) ? std::optional(lower(text)) : std::nullopt;
  };
  return {parser, spoken_list(choices, "or")};
}

ValueType name_value(Names names) { return {.names = names}; }

ValueType output_value(std::string ending) {
  return {.names = Names::output_file, .ending = std::move(ending)};
}

ValueType list_value() {
  const ValueParser<Strings> parser = [](const std::string& text) {
    return split_list(text).empty() ? std::nullopt : std::optional(split_list(text));
  };
  return {parser, "a comma-separated list"};
}

ValueType repeated_value() {
  return {ValueParser<Strings>([](const std::string& text) { return Strings{text}; })};
}

ValueType count_value(int most) {
  return {ValueParser<int>([=](const auto& text) { return within(parse_integer(text), 1, most); }),
          fmt::format("a whole number from 1 to {}", most)};
}

ValueType size_value(std::uint64_t least) {
  return {ValueParser<std::uint64_t>(
              [=](const auto& text) { return within(parse_bytes(text), least, UINT64_MAX); }),
          fmt::format("a size from {}KiB, such as 64MiB", least / 1024)};
}

ValueType time_value(double least, double most, std::string wanted) {
  return {ValueParser<double>(
              [=](const auto& text) { return within(parse_duration(text), least, most); }),
          std::move(wanted)};
}

Flag for_workload(Flag flag) {
  flag.applies_to = AppliesTo::workload;
  return flag;
}

Flag for_program(Flag flag) {
  flag.applies_to = AppliesTo::program;
  return flag;
}

Flag with_help(const std::string& shared_name, std::string help) {
  auto flag = shared_flag(shared_name);
  flag.help = std::move(help);
  return flag;
}

Flags flags_of(const std::vector<FlagGroup>& groups, const Flags& own) {
  Flags flags;
  for (const auto& group : groups) {
    for (const auto& name : split_list(group.names, ' ')) {
      const auto found = std::ranges::find(own, name, &Flag::name);
      flags.push_back(found == own.end() ? shared_flag(name) : *found);
      flags.back().heading = group.heading;
    }
  }
  return flags;
}

std::string time_word(double seconds) {
  if (seconds < 1e-3) return fmt::format("{:g}us", seconds * 1e6);
  if (seconds < 1) return fmt::format("{:g}ms", seconds * 1e3);
  if (seconds > 60 && std::fmod(seconds, 60) == 0) return fmt::format("{:g}m", seconds / 60);
  return fmt::format("{:g}s", seconds);
}

std::string size_word(std::uint64_t bytes) { return replace_all(format_bytes(bytes), " ", ""); }

}  // namespace gpulife
