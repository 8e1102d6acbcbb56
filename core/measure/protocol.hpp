#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "record/step.hpp"

// What passes between the supervisor and a worker, in one anonymous file:
//
//     [SharedPage, mapped by both] [the job's fields] [the worker's report fields]
//
// The worker only stores to the page, so reporting a step wakes nobody and disturbs no timing.
namespace gpulife {

inline constexpr int channel_descriptor = 3;
inline constexpr int gate_descriptor = 4;  // A pipe; the gate opens when the supervisor closes it.
inline constexpr std::size_t itemised_devices = 64;

// A worker that is started under this name has no job, and serves a SignalWitness.
inline constexpr const char* witness_name = "signal-witness";
inline constexpr int no_sender = -1;

// A worker reports the processor time of each step in this form, in microseconds.
struct CpuTime {
  std::int64_t user_us = 0;
  std::int64_t system_us = 0;
};

// A worker fills in one of these for each step, on the shared page.
struct StepEntry {
  std::int64_t begin_ns = 0;
  std::int64_t end_ns = 0;  // 0 until the step has succeeded.
  CpuTime cpu;
  std::int64_t output_bytes = 0;  // Printed by the end of the step.
  std::array<std::int64_t, itemised_devices> device_ns{};
};

// A worker keeps its times and its current call here. The executor can read them even after the
// worker has hung or crashed.
struct SharedPage {
  std::int32_t supervisor_pid = 0;
  std::uint32_t job_bytes = 0;
  std::int32_t open_step = 0;
  std::int32_t open_device = -1;
  std::array<char, 64> open_call{};
  std::int32_t at_gate = 0;
  std::int32_t visible_devices = -1;
  std::int64_t gate_ns = 0;
  std::int64_t check_ns = 0;
  CpuTime cpu_so_far;
  std::array<StepEntry, all_steps.size()> steps{};
};

// The record's word for one of the plug-in interface's GPULIFE_ERROR_* numbers.
const char* error_class_name(int number);

// A job and a report travel as such a list of names and values. A name may come several times.
using Fields = std::vector<std::pair<std::string, std::string>>;

void append_field(std::string& bytes, std::string_view name, std::string_view value);
// Drops a last field that was cut short.
Fields decode_fields(std::string_view bytes);

namespace task {
inline constexpr const char* sample = "sample";
inline constexpr const char* hold = "hold";
inline constexpr const char* survey = "survey";
// A survey and then, where the API has a single platform, a sample of every device.
inline constexpr const char* all_devices = "all-devices";
inline constexpr const char* isolate = "isolate";
inline constexpr const char* monitor = "monitor";
inline constexpr const char* probe = "probe";
}  // namespace task

// A job carries these for a probe: all that it needs beyond its device and `buffer_bytes`.
struct ProbeOrders {
  std::string workload;
  std::string memory;
  std::string monitor;               // A plug-in that has answered before; empty for none.
  std::uint64_t host_allowance = 0;  // Bytes that it may allocate.
  std::uint64_t device_bytes = 0;    // In all, for where nothing tells how much is free.
  std::uint64_t milliseconds = 0;    // For which it may go on.
  std::uint32_t kernel_rounds = 0;
  std::uint32_t numa_node = 0;
  std::vector<std::uint32_t> cpus;  // Of that node; empty to stay unbound.
};

// A job tells one worker what to do: the task, the plug-in, the devices and the program to build.
struct Job {
  std::string task = task::sample;
  std::string plugin;
  std::string platform;
  std::uint32_t platform_ordinal = 0;
  std::vector<std::uint32_t> devices;  // Numbered as they are with none hidden.
  std::vector<std::string> uuids;
  std::vector<std::string> pci_addresses;
  std::uint32_t devices_before_hiding = 0;  // 0 if none is hidden.
  bool other_program = false;
  std::string source_kind;
  std::string source;
  std::string source_path;
  std::string build_options;
  std::string context_mode;
  std::uint64_t buffer_bytes = 4096;
  bool start_together = false;
  std::string library;    // To isolate.
  std::string directory;  // For the isolating files.
  ProbeOrders probe;
};

std::string encode_job(Job job);
Job decode_job(std::string_view bytes);

}  // namespace gpulife
