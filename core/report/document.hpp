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
};

struct ListItem {
  std::string text;
  std::string quoted;  // Lines to be shown as they are.
};

struct List {
  std::string title;
  std::vector<ListItem> items;
  Tone tone = Tone::strong;
};

using Block = std::variant<Paragraph, Table, List, BarChart, Plot>;
using Document = std::vector<Block>;

// Calls `visit` with each block that is text, in order.
template <class Visit>
void for_each_text(const Document& document, const Visit& visit) {
  for (const auto& block : document) {
    if (const auto* paragraph = std::get_if<Paragraph>(&block)) visit(*paragraph);
    if (const auto* table = std::get_if<Table>(&block)) visit(*table);
    if (const auto* list = std::get_if<List>(&block)) visit(*list);
  }
}

struct TerminalStyle {
  bool colour = false;
};

// At most 100 columns wide.
std::string render_terminal(const Document& document, const TerminalStyle& style);
std::string render_markdown(const Document& document);

}  // namespace gpulife
