#include "redacting.hpp"

#include "measure/node/node_facts.hpp"

namespace gpulife {
namespace {

std::optional<Redactor> the_redactor;

}  // namespace

void start_redaction_if_asked(const Arguments& arguments) {
  if (arguments.has("redact")) the_redactor.emplace(private_names());
}

Redactor* redactor() { return the_redactor ? &*the_redactor : nullptr; }

std::string redacted_if_asked(Privacy privacy, const std::string& text) {
  return the_redactor ? the_redactor->redacted(privacy, text) : text;
}

}  // namespace gpulife
