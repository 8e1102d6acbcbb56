#include "report/screen.hpp"

#include <algorithm>

#include "report/formats/formats.hpp"

namespace gpulife {

bool fits_one_screen(const Document& document, int other_lines) {
  const auto text = render_terminal({[&] { return document; }}, {.width = narrowest_terminal});
  return other_lines + std::ranges::count(text, '\n') <= lines_of_screen;
}

Document fit_to_screen(std::size_t most_room, std::size_t least_room,
                       const std::function<Document(std::size_t)>& with_room, int other_lines) {
  for (auto room = most_room;; --room) {
    auto document = with_room(room);
    if (room <= least_room || fits_one_screen(document, other_lines)) return document;
  }
}

std::string steps_hint(const std::string& left_out) { return "--steps adds " + left_out + "."; }

}  // namespace gpulife
