#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "findings/gpu_growth.hpp"
#include "findings/node_tuning.hpp"
#include "findings/remedies/remedy_table.hpp"
#include "findings/vendor.hpp"
#include "linux/file_systems.hpp"
#include "record/text/series_text.hpp"
#include "support/shell.hpp"
#include "support/units.hpp"

// The rows of the table of remedies that name no vendor.
namespace gpulife {
namespace {

NodeRemedies node_cache(const NodeSubject& subject) {
  const auto& facts = subject.overview.facts;
  const bool is_broken =
      facts.contains(fact_key::cache_disabled_by) || facts.contains(fact_key::cache_problem);
  const double build = median_of(subject.overview, Step::build).value_or(0);
  if (!is_broken && build < node_tuning::uncached_build_seconds) return {};
  // Without a cache, a driver also compiles its own kernels, in other steps.
  return {{.trial = trial_kind::private_cache,
           .order = NodeOrder::cache,
           .change = [](Condition& condition) { condition.cache = "private"; },
           .seconds_at_stake = is_broken ? std::nullopt : std::optional(build)}};
}

ProgramRemedies program_cache(const ProgramSubject& subject) {
  const auto variable = subject.platform_fact(fact_key::cache_variable);
  if (!is_shell_name(variable)) return {};
  const double seconds = subject.part_seconds;
  const double building = seconds_of(subject.run, Step::build).value_or(0) +
                          seconds_of(subject.run, Step::kernel).value_or(0);
  const auto off = subject.platform_fact(fact_key::cache_disabled_by);
  const auto problem = subject.platform_fact(fact_key::cache_problem);
  const auto file_system = subject.platform_fact(fact_key::cache_file_system);
  auto remedy = cache_remedy(subject, "the driver", variable, seconds);
  if (!off.empty()) {
    remedy.evidence = off + " turns the driver's compile cache off.";
    remedy.environment[off.substr(0, off.find('='))] = std::nullopt;
    remedy.lasting_fix = fmt::format("Remove {} where it is set.", off);
    const bool is_local =
        subject.program.home == HomeDirectory::local && !is_network_file_system(file_system);
    if (problem.empty() && (is_local || !subject.variable(variable).empty()))
      only_switch_on(remedy, "the driver");
  } else if (!problem.empty()) {
    remedy.evidence = fmt::format("The driver cannot write its compile cache: {}.", problem);
  } else if (is_network_file_system(file_system)) {
    remedy.evidence = fmt::format("The driver's compile cache is on {}.", file_system);
  } else if (subject.program.caches_were_warm && building >= trace_tuning::noticeable_seconds) {
    remedy.evidence = fmt::format("Building kernels took {}, though the program had run before.",
                                  format_duration(building));
  } else {
    return {};
  }
  return {remedy};
}

// The variables that may change a driver's speed, of those that pass the test.
template <class Test>
Strings tuning_variables(const Facts& environment, const Test& is_suspect) {
  Strings names;
  for (const auto& [name, value] : environment) {
    if (role_of_variable(name) == VariableRole::tunes && is_suspect(name)) names.push_back(name);
  }
  return names;
}

ProgramRemedies program_variables(const ProgramSubject& subject) {
  const auto& process = subject.process;
  const auto names = tuning_variables(subject.program.environment, [&](const std::string& name) {
    const auto folder = reader_of_variable(name).folder;
    const bool is_read =
        folder == api_of(process.backend).folder || folder == maker_of(process).folder;
    // Removing a cache's place would send the trials' files to the home directory.
    const bool has_own_remedy =
        subject.platform_fact(fact_key::cache_disabled_by).starts_with(name + "=") ||
        name == subject.platform_fact(fact_key::cache_variable) ||
        std::ranges::count(remedy_table(), name, &RemedyKind::variable) > 0;
    const bool names_place = subject.variable(name).starts_with('/');
    return is_read && !has_own_remedy && !names_place && is_shell_name(name);
  });
  if (names.empty()) return {};
  return {narrowed_to({.seconds_at_stake = subject.part_seconds,
                       .cost = "You lose what the setting was for.",
                       .is_group = true,
                       .lasting_fix = "Remove the setting where it is made."},
                      names)};
}

NodeRemedies node_gpus(const NodeSubject& subject) {
  if (!subject.first_on_its_gpus || subject.platform.devices.size() < 2 ||
      subject.platform.visibility_variable.empty() ||
      subject.part_seconds < node_tuning::worth_a_trial ||
      evident_growth(subject.overview, subject.devices_alone, subject.backend))
    return {};
  NodeRemedy remedy{trial_kind::one_visible, NodeOrder::visible_gpus,
                    [](Condition& condition) { condition.hide = true; }};
  const auto& alone = subject.devices_alone;
  if (const auto total = alone.empty() ? std::nullopt : median_of(*alone[0], Column::total))
    remedy.seconds_at_stake = median_of(subject.overview, Column::total).value_or(0) - *total;
  return {remedy};
}

// Only the last GPUs are hidden, so that each one in use keeps its number. The saved line narrows
// what a later job is given, and so never names another job's GPU. No trace shows whether a later
// job's ranks choose among them.
ProgramRemedies program_gpus(const ProgramSubject& subject) {
  const auto* backend = subject.backend();
  if (backend == nullptr || backend->platforms.empty() || subject.process.devices.empty() ||
      !api_named(backend->name).single_platform)
    return {};
  const auto& platform = backend->platforms[0];
  const auto& variable = platform.visibility_variable;
  std::size_t needed = 0;
  std::size_t users = 0;
  for (const auto& process : subject.program.trace.series) {
    users += process.devices.empty() ? 0U : 1U;
    for (const auto& device : process.devices)
      needed = std::max(needed, static_cast<std::size_t>(device.index) + 1);
  }
  // Several processes may each have been given a GPU of their own, as number 0.
  if (users > 1 || needed >= platform.devices.size() || !is_shell_name(variable)) return {};
  Strings first;
  while (first.size() < needed) first.push_back(std::to_string(first.size()));
  auto given = split_list(subject.variable(variable));
  given.resize(std::min(given.size(), needed));
  return {{.title = "only the GPUs that it uses",
           .evidence = fmt::format("The driver starts {} GPUs, and the program needs the first {}.",
                                   platform.devices.size(), needed),
           .seconds_at_stake = subject.part_seconds,
           .only_if = fmt::format("all of the job's processes on a node need only {} together",
                                  counted(needed, "GPU")),
           .environment = {{variable, join(given.empty() ? first : given, ",")}},
           .expressions = {{variable, fmt::format(R"sh("$(echo "${{{}-{}}}" | cut -d, -f1-{})")sh",
                                                  variable, join(first, ","), needed)}},
           .cost = "Programs cannot see the other GPUs."}};
}

// Extra contexts would be refused in exclusive mode, and could take memory from someone's job.
bool can_share_gpu(const NodeSubject& subject) {
  const auto mode = device_fact(subject.overview, fact_key::compute_mode);
  return subject.first_on_its_gpus && !runs_on_cpu(subject.overview) &&
         !had_other_process(subject.overview) && (mode.empty() || mode == "default");
}

NodeRemedies node_holder(const NodeSubject& subject) {
  const bool is_off = device_fact(subject.overview, fact_key::persistence) == "off";
  if (!can_share_gpu(subject) ||
      (!is_off && subject.part_seconds < node_tuning::worth_seeking_gain))
    return {};
  return {{.trial = trial_kind::held_open,
           .order = is_off ? NodeOrder::idle_driver : NodeOrder::gain_by_holding,
           .change = [](Condition& condition) { condition.held_open = true; },
           .relative_cost = node_tuning::cost_of_held_sample,
           .seconds_at_stake = is_off ? std::nullopt : std::optional(subject.part_seconds)}};
}

ProgramRemedies program_holder(const ProgramSubject& subject) {
  const double seconds = subject.part_seconds;
  const auto backend = holding_backend(subject.process);
  if (backend.empty()) return {};
  const bool is_off = device_fact(subject.process, fact_key::persistence) == "off";
  return {{.title = "the driver kept started",
           .evidence = fmt::format("Starting the driver, and the exit that stops it, took {}.",
                                   format_duration(seconds)),
           .seconds_at_stake = seconds,
           .held_backend = backend,
           .cost =
               "A few MiB of GPU memory, and no GPU can be reset meanwhile. 'gpulife hold' pays "
               "for one start itself, so put it around many runs.",
           .lasting_fix =
               is_off ? "Persistence mode, which root can turn on, gives a part of this." : ""}};
}

std::string cpu_list(const std::vector<std::uint32_t>& cpus) {
  Strings ranges;
  for (std::size_t first = 0, last = 0; first < cpus.size(); first = ++last) {
    while (last + 1 < cpus.size() && cpus[last + 1] == cpus[last] + 1) ++last;
    ranges.push_back(fmt::format("{}-{}", cpus[first], cpus[last]));
  }
  return join(ranges, ",");
}

// Linux takes memory from the node of the CPU that first touches it, so binding CPUs is enough.
ProgramRemedies near_numa_node(const ProgramSubject& subject) {
  const auto& nodes = subject.program.numa_nodes;
  std::set<int> near;
  for (const auto& process : subject.program.trace.series) {
    for (const auto& device : process.devices)
      near.insert(parse_integer(fact(device.facts, fact_key::numa_node)).value_or(-1));
  }
  if (nodes.size() < 2 || near.size() != 1 || !nodes.contains(*near.begin())) return {};
  return {{.title = "on the CPUs near its GPU",
           .evidence = fmt::format("The GPU is on NUMA node {}, and the job may use {} nodes.",
                                   *near.begin(), nodes.size()),
           .seconds_at_stake = subject.part_seconds,

           .wrapper = {"taskset", "-c", cpu_list(nodes.at(*near.begin()))},
           .cost = "Fewer CPUs."}};
}

NodeRemedies without_layers(const NodeSubject& subject) {
  if (!subject.first_on_its_gpus || subject.part_seconds < node_tuning::worth_a_trial) return {};
  NodeRemedies all;
  for (const auto& layer : layers_before(subject.node, subject.overview)) {
    if (layer.bypass.empty()) continue;
    all.push_back({layer.trial, NodeOrder::layer,
                   [layer](Condition& condition) { condition.environment = layer.bypass; }});
  }
  return all;
}

NodeRemedies healthy_peer(const NodeSubject& subject) {
  const auto gpus = most_unequal_peers(subject.devices_alone);
  if (!gpus) return {};
  return {{.trial = trial_kind::healthy_peer,
           .order = NodeOrder::slow_gpu,
           .change = [](Condition& condition) { condition.hide = true; },
           .gpus = gpus,
           .seconds_at_stake = gpus->gap}};
}

// This trial is the remedy turned round: it shows what starting fewer processes would save.
NodeRemedies several_processes(const NodeSubject& subject) {
  if (!can_share_gpu(subject) || subject.part_seconds < node_tuning::worth_seeking_gain) return {};
  return {{trial_kind::processes, NodeOrder::queueing,
           [](Condition& condition) { condition.processes = node_tuning::processes_together; },
           node_tuning::cost_of_processes_together}};
}

}  // namespace

RemedyKinds general_remedies() {
  return {// A driver also compiles when it makes a context, and when it first launches a kernel.
          {.id = "driver-cache",
           .acts_on = {{}, {startup_kind::compile, startup_kind::driver, startup_kind::child}},
           .for_node = node_cache,
           .for_program = program_cache,
           .order = ProgramOrder::driver_cache},
          {.id = "without-variables",
           .acts_on = {{Step::build, Step::kernel}, {startup_kind::driver}},
           .for_program = program_variables,
           .order = ProgramOrder::variables,
           .safety = {"the rest of the program's work does not need it", unseen_work}},
          {.id = "own-gpus",
           .acts_on = {{Step::discovery, Step::context, Step::release, Step::exit}},
           .for_node = node_gpus,
           .for_program = program_gpus,
           .order = ProgramOrder::other_gpus},
          {.id = "hold",
           .acts_on = {{Step::discovery, Step::exit}},
           .for_node = node_holder,
           .for_program = program_holder,
           .order = ProgramOrder::holding},
          {.id = "numa-node",
           .acts_on = {{}, {startup_kind::driver}},
           .for_program = near_numa_node,
           .order = ProgramOrder::cpus,
           .safety = {"the job has this node and GPU, and needs no more CPUs"}},
          {.id = "without-layers",
           .acts_on = {{Step::spawn, Step::load, Step::discovery, Step::context, Step::buffer,
                        Step::release, Step::exit}},
           .for_node = without_layers},
          {.id = "healthy-peer", .for_node = healthy_peer},
          {.id = "fewer-processes",
           .acts_on = {{Step::discovery, Step::context, Step::release}},
           .for_node = several_processes}};
}

}  // namespace gpulife
