#pragma once

#include "features/fleet/fleet.hpp"
#include "features/policy/public.hpp"
#include "report/answer.hpp"
#include "report/report.hpp"

// The list that a fleet, a rollout and a history lead with: one entry for each bad node, worst
// first, with what is wrong and what to do.
namespace gpulife {

// From the worst to the mildest.
enum class TroubleKind {
  hung,  // Or it gave a wrong result. Jobs must be kept off such a node.
  failed,
  fewer_gpus,
  missing,
  slower,  // Than it was before.
  slow,    // Beside its peers.
  breach,
  stray_driver,
  wrong_date,
  stale,
  failed_earlier,
  unproved,
  fast
};

// One thing that is wrong with one node. Its texts hold for several nodes too, so they have no
// "it".
struct Trouble {
  std::string node;
  TroubleKind kind = TroubleKind::failed;
  std::string what;    // A clause.
  std::string advice;  // A sentence, or empty.
  std::string cause;   // A clause on the facts that go with it, or empty.
  // If set, the troubles of this kind and number share an entry, though their times differ.
  std::optional<std::size_t> like_times;
  double seconds = 0;  // Lost at each start.
  Strings told_facts;  // The names of those whose values `cause` gives.
};

using Troubles = std::vector<Trouble>;

inline constexpr const char* ask_doctor_there = "Run 'gpulife doctor' there.";
inline constexpr const char* measure_again = "Run gpulife there again.";

// "GPU 2 hung in context", from the record's worst failure.
Trouble failure_trouble(const RecordSummary& record);
Trouble failure_trouble(const SeriesSummary& run);

// The fix of a finding that this fact shows, if it can slow this measure; otherwise empty.
std::string fix_for(const FactKey& key, const std::string& value, const Measure& slowed);

// The nodes with a stray driver, a date in the future or stale records.
Troubles contents_troubles(const FleetContents& contents);

// Those, and the nodes that have failed, are missing, or differ from their peers.
Troubles fleet_troubles(const Fleet& fleet);

// Adds the rules that the nodes are known to break. It takes null for no policy.
Troubles with_breaches(Troubles troubles, const Compliance* compliance);

// Each node is in one entry, which it shares with the nodes that have the same troubles. `nodes` is
// the size of the fleet. On a screen, the entries after the first `most` only name their nodes.
List trouble_list(Troubles troubles, std::size_t nodes, const Layout& layout,
                  std::size_t most = most_troubles_on_screen);

// Puts that list after the document's first paragraph, with as many entries as fit on the screen.
void lead_with_troubles(Document& document, const Troubles& troubles, std::size_t nodes,
                        const Layout& layout);

}  // namespace gpulife
