#include "record/text/failure_text.hpp"

#include <fmt/core.h>

#include "support/text.hpp"
#include "support/units.hpp"

namespace gpulife {
namespace {

constexpr std::string_view exit_error_opening = "exit status ";

std::string what_happened(const std::string& sample_status) {
  if (sample_status == status::timeout) return "hung";
  if (sample_status == status::crash) return "crashed";
  if (sample_status == status::wrong_result) return "wrong result";
  if (sample_status == status::error) return "failed";
  return sample_status;
}

std::string cause_of(const Failure& failure) {
  Strings parts;
  if (!failure.error.empty()) {
    parts.push_back(failure.error + (failure.code ? fmt::format(" ({})", *failure.code) : ""));
  }
  if (!failure.detail.empty() && !contains(failure.detail, "\n")) parts.push_back(failure.detail);
  if (failure.unkillable) parts.emplace_back("the worker could not be killed");
  return join(parts, "; ");
}

}  // namespace

std::string exit_error(int exit_status) {
  return fmt::format("{}{}", exit_error_opening, exit_status);
}

std::optional<int> exit_status_of(const Failure& failure) {
  if (!failure.error.starts_with(exit_error_opening)) return {};
  return parse_integer(failure.error.substr(exit_error_opening.size()));
}

std::string failure_text(const Sample& sample) {
  if (!sample.failure) return what_happened(sample.status);
  const auto& failure = *sample.failure;
  if (!failure.described.empty()) return failure.described;
  const auto cause = cause_of(failure);
  if (sample.status == status::absent) {
    return failure.error.empty() ? cause : fmt::format("{} gives {}", failure.call, cause);
  }
  auto text = what_happened(sample.status);
  if (!failure.step.empty()) text += " in " + failure.step;
  if (!failure.call.empty()) text += ", " + failure.call;
  if (failure.device) text += fmt::format(", device {}", *failure.device);
  return cause.empty() ? text : fmt::format("{}: {}", text, cause);
}

}  // namespace gpulife
