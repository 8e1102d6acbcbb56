#pragma once

#include <string>
#include <variant>
#include <vector>

#include "report/chart.hpp"

// What a report says, apart from how a format shows it. All text is plain: renderers escape it.
namespace gpulife {

enum class Tone { plain, strong, faint, good, warning, bad };

struct Cell {
  std::string text;
  std::string detail;  // Such as a spread; set under or after the text.
  Tone tone = Tone::plain;
};

struct Row {
  std::string group;  // Shared by neighbouring rows, and shown once where the format allows.
  std::vector<Cell> cells;
  Cell message;  // Takes the place of the cells that are missing.
};

struct Heading {
  std::string text;
  bool numeric = true;
};

struct Table {
  std::string group_heading;
  std::vector<Heading> headings;
  std::vector<Row> rows;
};

struct Paragraph {
  std::string text;
  Tone tone = Tone::plain;
  bool page_only = false;
};

struct ListItem {
  std::string text;
  std::string quoted;  // Lines to be shown as they are.
};

struct List {
  std::string title;
  std::vector<ListItem> items;
  Tone tone = Tone::strong;
  bool page_only = false;
};

// For HTML alone: a page is passed on without the command that made it and its standard error.
template <class Text>
Text on_page_only(Text text) {
  text.page_only = true;
  return text;
}

using Block = std::variant<Paragraph, Table, List, BarChart, SpreadChart, Plot>;
using Document = std::vector<Block>;

inline void append(Document& document, Document more) {
  for (auto& block : more) document.push_back(std::move(block));
}

// Calls `visit` with each block that is text for every format, in order.
template <class Visit>
void for_each_text(const Document& document, const Visit& visit) {
  for (const auto& block : document) {
    const auto* paragraph = std::get_if<Paragraph>(&block);
    const auto* list = std::get_if<List>(&block);
    if (paragraph != nullptr && !paragraph->page_only) visit(*paragraph);
    if (const auto* table = std::get_if<Table>(&block)) visit(*table);
    if (list != nullptr && !list->page_only) visit(*list);
  }
}

struct TerminalStyle {
  bool colour = false;
};

// At most 100 columns wide.
std::string render_terminal(const Document& document, const TerminalStyle& style);
std::string render_markdown(const Document& document);
// One page that needs no other file and no script. A leading paragraph is its title.
std::string render_html(const Document& document);

}  // namespace gpulife
