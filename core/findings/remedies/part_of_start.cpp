#include "findings/remedies/part_of_start.hpp"

#include <algorithm>
#include <map>

namespace gpulife {
namespace {

Strings plain_names(Strings kinds) {
  static const std::map<std::string, std::string> names{{startup_kind::compile, "compiling"},
                                                        {startup_kind::driver, "driver calls"},
                                                        {startup_kind::library, "library loading"},
                                                        {startup_kind::child, "subprocesses"},
                                                        {startup_kind::wait, "waiting"}};
  for (auto& kind : kinds) {
    if (names.contains(kind)) kind = names.at(kind);
  }
  return kinds;
}

}  // namespace

PartOfStart::PartOfStart(const ActsOn& acts_on, const Record& trace)
    : kinds_(acts_on.account_kinds) {
  Strings steps;
  for (const Step step : acts_on.steps) {
    steps.emplace_back(name_of(step));
    // A program often leaves the release of its contexts to its exit.
    has_exit_ |= step == Step::exit || step == Step::release;
    if (step == Step::build) add_once(kinds_, startup_kind::compile);
  }
  for (const auto& process : trace.series) {
    if (process.samples.empty()) continue;
    for (const auto& entry : process.samples.back().profile) {
      if (entry.kind == "api" && contains(steps, entry.step)) calls_.insert(entry.name);
    }
  }
  auto names = kinds_.empty() ? steps : plain_names(kinds_);
  if (has_exit_) add_once(names, std::string(name_of(Step::exit)));
  title_ = join(names, ", ");
}

// What is waited for may be any kind of work.
bool PartOfStart::has_work_of_others() const {
  return contains(kinds_, startup_kind::child) || contains(kinds_, startup_kind::wait);
}

bool PartOfStart::overlaps(const PartOfStart& other) const {
  const auto covers = [](const PartOfStart& one, const PartOfStart& two) {
    return one.has_work_of_others() ||
           std::ranges::any_of(two.kinds_,
                               [&](auto& kind) { return contains(one.kinds_, kind); }) ||
           std::ranges::any_of(two.calls_, [&](auto& call) {
             return one.includes({startup_kind::driver, call});
           });
  };
  return (has_exit_ && other.has_exit_) || covers(*this, other) || covers(other, *this);
}

// Only a process's own account has its children as such.
const std::vector<StartupPart>& PartOfStart::account(const Sample& run) const {
  return contains(kinds_, startup_kind::child) ? run.start.parts : run.start.account();
}

bool PartOfStart::includes(const StartupPart& part) const {
  if (part.name == cleanup_at_exit) return has_exit_;
  return contains(kinds_, part.kind) ||
         (part.kind == startup_kind::driver && calls_.contains(part.name));
}

double PartOfStart::seconds(const Sample& run) const {
  double seconds = 0;
  double exits = 0;
  for (const auto& part : account(run)) {
    if (includes(part)) (part.name == cleanup_at_exit ? exits : seconds) += part.seconds;
  }
  // The program's own exit is timed exactly, with the driver's destructors.
  return seconds + (has_exit_ ? std::max(exits, seconds_of(run, Step::exit).value_or(0)) : 0);
}

}  // namespace gpulife
