#include "record/note.hpp"

#include <algorithm>

#include "record/note_kind.hpp"

namespace gpulife {
namespace {

// Each kind adds itself, so that this layer need not know the features that raise notes.
std::vector<const NoteKind*>& defined_note_kinds() {
  static std::vector<const NoteKind*> kinds;
  return kinds;
}

}  // namespace

NoteKind::NoteKind(const char* id, const char* wording, std::array<Privacy, 4> classes,
                   Coverage coverage)
    : id_(id),
      wording_(wording),
      places_(static_cast<std::size_t>(std::ranges::count(std::string_view(wording), '{'))),
      classes_(classes),
      coverage_(coverage) {
  defined_note_kinds().push_back(this);
}

const std::vector<const NoteKind*>& NoteKind::all() { return defined_note_kinds(); }

const NoteKind* NoteKind::of(const Note& note) {
  const auto found = std::ranges::find_if(all(), [&](const NoteKind* kind) {
    return kind->made(note) && note.arguments.size() >= kind->places_;
  });
  return found == all().end() ? nullptr : *found;
}

Privacy NoteKind::privacy_of(std::size_t argument) const {
  const auto place = std::min(argument, places_ - 1);
  return place < classes_.size() ? classes_.at(place) : Privacy::withheld;
}

std::string NoteKind::worded(const Strings& arguments) const {
  std::string text;
  std::string_view rest = wording_;
  auto argument = arguments.begin();
  for (std::size_t place = 1; place <= places_; ++place, ++argument) {
    const auto at = rest.find("{}");
    text += rest.substr(0, at);
    text += place == places_ ? spoken_list({argument, arguments.end()}) : *argument;
    rest.remove_prefix(at + 2);
  }
  return text += rest;
}

void add_once(Notes& notes, const Note& note) {
  if (std::ranges::find(notes, note) == notes.end()) notes.push_back(note);
}

std::string text_of(const Note& note) {
  const auto* kind = note.saved_text.empty() ? NoteKind::of(note) : nullptr;
  return kind == nullptr ? note.saved_text : kind->worded(note.arguments);
}

Strings texts_of(const Notes& notes) {
  Strings texts;
  for (const auto& note : notes) texts.push_back(text_of(note));
  return texts;
}

}  // namespace gpulife
