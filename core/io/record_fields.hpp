#pragma once

#include "model/record.hpp"

// The record's keys, listed once for the reader and the writer. `io.always` writes a key even when
// it is empty, `io.required` also refuses a file without it, and plain `io` leaves an empty one
// out.
namespace gpulife {

template <class IO>
void fields(IO& io, Failure& failure) {
  io("step", failure.step);
  io("call", failure.call);
  io("error", failure.error);
  io("code", failure.code);
  io("error_class", failure.error_class);
  io("device", failure.device);
  io("detail", failure.detail);
  io("process_state", failure.process_state);
  io("wait_channel", failure.wait_channel);
  io("unkillable", failure.unkillable);
  io("described", failure.described);
}

template <class IO>
void fields(IO& io, DriverOutput& output) {
  io("step", output.step);
  io("text", output.text);
}

template <class IO>
void fields(IO& io, Metric& metric) {
  io.signed_number("value", metric.value);
  io.always("unit", metric.unit);
}

template <class IO>
void fields(IO& io, ProfileEntry& entry) {
  io.always("step", entry.step);
  io.always("kind", entry.kind);
  io("name", entry.name);
  io("where", entry.where);
  io("caller", entry.caller);
  io("request", entry.request);
  io("calls", entry.calls);
  io.always("seconds", entry.seconds);
  io("at", entry.at);
  io("code", entry.code);
}

template <class IO>
void fields(IO& io, Observation& observation) {
  io.required("name", observation.quantity.name);
  io("bytes", observation.quantity.bytes);
  io("gap_seconds", observation.quantity.gap_seconds);
  io.always("unit", observation.unit);
  io("values", observation.values);
  io("counts", observation.counts);
  io("skipped", observation.skipped);
}

template <class IO>
void fields(IO& io, Reading& reading) {
  io("at", reading.at);
  io("clock_mhz", reading.clock_mhz);
  io("performance_state", reading.performance_state);
  io("throttles", reading.throttles);
  io("processes", reading.processes);
}

template <class IO>
void fields(IO& io, LaunchPeriod& period) {
  io.required("begin", period.begin);
  io.required("seconds", period.seconds);
  io.required("launches", period.launches);
  io.required("host_seconds", period.host_seconds);
  io("device_seconds", period.device_seconds);
  io("worst_seconds", period.worst_seconds);
  io("state", period.state);
}

template <class IO>
void fields(IO& io, StartupPart& part) {
  io.required("kind", part.kind);
  io.always("name", part.name);
  io.required("seconds", part.seconds);
  io("package", part.package);
  io("file_system", part.file_system);
}

template <class IO>
void fields(IO& io, DriverStart& start) {
  io.always("at", start.at);
  io("library", start.library);
  io("python_line", start.python_line);
  io("program_line", start.program_line);
  io("late_variables", start.late_variables);
}

template <class IO>
void fields(IO& io, CacheUse& cache) {
  io.required("owner", cache.owner);
  io("problem", cache.problem);
  io("cause", cache.cause);
  io("directory", cache.directory);
  io("file_system", cache.file_system);
  io.always("seconds", cache.seconds);
}

template <class IO>
void fields(IO& io, RepeatedImport& repeated) {
  io.required("package", repeated.package);
  io.always("processes", repeated.processes);
  io.always("seconds", repeated.seconds);
}

template <class IO>
void fields(IO& io, StartupEvidence& evidence) {
  io("driver_start", evidence.driver_start);
  io("caches", evidence.caches);
  io("repeated_imports", evidence.repeated_imports);
  io("unobserved", evidence.unobserved);
}

template <class IO>
void fields(IO& io, Sample& sample) {
  io.always("status", sample.status);
  io.always("warmup", sample.warmup);
  io.always("round", sample.round);
  io("started", sample.started);
  io.always("seconds", sample.seconds);
  io("check_seconds", sample.check_seconds);
  io("total_seconds", sample.total_seconds);
  io("user_seconds", sample.user_seconds);
  io("system_seconds", sample.system_seconds);
  io("device_seconds", sample.device_seconds);
  io("column_seconds", sample.column_seconds);
  io("median_of", sample.median_of);
  io("process_seconds", sample.process_seconds);
  io("visible_devices", sample.visible_devices);
  io("metrics", sample.metrics);
  io("profile", sample.profile);
  io("observations", sample.observations);
  io("readings", sample.readings);
  io("stretches", sample.periods);
  io("ready_seconds", sample.ready_seconds);
  io("ready_event", sample.ready_event);
  io("startup", sample.startup);
  io("after_ready", sample.after_ready);
  io("startup_evidence", sample.startup_evidence);
  io("failure", sample.failure);
  io("output", sample.output);
}

template <class IO>
void fields(IO& io, Device& device) {
  io.always("index", device.index);
  io.always("name", device.name);
  io("type", device.type);
  io("uuid", device.uuid);
  io("pci", device.pci);
  io("visibility_token", device.visibility_token);
  io("facts", device.facts);
}

template <class IO>
void fields(IO& io, Platform& platform) {
  io.always("index", platform.index);
  io.always("name", platform.name);
  io.always("driver", platform.driver);
  io("visibility_variable", platform.visibility_variable);
  io("alone", platform.alone);
  io("facts", platform.facts);
  io.always("devices", platform.devices);
  io("failure", platform.failure);
}

template <class IO>
void fields(IO& io, InstalledDriver& driver) {
  io.always("name", driver.name);
  io("library", driver.library);
  io("path", driver.path);
  io("problem", driver.problem);
  io("unloadable", driver.unloadable);
  io("alone", driver.alone);
  io("platforms", driver.platforms);
}

template <class IO>
void fields(IO& io, Backend& backend) {
  io.always("name", backend.name);
  io.always("survey", backend.survey);
  io("facts", backend.facts);
  io("drivers", backend.drivers);
  io.always("platforms", backend.platforms);
}

template <class IO>
void fields(IO& io, Condition& condition) {
  io.always("workload", condition.workload);
  io("program", condition.program);
  io.always("cache", condition.cache);
  io("context", condition.context);
  io.always("processes", condition.processes);
  io.always("buffer_bytes", condition.buffer_bytes);
  io("source", condition.source);
  io("source_fingerprint", condition.source_fingerprint);
  io("build_options", condition.build_options);
  io.always("hide", condition.hide);
  io("held_open", condition.held_open);
  io("alone", condition.alone);
  io("environment", condition.environment);
  io("device", condition.device);
  io("numa_node", condition.numa_node);
  io("memory", condition.memory);
  io("described", condition.described);
}

template <class IO>
void fields(IO& io, Series& series) {
  io.always("backend", series.backend);
  io.always("platform", series.platform);
  io.always("driver", series.driver);
  io.always("gpus", series.gpus);
  io("devices", series.devices);
  io.always("condition", series.condition);
  io("side", series.side);
  io("trial", series.trial);
  io("baseline", series.baseline);
  io("hiding", series.hiding);
  io("stopped", series.stopped);
  io("facts", series.facts);
  io.required("samples", series.samples);
}

template <class IO>
void fields(IO& io, Finding& finding) {
  io.required("id", finding.id);
  io.always("severity", finding.severity);
  io.always("confirmed", finding.confirmed);
  io("summary", finding.summary);
  io("evidence", finding.evidence);
  io("seconds_lost", finding.seconds_lost);
  io("fix", finding.fix);
  io("commands", finding.commands);
  io.always("needs_root", finding.needs_root);
  io("cost", finding.cost);
}

template <class IO>
void fields(IO& io, Note& note) {
  io("id", note.id);
  io("arguments", note.arguments);
}

template <class IO>
void fields(IO& io, Node& node) {
  io.always("name", node.name);
  io("facts", node.facts);
  io("environment", node.environment);
}

template <class IO>
void fields(IO& io, Interval& interval) {
  io.required("run_id", interval.run_id);
  io("series", interval.series);
  io("sample", interval.sample);
  io("last", interval.last);
  io("interrupted", interval.interrupted);
  io("findings", interval.findings);
}

template <class IO>
void fields(IO& io, Record& record) {
  io.always("kind", record.kind);
  io("run_id", record.run_id);
  io("started", record.started);
  io("started_fraction", record.started_fraction);
  io("tool_version", record.tool_version);
  io("label", record.label);
  io("interrupted", record.interrupted);
  io.always("node", record.node);
  io("backends", record.backends);
  io.required("series", record.series);
  io.always("findings", record.findings);
  io.notes("notes", "note_ids", record.notes);
  io("settings", record.settings);
}

}  // namespace gpulife
