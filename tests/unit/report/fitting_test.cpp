#include "report/formats/fitting.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <random>

#include "screen.hpp"

namespace gpulife::testing {

TEST_CASE("a line ends neither in a quoted command nor between a time and its unit") {
  const auto command = "'gpulife show " + std::string(90, 'x') + " --steps'.";
  CHECK(wrap_text("Then run " + command + " Done.", 80) == Strings{"Then run", command, "Done."});
  CHECK(wrap_text("It's slow: run 'nvidia-smi -pm 1' now", 30) ==
        Strings{"It's slow: run", "'nvidia-smi -pm 1' now"});
  CHECK(wrap_text("It took 12 ms", 11) == Strings{"It took", "12 ms"});
  CHECK(wrap_text("/usr/local/cuda/lib64", 18) == Strings{"/usr/local/cuda/", "lib64"});
  CHECK(wrap_text("", 80) == Strings{""});
}

namespace {

// Its first column is made of y and all else of z, since a split table repeats the first column.
struct RandomTable {
  std::mt19937& random;
  Table table;
  std::ptrdiff_t letters = 0;

  std::size_t below(std::size_t end) { return random() % end; }

  void add_row() {
    auto& row = table.rows.emplace_back(Row{.message = {"z"}});
    ++letters;
    for (const auto& heading : table.headings) {
      const bool is_first = row.cells.empty();
      auto& text = row.cells.emplace_back(Cell{heading.numeric ? "1 ms" : ""}).text;
      for (auto count = below(heading.numeric ? 6 : 70); count > 0; --count) {
        text += std::string(is_first ? "y" : "z") + (below(3) == 0 ? "\u8a08" : "");
        letters += is_first ? 0 : 1;
      }
    }
  }
};

}  // namespace

TEST_CASE("any table fits 80 columns and loses no letter") {
  std::mt19937 random(24);
  for (int round = 0; round < 60; ++round) {
    RandomTable made{random};
    auto& table = made.table;
    for (auto count = 1 + made.below(16); count > 0; --count)
      table.headings.push_back({"Some title", !table.headings.empty() && made.below(4) > 0});
    for (int i = 0; i < 3; ++i) made.add_row();
    const auto text = render_terminal({[&] { return Document{table}; }}, {.width = 80});
    INFO(text);
    CHECK(std::ranges::count(text, 'z') == made.letters);
    for (const auto& line : split(text, '\n')) CHECK(display_width(line) <= 80);
  }
}

TEST_CASE("a column that the title repeats goes only where there is no room for it") {
  auto table = table_of("", {"Machine"}, Strings(8, "Heading0"));
  table.rows = {{.cells = std::vector<Cell>(9, {"1 ms"})}};
  table.title_tells_first_column = true;
  const Report report{[&] { return Document{table}; }};
  CHECK(render_terminal(report, {}).starts_with("Machine  Heading0"));
  CHECK(on_one_screen(report, 2).starts_with("Heading0  Heading0"));
}

}  // namespace gpulife::testing
