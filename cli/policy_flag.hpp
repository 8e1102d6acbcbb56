#pragma once

#include <optional>

#include "command.hpp"
#include "console.hpp"
#include "features/fleet/public.hpp"

namespace gpulife {

// The file that --policy names, without the rules that other flags override. Throws InputError.
std::optional<Policy> policy_from(const Arguments& arguments);

// What --policy adds to `show` and `diff`. Without that flag it changes nothing.
class SitePolicy {
 public:
  explicit SitePolicy(const Arguments& arguments);
  SitePolicy(const SitePolicy&) = delete;
  SitePolicy& operator=(const SitePolicy&) = delete;

  // The criteria with the policy's thresholds. They point into this object.
  Criteria with_thresholds(Criteria criteria) const;

  // Holds the nodes to the policy, and takes the findings that it mutes out of their records.
  void judge(FleetInput& input);
  void add_changes(const Comparison& comparison);
  void add_changes(const Rollout& rollout);

  // For a report that lists the breaches among its nodes' other troubles. Null without a policy.
  const Compliance* compliance() const { return policy_ ? &compliance_ : nullptr; }

  // Prints the report with the policy's section in it, unless its document has that already.
  void print(Output& output, Report report, bool document_has_it = false);
  // The command's status, or `bad_news` for a breach. If no document has had that section yet, it
  // goes to standard error.
  ExitStatus conclude(ExitStatus otherwise) const;

 private:
  std::optional<Policy> policy_;
  std::optional<OwnThresholds> thresholds_;
  Compliance compliance_;
  bool strict_;
  bool told_ = false;
};

}  // namespace gpulife
