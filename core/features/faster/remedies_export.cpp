#include "features/faster/remedies_export.hpp"

#include "features/faster/remedies_text.hpp"
#include "features/faster/remedy_trials.hpp"
#include "features/trace/public.hpp"

namespace gpulife {
namespace {

Strings figure_cells(const RemedyTrial& trial) {
  const bool helps = trial.result == remedy_result::helps;
  const char* proven_on = trial.part_saves ? "part" : "run";
  return {helps ? proven_on : "",
          helps ? number_cell(trial.saves()) : "",
          trial.part,
          number_cell(trial.part_before()),
          number_cell(trial.part_after()),
          number_cell(trial.run_slower_by_at_most),
          trial.batch == 0 ? "" : std::to_string(trial.batch)};
}

}  // namespace

Rows remedy_rows(const Record& record) {
  Rows rows{{"machine", "remedy", "title", "result", "advised", "before_s", "after_s", "pairs",
             "settings", "wrapper", "cost", "only_if", "proven_on", "saves_s", "part",
             "part_before_s", "part_after_s", "run_slower_by_at_most_s", "batch"}};
  const RemedyTrials trials(record);
  for (const auto* some : {&trials.winners, &trials.conditional, &trials.others}) {
    for (const auto& trial : *some) {
      const auto pairs = counted_samples(*trial.series);
      rows.cells.push_back({record.node.name, trial.id, trial.title, trial.result.text(),
                            some == &trials.winners ? "true" : "false",
                            pairs == 0 ? "" : number_cell(trial.before()),
                            pairs == 0 ? "" : number_cell(trial.after()), std::to_string(pairs),
                            trial.settings, trial.wrapper, cost_of_remedy(trial), trial.only_if});
      for (auto& cell : figure_cells(trial)) rows.cells.back().push_back(std::move(cell));
    }
  }
  for (const auto& sentence : not_seen_in(record)) {
    rows.cells.push_back({record.node.name, "", sentence, "not-seen", "false"});
    rows.cells.back().resize(rows.headings.size());
  }
  return rows;
}

}  // namespace gpulife
