#pragma once

#include <optional>

#include "command.hpp"
#include "compare/comparison.hpp"
#include "record/streams/record_store.hpp"

// What becomes of a record besides its report: the file that -o asks for, and the exit status.
namespace gpulife {

// Where -o asks to save. Under a launcher it is changed, so that no node overwrites another's
// record: "results" becomes "results/", and "out.json" becomes "out.n01.json".
std::optional<std::string> output_of_this_node(const Arguments& arguments);

// Throws InputError if nothing could be saved there.
std::optional<Destination> destination_at(const std::optional<std::string>& place);

// Saves a command's record. It is made before measuring, so that an unwritable place is refused
// first.
class RecordSaver {
 public:
  explicit RecordSaver(const std::optional<std::string>& place)
      : destination_(destination_at(place)) {}
  explicit RecordSaver(const Arguments& arguments) : RecordSaver(output_of_this_node(arguments)) {}

  // If the place has become unwritable, saves to a temporary file instead and says so.
  void save(const Record& record);

  bool lost() const { return lost_; }

  // The command's status, unless a record did not get where it was to go.
  ExitStatus unless_lost(ExitStatus status) const {
    return lost_ ? ExitStatus::wrong_usage : status;
  }

 private:
  std::optional<Destination> destination_;
  bool lost_ = false;
};

// Writes the report's metrics where --textfile asks. It says so, and is false, if that fails.
bool write_textfile(const Arguments& arguments, const Report& report);

// What --redact asks for. Secrets are removed even without it.
Record redacted_if_asked(Record record, const Arguments& arguments);

// `bad_news` for a critical finding, and otherwise as measuring_status.
ExitStatus diagnosis_status(const Record& record);

// `not_measured` if any series failed or the run was interrupted.
ExitStatus measuring_status(const Record& record);

// For a Comparison or a Rollout. With --strict, one that is not settled is bad news too.
template <class Result>
ExitStatus status_for(const Result& result, const Arguments& arguments) {
  const bool bad =
      result.answer() == Answer::regression || (arguments.has("strict") && !result.is_settled());
  return bad ? ExitStatus::bad_news : ExitStatus::fine;
}

}  // namespace gpulife
