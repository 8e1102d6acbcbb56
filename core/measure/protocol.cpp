#include "measure/protocol.hpp"

#include <type_traits>

#include "record/sample.hpp"

namespace gpulife {
namespace {

template <class Visit>
void visit_job(Job& job, const Visit& visit) {
  visit("task", job.task);
  visit("plugin", job.plugin);
  visit("platform", job.platform);
  visit("platform_ordinal", job.platform_ordinal);
  visit("device", job.devices);
  visit("uuid", job.uuids);
  visit("pci", job.pci_addresses);
  visit("devices_before_hiding", job.devices_before_hiding);
  visit("other_program", job.other_program);
  visit("source_kind", job.source_kind);
  visit("source", job.source);
  visit("source_path", job.source_path);
  visit("build_options", job.build_options);
  visit("context_mode", job.context_mode);
  visit("buffer_bytes", job.buffer_bytes);
  visit("start_together", job.start_together);
  visit("library", job.library);
  visit("directory", job.directory);
  visit("probe.workload", job.probe.workload);
  visit("probe.memory", job.probe.memory);
  visit("probe.monitor", job.probe.monitor);
  visit("probe.host_allowance", job.probe.host_allowance);
  visit("probe.device_bytes", job.probe.device_bytes);
  visit("probe.milliseconds", job.probe.milliseconds);
  visit("probe.kernel_rounds", job.probe.kernel_rounds);
  visit("probe.numa_node", job.probe.numa_node);
  visit("probe.cpus", job.probe.cpus);
}

template <class Value>
void put_member(std::string& bytes, std::string_view name, const Value& value) {
  if constexpr (std::is_integral_v<Value>) {
    append_field(bytes, name, std::to_string(value));
  } else if constexpr (std::is_same_v<Value, std::string>) {
    append_field(bytes, name, value);
  } else {
    for (const auto& element : value) put_member(bytes, name, element);
  }
}

template <class Value>
void take_member(const std::string& text, Value& value) {
  if constexpr (std::is_integral_v<Value>) {
    value = static_cast<Value>(std::stoull(text));
  } else if constexpr (std::is_same_v<Value, std::string>) {
    value = text;
  } else {
    take_member(text, value.emplace_back());
  }
}

}  // namespace

const char* error_class_name(int number) {
  constexpr std::array names{error_class::fault,        error_class::absent,
                             error_class::busy,         error_class::out_of_memory,
                             error_class::installation, error_class::passing};
  const auto index = static_cast<std::size_t>(number);
  return index < names.size() ? names.at(index) : error_class::fault;
}

void append_field(std::string& bytes, std::string_view name, std::string_view value) {
  bytes.append(name).append(1, '\0').append(value).append(1, '\0');
}

Fields decode_fields(std::string_view bytes) {
  Fields fields;
  while (true) {
    const auto name_end = bytes.find('\0');
    if (name_end == std::string_view::npos) return fields;
    const auto value_end = bytes.find('\0', name_end + 1);
    if (value_end == std::string_view::npos) return fields;
    fields.emplace_back(bytes.substr(0, name_end),
                        bytes.substr(name_end + 1, value_end - name_end - 1));
    bytes.remove_prefix(value_end + 1);
  }
}

std::string encode_job(Job job) {
  std::string bytes;
  visit_job(job, [&](std::string_view name, const auto& value) { put_member(bytes, name, value); });
  return bytes;
}

Job decode_job(std::string_view bytes) {
  Job job;
  for (const auto& field : decode_fields(bytes)) {
    visit_job(job, [&](std::string_view name, auto& value) {
      if (name == field.first) take_member(field.second, value);
    });
  }
  return job;
}

}  // namespace gpulife
