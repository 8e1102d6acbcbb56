#include "program/ready_condition.hpp"

#include <fmt/core.h>

#include "program/line_matcher.hpp"
#include "record/startup.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace gpulife {

ReadyCondition parse_ready_condition(const std::string& text) {
  if (text == ready_event::first_kernel || text == ready_event::exit) return {text};
  const auto colon = text.find(':');
  const auto event = text.substr(0, colon);
  const auto value = colon == std::string::npos ? "" : text.substr(colon + 1);
  if (event == ready_event::output && !value.empty()) {
    const LineMatcher checked(value);
    return {event, value};
  }
  const int port = parse_integer(value).value_or(0);
  if (event == ready_event::port && port >= 1 && port <= 65535) return {event, "", port};
  throw InputError(fmt::format(
      "--until takes first-kernel, exit, output:REGEX or port:N (1 to 65535), not '{}'.", text));
}

std::string ready_condition_text(const ReadyCondition& condition) {
  if (condition.event == ready_event::port) return fmt::format("port:{}", condition.port);
  return condition.event == ready_event::output ? "output:" + condition.pattern : condition.event;
}

}  // namespace gpulife
