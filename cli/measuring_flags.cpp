#include "measuring_flags.hpp"

#include "support/units.hpp"

namespace gpulife {
namespace {

std::uint64_t buffer_bytes_from(const Arguments& arguments) {
  if (!arguments.has("buffer-size")) return default_buffer_bytes;
  constexpr std::uint64_t room_for_result = 1024;
  const auto text = arguments.text("buffer-size");
  const auto bytes = parse_bytes(text).value_or(0);
  if (bytes < room_for_result) reject_value("buffer-size", text, "a size from 1KiB, such as 64MiB");
  return bytes;
}

Selection selection_from(const Arguments& arguments) {
  Selection selection{.platform = arguments.text("platform"),
                      .device_type = arguments.choice("device-type", {"gpu", "cpu", "all"}),
                      .devices = arguments.list("devices")};
  for (const auto& name : arguments.list("backend")) add_once(selection.backends, lower(name));
  return selection;
}

Workload workload_from(const Arguments& arguments) {
  Workload workload;
  auto& condition = workload.condition;
  if (arguments.has("cache")) condition.cache = arguments.choice("cache", {"system", "cold"});
  condition.context = arguments.choice("context", {"shared", "per-device"});
  condition.processes = arguments.count("processes", 256).value_or(1);
  condition.buffer_bytes = buffer_bytes_from(arguments);
  condition.build_options = arguments.text("build-options");
  condition.hide = !arguments.has("no-hide");
  workload.timeout = arguments.duration("timeout").value_or(workload.timeout);
  if (arguments.has("source")) load_source(workload, arguments.text("source"));
  return workload;
}

}  // namespace

Strings measuring_flags_and(const Strings& more) {
  Strings names{"backend", "platform",      "device-type", "devices", "gpus",
                "no-hide", "runs",          "budget",      "timeout", "cache",
                "source",  "build-options", "buffer-size", "context", "processes",
                "steps",   "format",        "output",      "label",   "name"};
  names.insert(names.end(), more.begin(), more.end());
  return names;
}

TableRequest table_request_from(const Arguments& arguments) {
  return {selection_from(arguments),
          arguments.has("gpus") ? DeviceCounts(arguments.text("gpus")) : DeviceCounts(),
          workload_from(arguments)};
}

SamplingLimits limits_from(const Arguments& arguments) {
  return {arguments.count("runs", 10000), arguments.duration("budget")};
}

RecordTags tags_from(const Arguments& arguments) {
  return {arguments.text("name"), arguments.text("label")};
}

}  // namespace gpulife
