#include <fmt/core.h>

#include <algorithm>

#include "features/doctor/rules/doctor_rules.hpp"
#include "features/doctor/rules/waiting_tuning.hpp"
#include "measure/device_facts.hpp"
#include "support/shell.hpp"
#include "support/units.hpp"

// The medians leave out the listing of the devices and the warm-up. But those are what a user meets
// who starts one program now and then.
namespace gpulife {
namespace {

// Some steps of a first start that together took far longer than they did later.
struct SlowStart {
  std::string backend;
  const char* occasion;
  StepTimes first;
  StepTimes later;

  static double sum(const StepTimes& times) {
    double seconds = 0;
    for (const auto& entry : times) seconds += entry.second;
    return seconds;
  }
  double loss() const { return sum(first) - sum(later); }
  bool is_named(Step step) const {
    return first.contains(step) &&
           first.at(step) - later.at(step) >= waiting_tuning::named_share_of_loss * loss();
  }
  // Only the steps that grew are weighed, so that other slow steps cannot hide them.
  void add(Step step, double at_first, double afterwards) {
    if (at_first < waiting_tuning::slow_first_start.ratio * afterwards) return;
    first[step] = at_first;
    later[step] = afterwards;
  }
  bool stands_out() const {
    return waiting_tuning::slow_first_start.is_exceeded(sum(later), sum(first));
  }
  std::string text() const {
    Strings steps;
    for (const Step step : all_steps) {
      if (is_named(step)) steps.emplace_back(name_of(step));
    }
    return fmt::format("{} took {} {}{}, and {} later.", backend_title(backend),
                       format_duration(sum(first)), occasion,
                       said_if_known(" (in {})", spoken_list(steps)), format_duration(sum(later)));
  }
};

// A listing starts all of an API's drivers, so a driver that is always slow is not counted here.
SlowStart slow_listing(const Evidence& evidence, const Backend& backend) {
  SlowStart start{backend.name, "to list its devices at first"};
  for (const Step step : {Step::load, Step::discovery}) {
    std::optional<double> later;
    for (const auto* series : evidence.measured()) {
      if (series->backend == backend.name) later = std::max(later, median_of(*series, step));
    }
    double drivers = 0;
    for (const auto& driver : backend.drivers)
      drivers += driver.alone ? seconds_of(*driver.alone, step).value_or(0) : 0;
    const auto first = seconds_of(backend.survey, step);
    if (backend.survey.ok() && first && later) start.add(step, *first, std::max(*later, drivers));
  }
  return start;
}

// Drivers also compile kernels of their own, as late as a context's release.
bool was_compiling(const Series& series, Step step, double extra_seconds) {
  if (step <= Step::discovery) return false;
  if (step == Step::build || step == Step::kernel || step == Step::launch) return true;
  const auto& warm_up = series.samples[0];
  const auto& user = warm_up.worker.user_seconds;
  // A linker runs as a child process, whose time the worker only waits for.
  const bool built_anew =
      waiting_tuning::slow_first_start.ratio * median_sum(series, {Step::build}) <
      seconds_of(warm_up, Step::build).value_or(0);
  return (step == Step::release && built_anew) ||
         (user.contains(step) && user.at(step) >= waiting_tuning::compiling_share * extra_seconds);
}

std::vector<SlowStart> slow_warm_ups(const Evidence& evidence, bool compiling) {
  std::vector<SlowStart> starts;
  for (const auto kind : {trial_kind::overview, trial_kind::gpu_alone}) {
    for (const auto* series : evidence.measured(kind)) {
      const auto& warm_up = series->samples[0];
      if (!warm_up.warmup || !warm_up.ok()) continue;
      auto& start = starts.emplace_back(SlowStart{series->backend, "in the warm-up"});
      for (const auto& [step, seconds] : warm_up.seconds) {
        const double later = median_sum(*series, {step});
        if (step != Step::spawn && was_compiling(*series, step, seconds - later) == compiling)
          start.add(step, seconds, later);
      }
    }
  }
  return starts;
}

// Adds what the node's state says of the loss. True if an idle GPU will then be as slow again.
bool add_reasons(const Evidence& evidence, const SlowStart& start, FindingDraft& found) {
  const auto say = [&](const std::string& line) { add_once(found.evidence, line); };
  const auto remote = fact(evidence.backend(start.backend).facts, library_file_system_fact);
  say(said_if_known("The driver's library is on {}, a network file system.", remote));
  if (start.is_named(Step::load)) {
    say("Loading the library was slow, as it is when its files are not in the file cache.");
    if (!start.is_named(Step::discovery) && !start.is_named(Step::context)) {
      found.fix = {remote.empty()
                       ? "Run the doctor again after a pause. If it is slow again, the disk is "
                         "slow, or other work pushes the driver's files out of memory."
                       : "Keep the driver's libraries on a local disk."};
      return false;
    }
  }
  bool comes_again = false;
  for (const auto* gpu : evidence.devices()) {
    const bool sleeps = fact(gpu->facts, runtime_suspend_fact) == "on";
    const bool is_let_go = fact(gpu->facts, fact_key::persistence) == "off";
    if (sleeps)
      say(fmt::format("Runtime power management suspends {} when it is idle.", device_title(*gpu)));
    if (is_let_go) say(fmt::format("Persistence mode is off on {}.", device_title(*gpu)));
    if (sleeps && !found.fix.needs_root) {
      found.fix = {"Keep the GPU awake. This holds until the next boot.",
                   {},
                   as_root,
                   "The idle GPU draws more power, which drains a laptop's battery."};
    }
    if (sleeps) {
      add_once(found.fix.commands, "echo on | tee " + shell_word("/sys/bus/pci/devices/" +
                                                                 gpu->pci + "/power/control"));
    } else if (is_let_go && !found.fix.needs_root) {
      found.fix = {.sentence =
                       "Ask the administrator to turn on persistence mode. Without root, keep the "
                       "driver started while the job's script runs.",
                   .commands = {"gpulife hold -- ./job.sh"},
                   .cost = "The idle GPU draws more power."};
    }
    comes_again |= sleeps || is_let_go;
  }
  return comes_again;
}

FindingDrafts first_start_slow(const Evidence& evidence) {
  auto starts = slow_warm_ups(evidence, false);
  for (const auto& backend : evidence.record().backends)
    starts.push_back(slow_listing(evidence, backend));
  std::erase_if(starts, [](const SlowStart& start) { return !start.stands_out(); });
  if (starts.empty()) return {};
  const auto& worst = *std::ranges::max_element(starts, {}, &SlowStart::loss);
  FindingDraft found{
      .summary = fmt::format("The first start took {} longer than the next ones. A program that "
                             "starts after a pause may lose that every time.",
                             format_duration(worst.loss())),
      .fix = {"Leave the GPU idle for some minutes, and run the doctor again. If it is slow again, "
              "keep the driver started while the job's script runs.",
              {"gpulife hold -- ./job.sh"}}};
  for (const auto& start : starts) add_once(found.evidence, start.text());
  if (add_reasons(evidence, worst, found) || worst.loss() >= waiting_tuning::serious_first_start)
    found.severity = severity::warning;
  return {found};
}

FindingDrafts cache_filled(const Evidence& evidence) {
  FindingDraft found{
      .summary =
          "The first start was slow where the driver compiles, so it probably filled the "
          "compile cache.",
      .fix = {"No action is needed if the cache is kept. If every job shows this, as in a new "
              "container, put the cache in a directory that is kept between jobs."}};
  for (const auto& start : slow_warm_ups(evidence, true)) {
    if (start.stands_out()) add_once(found.evidence, start.text());
  }
  return if_evident(found);
}

}  // namespace

Rules first_start_rules() {
  return {{first_start_slow_id, scope::doctor, first_start_slow},
          {"cache-filled", scope::doctor, cache_filled}};
}

}  // namespace gpulife
