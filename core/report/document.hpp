#pragma once

#include <string>
#include <variant>
#include <vector>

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

using Block = std::variant<Paragraph, Table, List>;
using Document = std::vector<Block>;

struct TerminalStyle {
  bool colour = false;
};

// At most 100 columns wide.
std::string render_terminal(const Document& document, const TerminalStyle& style);
std::string render_markdown(const Document& document);

}  // namespace gpulife
