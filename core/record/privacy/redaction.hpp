#pragma once

#include <mutex>
#include <string>

#include "record/privacy/stand_ins.hpp"
#include "record/record.hpp"
#include "record/timeline.hpp"

namespace gpulife {

// Does what --redact asks for: each text keeps only what its privacy class allows. A command has
// one, so that a name has the same stand-in everywhere. Any thread may use it.
class Redactor {
 public:
  explicit Redactor(const PrivateNames& names = {}) : stand_ins_(names) {}

  // Nodes are numbered in the order in which their records come.
  Record redacted(Record record);
  WatchInterval redacted(WatchInterval interval);
  Timeline redacted(Timeline timeline);
  std::string redacted(Privacy privacy, const std::string& text);

 private:
  void redact_fields(auto& value);
  void keep_public_functions(const Sample& sample);
  void name_children(const Sample& sample);

  std::mutex mutex_;
  StandIns stand_ins_;
};

}  // namespace gpulife
