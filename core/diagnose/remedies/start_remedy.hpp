#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "model/record.hpp"
#include "support/text.hpp"

// What `gpulife doctor -- PROGRAM` can try. docs/faster.md lists the remedies.
namespace gpulife {

// Whether the home directory can hold a cache of compiled code.
enum class HomeDirectory { local, on_network, unusable };

// What is known of a program when its remedies are chosen.
struct ProgramEvidence {
  // Each series is a process, with the facts of its platform and devices. Its last run counts.
  const Record& trace;
  Strings command;
  Facts environment;
  bool caches_were_warm = false;  // The last run found the caches as every later run will.
  bool ran_to_exit = false;
  std::map<int, std::vector<std::uint32_t>> numa_nodes;  // With the CPUs that this job may use.
  bool has_unseen_calls = false;                         // Some process could not be traced.
  bool is_one_rank_of_many = false;                      // A launcher started the doctor.
  HomeDirectory home = HomeDirectory::local;
};

// At the start of a variable's value, this stands for the remedy's own directory.
inline constexpr std::string_view own_directory = "{directory}";

// Where the saved file puts a remedy's directory.
enum class DirectoryPlace {
  home,    // Its name is right on every node, so a launcher may pass it on.
  shared,  // The same, and GPULIFE_CACHE_PARENT does not move it to a node's own disk.
  node,    // On a local disk, which the file checks on the node where it is read.
  nowhere  // The saved lines leave the cache where it is. Only the trial needs a directory.
};

// One change to how a program is started. A trial and the saved file are both made from this, so
// that the user gets what was tried.
struct StartRemedy {
  std::string id;
  std::string title;  // It also tells apart the remedies of one id, in the saved file too.
  std::string evidence;
  double seconds_at_stake = 0;  // The most that it is likely to save.
  std::string obstacle;         // Why it cannot be tried on these runs; empty if it can.
  // Empty if the trace shows that it is safe beyond the trial. Otherwise this completes "Turn it
  // on only if", and the remedy is saved as a comment.
  std::string only_if;

  EnvironmentChanges environment;
  Strings replaced;   // The variables whose values give way, with a message. Others' values win.
  Facts expressions;  // By variable: shell text that gives its value in any later job.
  std::string needs_file;  // The saved lines do nothing on a node without this.
  std::string directory;   // The name of its own directory, if it needs one.
  DirectoryPlace place = DirectoryPlace::home;
  Strings wrapper;  // Words that go before the command.
  std::string held_backend;

  std::string cost;
  bool is_cache = false;
  bool is_group = false;  // It removes suspect variables, of which only the guilty ones must go.
  std::string lasting_fix;
  std::string lasting_command;
};

// A list of them, in the order in which they are to be tried.
using StartRemedies = std::vector<StartRemedy>;

// Those that the evidence suggests, the safe ones first. The table is in diagnose/vendors, since it
// names them.
StartRemedies suggest_remedies(const ProgramEvidence& evidence);

// Whether a finding's advice is one of the remedies, and so is for a trial to give or withhold.
bool is_covered_by_remedy(std::string_view finding_id);

// A group's remedy for just these variables.
StartRemedy narrowed_to(StartRemedy group, const Strings& variables);

// The remedy as the facts of its trial's series, from which a report is made.
Facts facts_of(const StartRemedy& remedy);

// A trial's series has one of these as its fact "result".
namespace remedy_result {
inline constexpr const char* helps = "helps";
inline constexpr const char* no_gain = "no-gain";
inline constexpr const char* slower = "slower";
inline constexpr const char* unclear = "unclear";
inline constexpr const char* fails = "fails";
inline constexpr const char* changes_output = "changes-output";
inline constexpr const char* changes_work = "changes-work";
inline constexpr const char* too_small = "too-small";
inline constexpr const char* not_applicable = "not-applicable";
inline constexpr const char* no_time = "no-time";
}  // namespace remedy_result

// Whether the program failed, did something else or got slower with the remedy.
bool did_harm(std::string_view result);

}  // namespace gpulife
