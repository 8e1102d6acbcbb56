#include "record/note.hpp"

#include <doctest/doctest.h>

#include "record/json/record_json.hpp"
#include "record/note_kind.hpp"

namespace gpulife {
namespace {

const NoteKind made_up_note{"made-up", "On {}, {} ran.", {Privacy::harmless, Privacy::program}};

Notes notes_in_json(const std::string& members) {
  return records_from_json(R"({"format": "gpulife/1", "series": [], )" + members + "}")[0].notes;
}

TEST_CASE("a note is worded from its arguments, and the last may be a list") {
  CHECK(text_of(made_up_note("{}", "a")) == "On {}, a ran.");
  CHECK(text_of(made_up_note("n1", "a", "b", "c")) == "On n1, a, b and c ran.");
  CHECK(made_up_note.privacy_of(0) == Privacy::harmless);
  CHECK(made_up_note.privacy_of(5) == Privacy::program);
}

TEST_CASE("no two kinds of note share an id") {
  for (const auto* kind : NoteKind::all()) CHECK(NoteKind::of(kind->with(Strings(4))) == kind);
}

TEST_CASE("a record has each note as a sentence, and its id beside it") {
  const Record record{.notes = {made_up_note("n1", "a")}};
  CHECK(contains(
      to_json(record),
      R"("notes":["On n1, a ran."],"note_ids":[{"id":"made-up","arguments":["n1","a"]}])"));
  CHECK(records_from_json(to_json(record))[0] == record);
}

TEST_CASE("a note of an earlier or later gpulife, or of another program, keeps its sentence") {
  for (const std::string ids :
       {"", R"("note_ids": [{"id": "later"}], )", R"("note_ids": [{"id": "made-up"}], )",
        R"("note_ids": [{"id": "output-varies"}, {}], )"}) {
    const auto notes = notes_in_json(ids + R"("notes": ["Mind this."])");
    CHECK(texts_of(notes) == Strings{"Mind this."});
    CHECK(NoteKind::of(notes.at(0)) == nullptr);
  }
}

}  // namespace
}  // namespace gpulife
