#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>

#include "record/record.hpp"
#include "support/text.hpp"

namespace gpulife {

// The rows that `show --nodes`, `--backend` and `--gpus` ask for. It is applied to each record as
// it is read, so every view and format sees the same rows. What is left empty chooses everything.
struct RowChoice {
  std::set<std::string> nodes;
  Strings backends;
  // Whether a row with `count` devices is wanted, on a platform that has `all` of them.
  std::function<bool(int count, int all)> wants_count;

  // A node counts as a named one with or without its domain.
  bool wants_node(const std::string& name) const;

  // Removes the series that are not wanted, and says whether anything is left to show. A row that
  // does not tell its backend or count stays, as a published row or a failed start does.
  bool apply_to(Record& record) const;
};

}  // namespace gpulife
