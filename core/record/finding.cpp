#include "record/finding.hpp"

#include "support/text.hpp"

namespace gpulife {
namespace {

std::string commands_on_one_line(const Finding& finding) { return join(finding.commands, "; "); }

}  // namespace

std::string whole_fix(const Finding& finding) {
  if (finding.commands.empty()) return finding.fix;
  return trim(finding.fix + " " + commands_on_one_line(finding));
}

void keep_words_of_fix(Finding& finding) {
  const auto ending = commands_on_one_line(finding);
  if (!ending.empty() && finding.fix.ends_with(ending))
    finding.fix = trim(finding.fix.substr(0, finding.fix.size() - ending.size()));
}

}  // namespace gpulife
