#include "features/check/check_status.hpp"

#include "features/check/gpu_states.hpp"

namespace gpulife {
namespace {

namespace plain_status {
constexpr int passed = 0;
constexpr int failed = 1;
constexpr int unchecked = 2;
}  // namespace plain_status

namespace nagios_status {
constexpr int fine = 0;
constexpr int warning = 1;
constexpr int critical = 2;
constexpr int unknown = 3;
}  // namespace nagios_status

}  // namespace

int unchecked_status(StatusRules rules) {
  return rules.nagios ? nagios_status::unknown : plain_status::unchecked;
}

int check_status(const Record& record, StatusRules rules, bool results_lost) {
  const auto health = health_of(record);
  if (health == NodeHealth::sick || (rules.strict && health != NodeHealth::proven))
    return rules.nagios ? nagios_status::critical : plain_status::failed;
  if (results_lost) return unchecked_status(rules);
  if (!rules.nagios) return plain_status::passed;
  if (health == NodeHealth::unproven) return nagios_status::unknown;
  return record.findings.empty() ? nagios_status::fine : nagios_status::warning;
}

}  // namespace gpulife
