#include "measure/supervisor/worker_sample.hpp"

#include <fmt/core.h>
#include <sys/wait.h>

#include <algorithm>

#include "linux/signals.hpp"
#include "measure/supervisor/worker_report.hpp"
#include "record/text/failure_text.hpp"
#include "support/clock.hpp"
#include "support/text.hpp"

namespace gpulife {
namespace {

// A driver can scribble on the page, so nothing from it is used as an index unchecked.
Step open_step(const SharedPage& page) {
  const auto index = static_cast<std::size_t>(page.open_step);
  return index < all_steps.size() ? all_steps.at(index) : Step::spawn;
}

void add_step(Sample& sample, Step step, std::int64_t wall_ns, const CpuTime& cpu) {
  const auto seconds = [](std::int64_t microseconds) {
    return static_cast<double>(std::max<std::int64_t>(0, microseconds)) / 1e6;
  };
  sample.seconds[step] = to_seconds(std::max<std::int64_t>(0, wall_ns));
  sample.worker.user_seconds[step] = seconds(cpu.user_us);
  sample.worker.system_seconds[step] = seconds(cpu.system_us);
}

void add_device_times(Sample& sample, Step step, const StepEntry& entry, std::size_t devices) {
  if (entry.device_ns[0] <= 0 || devices > itemised_devices) return;
  for (std::size_t position = 0; position < devices; ++position) {
    const auto spent_ns = std::max<std::int64_t>(0, entry.device_ns.at(position));
    sample.worker.device_seconds[step].push_back(to_seconds(spent_ns));
  }
}

// What a killed worker had spent on the step that it did not finish.
void add_unfinished_times(Sample& sample, const WorkerResult& worker, std::int64_t last_end_ns) {
  const auto& entry = worker.page.steps.at(index_of(open_step(worker.page)));
  if (entry.end_ns != 0 || worker.last_progress == 0) return;
  const auto note = [&](const char* name, double seconds) {
    if (seconds > 0) sample.metrics[name] = {seconds, "s"};
  };
  // Listing the devices comes before the context, and is in no step.
  const auto untimed_ns = open_step(worker.page) == Step::context ? worker.page.gate_ns : 0;
  note(metric_key::unfinished_step, to_seconds(worker.killed_ns - last_end_ns - untimed_ns));
  note(metric_key::unfinished_call, to_seconds(worker.killed_ns) - worker.last_progress);
  note(metric_key::unfinished_slowest_device, to_seconds(std::ranges::max(entry.device_ns)));
}

void add_times(Sample& sample, const WorkerResult& worker, std::size_t devices) {
  const auto& page = worker.page;
  std::int64_t last_end_ns = worker.spawned_ns;
  for (const Step step : all_steps) {
    const auto& entry = page.steps.at(index_of(step));
    const bool gave_wrong_result = step == Step::launch && sample.status == status::wrong_result;
    if (entry.end_ns == 0 || gave_wrong_result) continue;
    const auto begin_ns = step == Step::spawn ? worker.spawned_ns : entry.begin_ns;
    add_step(sample, step, entry.end_ns - begin_ns, entry.cpu);
    add_device_times(sample, step, entry, devices);
    last_end_ns = entry.end_ns;
  }
  if (worker.killed) add_unfinished_times(sample, worker, last_end_ns);
  if (!sample.ok()) return;
  add_step(sample, Step::exit, worker.reaped_ns - last_end_ns,
           {worker.cpu.user_us - page.cpu_so_far.user_us,
            worker.cpu.system_us - page.cpu_so_far.system_us});
  if (page.check_ns > 0) sample.worker.check_seconds = to_seconds(page.check_ns);
  sample.total_seconds = to_seconds(worker.reaped_ns - worker.spawned_ns - page.gate_ns);
}

void add_failure(Sample& sample, const WorkerResult& worker, const Job& job) {
  Failure failure{.step = std::string(name_of(open_step(worker.page))),
                  .call = worker.page.open_call.data(),
                  .process_state = worker.process_state,
                  .wait_channel = worker.wait_channel,
                  .unkillable = worker.reaped_ns == 0};
  const auto position = static_cast<std::size_t>(worker.page.open_device);
  if (position < job.devices.size()) failure.device = static_cast<int>(job.devices[position]);

  if (auto own_account = reported(worker.report, "#status"); !own_account.empty()) {
    sample.status = std::move(own_account);
    failure.call = reported(worker.report, "#call");
    failure.error = reported(worker.report, "#error");
    failure.error_class = reported(worker.report, "#error_class");
    failure.code = parse_integer(reported(worker.report, "#code"));
    failure.detail = trim(reported(worker.report, "#detail").substr(0, 4000));
  } else if (worker.killed) {
    sample.status = status::timeout;
  } else if (WIFSIGNALED(worker.wait_status)) {
    sample.status = status::crash;
    failure.error = signal_name(WTERMSIG(worker.wait_status));
  } else if (worker.wait_status != 0 || open_step(worker.page) != Step::exit) {
    sample.status = status::crash;
    failure.error = exit_error(WEXITSTATUS(worker.wait_status));
  } else {
    return;
  }
  sample.failure = failure;
}

Step step_of_first_output(const SharedPage& page) {
  for (const Step step : all_steps) {
    if (page.steps.at(index_of(step)).output_bytes > 0) return step;
  }
  return open_step(page);
}

}  // namespace

Sample sample_from(const WorkerResult& worker, const Job& job) {
  Sample sample;
  add_failure(sample, worker, job);
  // A probe's steps are not those of a lifecycle.
  if (job.task != task::probe) add_times(sample, worker, job.devices.size());
  add_reported_results(sample, worker.report);
  if (worker.page.visible_devices >= 0) sample.worker.visible_devices = worker.page.visible_devices;
  if (auto text = trim(worker.output); !text.empty()) {
    sample.output = {std::string(name_of(step_of_first_output(worker.page))), std::move(text)};
  }
  return sample;
}

}  // namespace gpulife
