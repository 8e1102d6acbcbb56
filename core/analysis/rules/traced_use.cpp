#include <fmt/core.h>

#include <algorithm>

#include "analysis/rules/rules.hpp"
#include "analysis/trace_summary.hpp"

namespace gpulife::rules {
namespace {

// In any run: one launch is enough to refute that there were none.
bool ever_launched(const Series& series) {
  return std::ranges::any_of(
      series.samples, [](const Sample& sample) { return sample.metrics.contains("first_launch"); });
}

// A claim that something never happened needs every process traced, to its own end.
bool saw_everything(const Record& record) {
  const auto was_cut_short = [](const Sample& sample) {
    return !sample.ok() && sample.status != status::error;
  };
  return record.notes.empty() && !record.interrupted &&
         std::ranges::none_of(record.series, [&](const Series& series) {
           return std::ranges::any_of(series.samples, was_cut_short);
         });
}

bool did_work(const Series& series, std::size_t position) {
  constexpr std::array kinds{"launches", "graph_launches", "bytes_to_device", "bytes_from_device",
                             "bytes_on_device"};
  return std::ranges::any_of(
      kinds, [&](const char* kind) { return device_metric(series, kind, position) > 0; });
}

std::string device_of(const Series& series, std::size_t position) {
  const auto& device = series.devices[position];
  return fmt::format("{} ({})", device_title(device), device.name);
}

// One line of evidence for each traced process's device that meets the test.
template <class Describe>
Result for_devices(const Evidence& evidence, Finding finding, const Describe& describe) {
  for (const auto& series : evidence.record().series) {
    for (std::size_t position = 0; position < series.devices.size(); ++position) {
      const std::string text = describe(series, position);
      if (!text.empty())
        finding.evidence.push_back(
            fmt::format("{} {} {}.", series.condition.program, text, device_of(series, position)));
    }
  }
  finding.confirmed = true;
  return finding.evidence.empty() ? Result() : finding;
}

}  // namespace

Result not_traced(const Evidence& evidence) {
  if (evidence.record().notes.empty()) return std::nullopt;
  return Finding{.severity = severity::warning,
                 .confirmed = true,
                 .summary = "Not all of the program could be traced, so calls may be missing.",
                 .evidence = evidence.record().notes,
                 .fix =
                     "Trace the dynamically linked program that uses the GPU directly, and keep "
                     "LD_AUDIT and GPULIFE_TRACE in its environment."};
}

Result no_gpu_api(const Evidence& evidence) {
  const auto& record = evidence.record();
  if (!saw_everything(record) ||
      std::ranges::count(record.series, "none", &Series::backend) < std::ssize(record.series))
    return std::nullopt;
  return Finding{.severity = severity::warning,
                 .confirmed = true,
                 .summary = "The program never called CUDA or OpenCL.",
                 .evidence = {"Every process was traced to its end, and none made such a call."},
                 .fix =
                     "Check that it is a build with GPU support, that it is told to use the GPU, "
                     "and that 'gpulife list' finds a driver."};
}

Result gpu_unused(const Evidence& evidence) {
  const auto& record = evidence.record();
  if (!saw_everything(record) || std::ranges::any_of(record.series, ever_launched))
    return std::nullopt;
  return for_devices(
      evidence,
      {.severity = severity::warning,
       .summary = "The program made a context, but never launched a kernel: its computing was not "
                  "done there.",
       .fix = "Look at the program's own choice of device; another driver will not help."},
      [](const Series& series, std::size_t position) {
        return device_metric(series, "contexts", position) > 0 ? "made a context on" : "";
      });
}

Result ran_on_cpu(const Evidence& evidence) {
  const auto launched_on = [](const Series& series, std::size_t position, bool cpu) {
    return series.devices[position].is_cpu() == cpu &&
           device_metric(series, "launches", position) +
                   device_metric(series, "graph_launches", position) >
               0;
  };
  const bool also_gpu = for_devices(evidence, {}, [&](const Series& series, std::size_t at) {
                          return launched_on(series, at, false) ? "yes" : "";
                        }).has_value();
  return for_devices(
      evidence,
      {.severity = also_gpu ? severity::info : severity::warning,
       .summary = also_gpu ? "Some of the program's kernels ran on a CPU device."
                           : "The program's kernels ran on a CPU device, not on a GPU.",
       .fix = "Have it choose a device of type GPU; 'gpulife list' shows what there is."},
      [&](const Series& series, std::size_t at) {
        return launched_on(series, at, true) ? "launched kernels on" : "";
      });
}

Result contexts_repeated(const Evidence& evidence) {
  return for_devices(
      evidence,
      {.severity = severity::warning,
       .summary =
           "The program makes a context again and again, and pays for Setup and Cleanup each time.",
       .fix = "Make one context at the start, and keep it.",
       .cost = "Its GPU memory stays in use."},
      [](const Series& series, std::size_t position) {
        const double made = device_metric(series, "contexts", position);
        return made >= 3 ? fmt::format("made {} contexts on", made) : "";
      });
}

Result context_unused(const Evidence& evidence) {
  if (!saw_everything(evidence.record()) ||
      std::ranges::none_of(evidence.record().series, ever_launched))
    return std::nullopt;
  return for_devices(
      evidence,
      {.severity = severity::warning,
       .summary = "The program makes contexts on devices that it never uses, which costs time and "
                  "their memory.",
       .fix = "Show each process only its own GPU (CUDA_VISIBLE_DEVICES), or choose the device "
              "before any other call."},
      [](const Series& series, std::size_t position) {
        const bool idle =
            device_metric(series, "contexts", position) > 0 && !did_work(series, position);
        return idle && !series.devices[position].is_cpu() ? "launched and copied nothing on" : "";
      });
}

}  // namespace gpulife::rules
