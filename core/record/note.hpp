#pragma once

#include <string>
#include <vector>

namespace gpulife {

// What a command left out or chose for the user, and why. A NoteKind makes it and words it.
struct Note {
  std::string id;  // Empty if the file had only the sentence.
  std::vector<std::string> arguments;
  std::string saved_text;  // The sentence in the file that it was read from.

  bool operator==(const Note& other) const {
    return id == other.id && arguments == other.arguments &&
           (!id.empty() || saved_text == other.saved_text);
  }
};

using Notes = std::vector<Note>;

void add_once(Notes& notes, const Note& note);

std::string text_of(const Note& note);
std::vector<std::string> texts_of(const Notes& notes);

}  // namespace gpulife
