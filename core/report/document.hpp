#pragma once

#include <string>
#include <variant>
#include <vector>

#include "report/chart.hpp"
#include "support/text.hpp"

// What a report says to people, apart from how a format shows it. All text is plain, since the
// formats escape it. They also leave out a table, list or chart that has nothing in it.
namespace gpulife {

// How much a text stands out, and whether it is good or bad news. Each format picks the colours.
enum class Tone { plain, strong, faint, good, warning, bad };

// A sign in a cell that a legend has to explain.
enum class CellMark { none, spread, within_noise };

// One field of a table.
struct Cell {
  std::string text;
  std::string detail;  // This is set under or after the text, as a spread is.
  Tone tone = Tone::plain;
  CellMark mark = CellMark::none;
};

// One line of a table. It may have fewer cells than the table has columns.
struct Row {
  std::string group;  // Neighbouring rows share it, and a format may show it only once.
  std::vector<Cell> cells;
  Cell message;  // It takes the place of the missing cells, or else follows the row.
};

// A column's title. A numeric column is aligned to the right and never wrapped.
struct Heading {
  std::string text;
  bool numeric = true;
};

// Rows under headings. `group_heading` is for formats that show the groups as a column.
struct Table {
  std::string group_heading;
  std::vector<Heading> headings;
  std::vector<Row> rows;
  bool title_tells_first_column = false;  // So a narrow terminal may leave that column out.
};

// A table without rows. It has columns of text, then of numbers, and then of text again.
Table table_of(std::string group_heading, const Strings& texts, const Strings& numbers,
               const Strings& last_texts = {});

// Running text. The first paragraph of a document is its answer, and the title of its page.
struct Paragraph {
  std::string text;
  Tone tone = Tone::plain;
  bool page_only = false;
  bool verbatim = false;  // A terminal neither wraps nor colours it, since a program may read it.
};

// One entry of a list.
struct ListItem {
  std::string text;
  std::string quoted;  // These lines follow the text, and are shown as they are.
  Strings commands;    // Or else these do. They are for pasting, so no format wraps or cuts them.

  bool operator==(const ListItem&) const = default;
};

// Splits running text into prose and the commands that it quotes, as in "see 'gpulife list'". The
// pieces at odd positions are the commands, without their quotation marks.
Strings split_at_commands(std::string_view text);

// Items under a title, which may be empty.
struct List {
  std::string title;
  std::vector<ListItem> items;
  Tone tone = Tone::strong;
  bool page_only = false;

  List& add(const Strings& texts);
};

// For HTML alone: a page is passed on without the command that made it and its standard error.
template <class Text>
Text on_page_only(Text text) {
  text.page_only = true;
  return text;
}

// One piece of a document.
using Block = std::variant<Paragraph, Table, List, BarChart, LaneChart, SpreadChart, Plot>;

// A report for people, from top to bottom. Views build it, and three formats print it.
using Document = std::vector<Block>;

void append(Document& document, Document more);

// Calls `visit` with each block that is text for every format, in order.
template <class Visit>
void for_each_text(const Document& document, const Visit& visit) {
  for (const auto& block : document) {
    const auto* paragraph = std::get_if<Paragraph>(&block);
    const auto* table = std::get_if<Table>(&block);
    const auto* list = std::get_if<List>(&block);
    if (paragraph != nullptr && !paragraph->page_only && !paragraph->text.empty())
      visit(*paragraph);
    if (table != nullptr && !table->rows.empty()) visit(*table);
    if (list != nullptr && !list->page_only && !list->items.empty()) visit(*list);
  }
}

}  // namespace gpulife
