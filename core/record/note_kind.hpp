#pragma once

#include <array>
#include <string>
#include <utility>
#include <vector>

#include "record/note.hpp"
#include "record/privacy.hpp"
#include "support/text.hpp"

namespace gpulife {

// One kind of note. Define it as a constant at namespace scope, in the file that raises it:
//
//   const NoteKind still_running{"still-running", "{} went on running.", {Privacy::program}};
//   record.notes.push_back(still_running(name));
//
// Records keep the id and the arguments. A kind whose arguments change needs a new id.
class NoteKind {
 public:
  // An all-clear must not be given without a word on a note that tells of a gap.
  enum class Coverage { unaffected, gap };

  // The wording has a {} for each argument. An argument that is given no class is withheld.
  NoteKind(const char* id, const char* wording, std::array<Privacy, 4> classes = {},
           Coverage coverage = Coverage::unaffected);
  NoteKind(const NoteKind&) = delete;
  NoteKind& operator=(const NoteKind&) = delete;

  Note operator()(const auto&... arguments) const { return with({as_text(arguments)...}); }
  // More arguments than the wording has places make a list in its last place: "a, b and c".
  Note with(Strings arguments) const { return {.id = id_, .arguments = std::move(arguments)}; }

  bool made(const Note& note) const { return note.id == id_; }
  bool tells_of_gap() const { return coverage_ == Coverage::gap; }
  Privacy privacy_of(std::size_t argument) const;
  std::string worded(const Strings& arguments) const;

  // Null for a note that is only text, or that comes from a later gpulife.
  static const NoteKind* of(const Note& note);
  static const std::vector<const NoteKind*>& all();

 private:
  static std::string as_text(std::string_view text) { return std::string(text); }
  static std::string as_text(std::size_t count) { return std::to_string(count); }

  const char* id_;
  const char* wording_;
  std::size_t places_;
  std::array<Privacy, 4> classes_;
  Coverage coverage_;
};

}  // namespace gpulife
