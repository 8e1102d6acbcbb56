#pragma once

#include "report/document.hpp"

// The parts from which reports on changes and on many nodes build their answers.
namespace gpulife {

// A report's first paragraph, in whole sentences. Empty ones are left out.
struct Headline {
  Strings failures;    // What does not work at all, where that must come before any time.
  std::string answer;  // With the largest change.
  Strings caveats;     // What the reader must not miss beside it.
  bool is_bad = false;

  Paragraph paragraph() const;
};

// Host ranges, cut off where a paragraph would become a page.
std::string node_list(const Strings& nodes);

// These add nothing that is empty, and only count what is beyond `most`.
void add_bounded_table(Document& document, Table table, std::size_t most);
void add_bounded_list(Document& document, const std::string& title, const Strings& items,
                      std::size_t most);

// On a page only: elsewhere standard error names it.
void add_damage_list(Document& document, const Strings& damage, std::size_t most);

}  // namespace gpulife
