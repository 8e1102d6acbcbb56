#include "features/probe/probe_plan.hpp"

#include <fmt/core.h>

#include "features/probe/probe_results.hpp"
#include "features/probe/probe_tuning.hpp"
#include "linux/resources.hpp"
#include "record/facts/partitions.hpp"
#include "record/note_kind.hpp"
#include "record/text/series_text.hpp"
#include "support/sorting.hpp"

namespace gpulife {
namespace {

const NoteKind no_numa_nodes{"no-numa-nodes",
                             "The system shows no NUMA nodes, so no copy was bound to one."};
const NoteKind one_numa_node{
    "one-numa-node", "This job may use only one NUMA node, so there is no far one to compare."};
const NoteKind managed_left_out{"managed-left-out",
                                "Managed memory and SVM were left out, since they can hang a full "
                                "GPU; 'gpulife probe memory --managed' adds them."};
const NoteKind one_api_watched{
    "one-api-watched",
    "Jitter is watched through one API for each GPU; --backend {} chooses {}.",
    {Privacy::harmless, Privacy::harmless}};
const NoteKind first_device_probed{"first-device-probed",
                                   "Of several devices of one model, the {} probe measures only "
                                   "the first; --devices chooses others.",
                                   {Privacy::harmless}};

// One device through one API.
struct Subject {
  Target target;
  bool first_api = true;
  bool first_of_its_model = true;  // On this platform.

  const Device& device() const { return target.devices[0]; }
};

std::vector<Subject> subjects_among(const std::vector<Target>& targets) {
  std::vector<Subject> subjects;
  Strings addresses;
  for (const auto& target : targets) {
    Strings models;
    for (const auto& device : target.devices) {
      subjects.push_back({{target.backend, target.platform, {device}},
                          device.pci.empty() || !contains(addresses, device.pci),
                          !contains(models, device.name)});
      models.push_back(device.name);
    }
    for (const auto& device : target.devices) addresses.push_back(device.pci);
  }
  sort_descending_by(subjects, &Subject::first_api);
  return subjects;
}

class ProbePlanner {
 public:
  ProbePlanner(const ProbeRequest& request, const Executor& executor, Record& record)
      : request_(request),
        record_(record),
        numa_nodes_(usable_numa_nodes(executor.root)),
        host_allowance_(free_host_bytes(executor.root) / probe_tuning::host_memory_shares) {
    // Only one that has just answered: inside a probe's worker, its hang would be the sample's.
    for (const auto& [name, plugin] : executor.installation.monitors) {
      if (monitor_.empty() && !record.node.facts.contains(name + "_problem")) monitor_ = plugin;
    }
  }

  void add_transfer(const Subject& subject) {
    ++group_;
    const Condition copies{.workload = workload::transfer,
                           .buffer_bytes = request_.bytes.value_or(probe_tuning::usual_copy_bytes)};
    const bool can_hide = add_trial(subject, copies).series.hiding == hiding::unknown &&
                          !is_only_alone(subject.device());
    for (const auto& [node, cpus] : numa_nodes_) {
      auto bound = copies;
      bound.numa_node = node;
      auto& orders = add_trial(subject, bound).invocation.job.probe;
      orders.numa_node = static_cast<std::uint32_t>(node);
      orders.cpus = cpus;
    }
    if (can_hide) {
      auto among_neighbours = copies;
      among_neighbours.hide = false;
      add_trial(subject, among_neighbours);
    }
    if (numa_nodes_.size() < 2) {
      note(numa_nodes_.empty() ? no_numa_nodes() : one_numa_node());
    }
  }

  void add_memory(const Subject& subject) {
    if (is_passed_over_peer(subject)) return;
    ++group_;
    for (const std::string kind : {"device", "pinned", "mapped", "managed"}) {
      if (kind == "managed" && !request_.managed) continue;
      add_trial(subject,
                {.workload = workload::memory,
                 .buffer_bytes = request_.bytes.value_or(probe_tuning::usual_largest_allocation),
                 .memory = kind});
    }
    if (!request_.managed) note(managed_left_out());
  }

  void add_jitter(const Subject& subject) {
    if (!subject.first_api && request_.selection.backends.empty()) {
      const auto& backend = subject.target.backend->inventory.name;
      note(one_api_watched(backend, backend_title(backend)));
      return;
    }
    add_trial(subject, {.workload = workload::jitter});
    add_trial(subject, {.workload = workload::idle_gaps});
  }

  void add_leak(const Subject& subject) {
    if (!is_passed_over_peer(subject)) add_trial(subject, {.workload = workload::leak});
  }

  Trials trials;

 private:
  void note(const Note& note) { add_once(record_.notes, note); }

  bool is_passed_over_peer(const Subject& subject) {
    if (subject.first_of_its_model || !request_.selection.devices.empty()) return false;
    note(first_device_probed(request_.name));
    return true;
  }

  Trial& add_trial(const Subject& subject, Condition condition) {
    const auto& device = subject.device();
    condition.device = device.index;
    auto trial = make_trial(subject.target, {.condition = condition, .timeout = request_.timeout});
    trial.activity = probed_title(trial.series) + ", " + condition.workload;
    trial.group = group_;
    trial.warms_up = false;  // Each probe warms up inside its worker.
    auto& job = trial.invocation.job;
    job.task = task::probe;
    job.probe = {.workload = condition.workload,
                 .memory = condition.memory,
                 .monitor = device.is_cpu() ? "" : monitor_,
                 .host_allowance = host_allowance_,
                 .device_bytes = static_cast<std::uint64_t>(
                     parse_number(fact(device.facts, fact_key::memory_bytes)).value_or(0)),
                 .kernel_rounds = device.is_cpu() ? probe_tuning::kernel_rounds_on_cpu
                                                  : probe_tuning::kernel_rounds_on_gpu};
    return trials.emplace_back(std::move(trial));
  }

  const ProbeRequest& request_;
  Record& record_;
  std::map<int, std::vector<std::uint32_t>> numa_nodes_;
  std::uint64_t host_allowance_;
  std::string monitor_;
  int group_ = 0;
};

}  // namespace

const Strings& probe_names() {
  static const Strings names{workload::transfer, workload::memory, workload::jitter,
                             workload::leak};
  return names;
}

Trials plan_probe(const ProbeRequest& request, const std::vector<Target>& targets,
                  const Executor& executor, Record& record) {
  ProbePlanner planner(request, executor, record);
  for (const auto& subject : subjects_among(targets)) {
    if (request.name == workload::transfer) planner.add_transfer(subject);
    if (request.name == workload::memory) planner.add_memory(subject);
    if (request.name == workload::jitter) planner.add_jitter(subject);
    if (request.name == workload::leak) planner.add_leak(subject);
  }
  return std::move(planner.trials);
}

}  // namespace gpulife
