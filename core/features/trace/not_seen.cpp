#include "features/trace/not_seen.hpp"

#include "compare/summaries/trace_summary.hpp"
#include "record/note_kind.hpp"

namespace gpulife {
namespace {

// A note of an older release has no kind.
Strings reasons_for_unseen_calls(const Record& record) {
  Strings reasons;
  if (!has_unseen_calls(record)) return reasons;
  for (const auto& note : record.notes) {
    const auto* kind = NoteKind::of(note);
    if (kind == nullptr || kind->tells_of_gap()) add_once(reasons, text_of(note));
  }
  return reasons;
}

}  // namespace

Strings not_seen_in(const Record& record) {
  auto sentences = reasons_for_unseen_calls(record);
  for (const auto& series : record.series) {
    for (const auto& run : series.samples) {
      if (!run.start.evidence) continue;
      for (const auto& sentence : run.start.evidence->unobserved) add_once(sentences, sentence);
    }
  }
  return sentences;
}

Paragraph not_seen_paragraph(const Record& record) {
  auto sentences = not_seen_in(record);
  if (reasons_for_unseen_calls(record).empty()) return {join(sentences, " ")};
  sentences.insert(sentences.begin(),
                   "Some GPU calls may be missing, since part of the program was not seen.");
  return {join(sentences, " "), Tone::warning};
}

}  // namespace gpulife
