#pragma once

#include <optional>
#include <vector>

#include "features/check/gpu_states.hpp"
#include "features/check/health_tuning.hpp"
#include "features/check/slowness.hpp"
#include "features/policy/public.hpp"
#include "findings/rule.hpp"

// The verdict of `gpulife check`, from its record. Only a critical finding may drain a node.
namespace gpulife {

// What the user asks of the node. The flags of `check` fill it in, and its rules read it.
struct HealthCriteria {
  double deadline = health_tuning::usual_deadline;
  std::optional<int> expected_gpus;
  TimeLimits limits;
  std::optional<Records> baseline;
  bool backends_named = false;  // Then each must work, whatever the others do.
  std::optional<Policy> policy;
  std::string node;  // The name by which the policy knows this node.

  health_tuning::DeadlineShares shares() const { return {deadline}; }
};

// A check's record together with its criteria, which is what the rules of `check` look at.
class CheckEvidence final : public Evidence {
 public:
  CheckEvidence(const Record& record, const HealthCriteria& criteria)
      : Evidence(record, faults_in_check(record)), criteria_(criteria) {}

  const HealthCriteria& criteria() const { return criteria_; }
  // A driver that cannot start, on a node whose GPUs another driver serves, is no reason to drain.
  bool tolerates(const Fault& fault) const override;

 private:
  const HealthCriteria& criteria_;
};

// All that are applied to a check's record.
Rules check_rules();

// The worst first. Each summary can stand alone as a drain reason.
std::vector<Finding> health_findings(const Record& record, const HealthCriteria& criteria);

// How many GPUs the flag or the policy asks for; 0 if neither does.
int gpus_expected(const Record& record, const HealthCriteria& criteria);

// This has no samples behind it, since the check then starts no worker.
Finding stuck_worker_finding(int pid, const std::string& state, const std::string& wait_channel);

// It stands for a check that could not be made, so that yesterday's metrics do not go on saying
// that all is well.
Record unchecked_record(const std::string& node, const std::string& label);

// Whether the series' times would raise a finding, and so are worth measuring again.
bool seems_slow(const Series& series, const HealthCriteria& criteria);

}  // namespace gpulife
