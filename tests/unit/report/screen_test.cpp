#include "report/screen.hpp"

#include <doctest/doctest.h>

#include "report/findings_view.hpp"
#include "report/formats/formats.hpp"

namespace gpulife::testing {

TEST_CASE("a report gets the most room that fits the screen, or else the least") {
  const auto rows_in = [](std::size_t least, int other_lines) {
    const auto lines = [](std::size_t room) { return Document{List().add(Strings(room, "x"))}; };
    return std::get<List>(fit_to_screen(50, least, lines, other_lines)[0]).items.size();
  };
  CHECK(rows_in(0, 0) == 40);
  CHECK(rows_in(0, 4) == 36);
  CHECK(rows_in(45, 0) == 45);
}

TEST_CASE("a minor finding is never a bare id, nor a command without its words") {
  Record record;
  auto& finding = record.findings.emplace_back();
  finding.id = "a-b";
  finding.summary = "It was slow.";
  finding.fix = "If it is again, hold it.";
  finding.commands = {"hold"};
  const auto text_with = [&](std::size_t most_info) {
    return render_terminal({[&] { return brief_findings_view(record, most_info); }}, {});
  };
  CHECK(text_with(0) == "Worth knowing\n- It was slow. [a-b]\n");
  CHECK(contains(text_with(1), "If it is again, hold it.\n    hold\n"));
}

}  // namespace gpulife::testing
