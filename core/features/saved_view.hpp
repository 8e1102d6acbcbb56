#pragma once

#include "features/fleet/public.hpp"
#include "features/run/public.hpp"
#include "report/row_choice.hpp"

namespace gpulife {

// What the user asks of `gpulife show`, as far as it decides the view.
struct ShowRequest {
  Part part = Part::document;  // What the format prints.
  Layout layout;
  bool summary_flag = false;
  bool expects_nodes = false;
  const Compliance* compliance = nullptr;  // Null without a policy.

  bool wants_summary() const { return summary_flag || part == Part::toml; }
  // Each record's own figures, which for a large fleet are printed as they are read.
  bool wants_rows() const { return part != Part::document && !wants_summary(); }
};

// What is left to print. It points into the arguments of choose_view.
struct ChosenView {
  std::optional<Report> report;
  std::optional<Document> aside;  // For standard error.
  bool has_policy = false;        // The report's document tells the breaches itself.
};

// `held` is what a large fleet's records were cut down to, for its metrics.
ChosenView choose_view(const ShowRequest& request, const FleetInput& input, const Records& held,
                       const Fleet& fleet);

// A node is not missing if the user did not ask for it, or if it only lacks the chosen rows.
Strings still_expected(Strings expected, const FleetInput& input, const RowChoice& choice);

// A watch that was killed, or is still going, has not written its findings.
void diagnose_unfinished_watches(Records& records);

}  // namespace gpulife
