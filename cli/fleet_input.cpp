#include "fleet_input.hpp"

#include <utility>

#include "console.hpp"
#include "support/parallel.hpp"

namespace gpulife {

FleetInput read_fleet(const Strings& operands, Vocabulary& vocabulary,
                      const FleetReading& reading) {
  constexpr std::size_t most_nodes_in_full = 12;
  FleetInput input;
  const auto take = [&](Batch batch) {
    auto& records = batch.records;
    for (auto& record : records) {
      if (reading.prepare) reading.prepare(record);
    }
    const bool wanted = !input.is_large || reading.overflow;
    std::vector<std::optional<NodeDigest>> digests(records.size());
    in_parallel(records.size(), [&](std::size_t i) {
      digests[i] = vocabulary.digest(records[i], batch.tables[i]);
      if (!wanted) records[i] = {};  // Freeing is a good part of the work.
    });
    for (auto& digest : digests) input.census.add(std::move(digest));
    for (auto& record : records) input.records.push_back(std::move(record));
    input.is_large = input.census.nodes.size() > most_nodes_in_full;
    if (!input.is_large) return;
    auto passing = std::exchange(input.records, {});
    if (reading.overflow) reading.overflow(std::move(passing));
  };
  const auto detail = [&] { return input.is_large ? reading.overflow_detail : Detail::full; };
  input.damage = load_batches(operands, {detail, take});
  return input;
}

FleetLayout fleet_layout_from(const Arguments& arguments) {
  constexpr std::size_t most_rows_on_a_page = 150;
  FleetLayout layout{.steps = arguments.has("steps")};
  if (arguments.format() == "html") layout.most_rows = most_rows_on_a_page;
  return layout;
}

ExitStatus report_damage(const Strings& damage, ExitStatus otherwise) {
  for (const auto& problem : damage) print_message("skipped: " + problem);
  return damage.empty() ? otherwise : ExitStatus::wrong_usage;
}

}  // namespace gpulife
