#include "features/fleet/fleet_input.hpp"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "features/fleet/fleet_tuning.hpp"
#include "features/run/public.hpp"
#include "record/json/spare_storage.hpp"
#include "record/record_time.hpp"
#include "support/error.hpp"

namespace gpulife {
namespace {

// A record that is still to be redacted comes without a summary.
void keep(Record record, const RecordSummary* summary, const std::string& table, Redactor* redactor,
          SummaryStore& store, FleetInput& input) {
  if (summary == nullptr) {
    record = redactor->redacted(std::move(record));
    summary = store.add(record, {redactor->redacted(Privacy::file, table)});
  }
  if (record.is_table() && !record.notes.empty()) {
    const auto file = redactor == nullptr ? table : redactor->redacted(Privacy::file, table);
    const auto prefix = table.empty() ? "" : file + ": ";
    for (const auto& text : texts_of(record.notes)) add_once(input.table_notes, prefix + text);
  }
  input.summaries.push_back(summary);
  // Files are read in the order of their names, which is mostly that of their nodes.
  if (summary->times_node()) input.timed_nodes.insert(input.timed_nodes.end(), summary->node);
  input.records.push_back(std::move(record));
}

// The places of the records that are still whole, by node, command and the work of their series.
using WholeRecords = std::map<std::tuple<std::string, std::string, std::vector<const SeriesKind*>>,
                              std::vector<std::size_t>>;

// Called for each record that was kept. A failed one may speak for its node however old it is.
void condense_oldest(FleetInput& input, WholeRecords& whole) {
  const auto& added = *input.summaries.back();
  if (input.is_large || !added.times_node() || added.is_table() || added.failed()) return;
  std::vector<const SeriesKind*> work;
  work.reserve(added.runs.size());
  for (const auto& run : added.runs) work.push_back(run.kind);
  auto& like = whole[{added.node, std::string(added.kind.text()), work}];
  like.push_back(input.records.size() - 1);
  if (like.size() <= most_records_listed) return;
  const auto oldest = std::ranges::min_element(
      like, {}, [&](std::size_t at) { return input.summaries[at]->recency(); });
  input.records[*oldest] = condensed(std::move(input.records[*oldest]), /*steps=*/false);
  like.erase(oldest);
}

// A large fleet keeps only its summaries.
void pass_on_if_large(FleetInput& input, const FleetReading& reading, bool is_shortened) {
  constexpr std::size_t most_nodes_in_full = 12;
  input.is_large = reading.only_summaries || input.timed_nodes.size() > most_nodes_in_full;
  if (!input.is_large) return;
  auto passing = std::exchange(input.records, {});
  if (reading.shorten && !is_shortened) {
    for (auto& record : passing) record = reading.shorten(std::move(record));
  }
  if (reading.overflow) reading.overflow(std::move(passing));
}

}  // namespace

bool FleetInput::is_fleet_of_runs() const {
  return is_large ||
         (timed_nodes.size() > 1 && std::ranges::any_of(summaries, [](const auto* record) {
            return !record->is_table() || !record->started.empty();
          }));
}

FleetInput read_fleet(const Strings& operands, SummaryStore& store, const FleetReading& reading) {
  FleetInput input;
  WholeRecords whole;
  const bool redacts = reading.redactor != nullptr;
  const auto shortens_at_once = [&] { return reading.shorten && input.is_large && !redacts; };

  const auto reduce = [&](Record record, const std::string& table) -> BatchReader::Keep {
    if (reading.since > 0 && start_time(record) < reading.since)
      return [&, name = record.node.name] { input.too_old.insert(name); };
    if (reading.choose && !reading.choose(record))
      return [&, name = record.node.name] { input.not_chosen.insert(name); };
    // The redactor is for one thread, so with it the summaries must wait.
    const auto* summary = redacts ? nullptr : store.add(record, {table});
    if (input.is_large && !reading.overflow && !redacts && !record.is_table()) {
      SpareStorage::of_this_thread().take_from(record);
      record = {};
    }
    // Memory is freed much faster by the thread that has just filled it.
    if (shortens_at_once()) record = reading.shorten(std::move(record));
    return [&, table, summary, kept = std::move(record)]() mutable {
      keep(std::move(kept), summary, table, reading.redactor, store, input);
      if (reading.condenses_old) condense_oldest(input, whole);
    };
  };
  const auto end_batch = [&] { pass_on_if_large(input, reading, shortens_at_once()); };
  // A damaged file's name and text may name a node of which no record tells.
  const std::string unnamed = "an input cannot be read. To see which and why, leave out --redact.";
  try {
    input.damage = load_batches(operands, {reduce, end_batch, reading.read_apart});
  } catch (const InputError&) {
    if (redacts && input.summaries.empty()) throw InputError(unnamed);
    throw;
  }
  if (redacts) input.damage.assign(input.damage.size(), unnamed);
  return input;
}

Report with_table_notes(Report report, const Strings& notes, const Layout& layout) {
  // A ticket is passed on without standard error.
  if (layout.for_ticket && report.document) {
    report.document = [notes, own = report.document] {
      auto document = own();
      document.emplace_back(List{"Notes"}.add(notes));
      return document;
    };
    return report;
  }
  report.notes = [notes, own = report.notes] {
    auto all = own ? own() : List{"Notes"};
    all.add(notes);
    return all;
  };
  return report;
}

}  // namespace gpulife
