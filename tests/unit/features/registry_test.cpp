#include "features/registry.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <set>

#include "findings/vendor.hpp"
#include "made_up_records.hpp"
#include "support/files.hpp"

namespace gpulife::testing::made_up {
namespace {

std::vector<Finding> raised_by(const Case& each, bool faulty) {
  auto findings = findings_of(each.make(faulty), each.criteria);
  std::erase_if(findings, [&](const Finding& finding) { return finding.id != each.id; });
  return findings;
}

std::size_t what_ifs_judged(const Record& record) {
  const Evidence evidence(record);
  return static_cast<std::size_t>(std::ranges::count_if(
      evidence.what_ifs(), [](const WhatIf& what_if) { return !what_if.judgements.empty(); }));
}

}  // namespace

TEST_CASE("each case raises its finding, with a fix in words") {
  for (const auto& each : all_cases()) {
    INFO(each.id, ": ", each.says);
    const auto findings = raised_by(each, true);
    CHECK(findings.size() == 1);
    for (const auto& finding : findings) {
      INFO(whole_text(finding));
      CHECK(finding.severity == each.severity);
      CHECK(contains(whole_text(finding), each.says));
      CHECK(!finding.fix.empty());
    }
  }
}

TEST_CASE("a near miss does not raise it, though it has the same trials") {
  for (const auto& each : all_cases()) {
    INFO(each.id, ": ", each.says);
    const auto findings = raised_by(each, false);
    CHECK((findings.empty() ? "" : findings[0].severity) == each.near_miss);
    CHECK(what_ifs_judged(each.make(false)) >= what_ifs_judged(each.make(true)));
  }
}

TEST_CASE("every rule has a case") {
  const auto cases = all_cases();
  for (const auto& rule : registry()) {
    INFO(std::string(rule.id));
    CHECK((rule.apply == nullptr || std::ranges::count(cases, rule.id, &Case::id) > 0));
  }
}

TEST_CASE("the registry and the manual list the same ids, each once") {
  Strings registered;
  for (const auto& rule : registry()) registered.emplace_back(rule.id);
  Strings documented;
  for (const auto& line : split(read_input(GPULIFE_SOURCE "/docs/findings.md"), '\n')) {
    if (line.starts_with("| `")) documented.push_back(split(line, '`')[1]);
  }
  std::ranges::sort(registered);
  std::ranges::sort(documented);
  CHECK(join(registered, " ") == join(documented, " "));
  CHECK(std::ranges::adjacent_find(registered) == registered.end());
}

TEST_CASE("a rule that two features use is listed once, but two rules of one id are not merged") {
  const Rule rule{"an-id", scope::doctor};
  CHECK(joined_rules({{rule}, {rule}}).size() == 1);
  CHECK(joined_rules({{rule}, {{"an-id", scope::trace}}}).size() == 2);
}

TEST_CASE("the list of vendors and their folders agree") {
  std::set<std::string> listed;
  std::set<std::string> described;
  for (const auto& names : vendor_list()) listed.emplace(names.folder);
  for (const auto& vendor : vendors()) described.insert(vendor.folder);
  CHECK(listed == described);
}

TEST_CASE("a sound node has no finding, and findings rank by severity and then by seconds") {
  CHECK(verdict_of(working()).empty());
  auto record = working({{Step::context, 0.5}, {Step::build, 0.2}});
  record.node.environment = {{"CUDA_DEVICE_MAX_CONNECTIONS", "32"}};
  record.series[0].facts["cache_disabled_by"] = "CUDA_CACHE_DISABLE=1";
  add_what_if(record, TrialKind("usual-connections"), {{Step::context, 0.45}, {Step::build, 0.2}});
  add_what_if(record, trial_kind::private_cache, {{Step::context, 0.5}});
  record.series.push_back(series(trial_kind::gpu_alone));
  record.series.back().samples = {failed(status::wrong_result, "launch")};
  CHECK(verdict_of(record) ==
        "wrong-result critical, cache-disabled warning, connections-high warning");
}

}  // namespace gpulife::testing::made_up
