#pragma once

#include "compare/table_sampling.hpp"
#include "features/probe/probe_plan.hpp"

namespace gpulife {

// Surveys the node for a probe: its record before any sample, and the trials that are to fill it.
// Throws InputError.
std::pair<Record, Trials> prepare_probe(Executor& executor, const ProbeRequest& request);

// Makes the trial's workload go on for so long in its next samples, on top of its timeout.
void set_duration(Trial& trial, double seconds);

// Without limits it allows itself 15 s, the survey included. Throws InputError.
Record run_probe(Executor& executor, const ProbeRequest& request, const SamplingLimits& limits);

// Adds the short forms of all probes to a doctor's record, in about so many seconds.
void add_short_probes(Executor& executor, const std::vector<Target>& targets,
                      const TableRequest& request, double seconds, Record& record);

}  // namespace gpulife
