#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <functional>
#include <numeric>
#include <set>
#include <string_view>
#include <utility>

#include "report/formats/fitting.hpp"
#include "report/formats/formats.hpp"
#include "support/unicode.hpp"

namespace gpulife {
namespace {

constexpr std::size_t most_quoted_lines = 12;

class TerminalPage {
 public:
  explicit TerminalPage(const Medium& medium) : colour_(medium.colour), width_(medium.width) {}

  void operator()(const Paragraph& paragraph) {
    if (paragraph.verbatim) return add_line(printable(paragraph.text));
    add_wrapped("", paragraph.text, paragraph.tone);
  }

  void operator()(const List& list) {
    if (!list.title.empty()) add_wrapped("", list.title, list.tone);
    for (const auto& item : list.items) {
      add_wrapped("- ", item.text, Tone::plain);
      for (const auto& command : item.commands) add_line("    " + printable(command));
      if (item.quoted.empty()) continue;
      const auto lines = split(item.quoted, '\n');
      for (std::size_t i = 0; i < std::min(lines.size(), most_quoted_lines); ++i) {
        add_wrapped("    ", lines[i], Tone::faint);
      }
      if (lines.size() > most_quoted_lines) add_line("    (more in --format json)");
    }
  }

  void operator()(const Table& table) {
    const auto parts = fit_table(table, width_);
    for (const auto& part : parts) {
      if (&part != &parts.front()) add_line("");
      add_table(part);
    }
  }

  void add_line(const std::string& line) {
    text_.append(line, 0, line.find_last_not_of(' ') + 1).append("\n");
  }
  const std::string& text() const { return text_; }

 private:
  void add_table(const FittedTable& fitted) {
    const auto& table = fitted.table;
    Row headings;
    for (const auto& heading : table.headings) {
      headings.cells.push_back({.text = heading.text, .tone = Tone::strong});
    }
    const bool headings_first = table.rows.front().group.empty();
    if (headings_first) add_row(fitted, headings);
    const auto with_figures = groups_with_figures(table);
    const std::string* group = nullptr;
    for (const auto& row : table.rows) {
      if (group == nullptr ? !headings_first : row.group != *group) {
        if (group != nullptr) add_line("");
        if (!row.group.empty()) add_group_heading(row.group);
        if (with_figures.contains(row.group)) add_row(fitted, headings);
      }
      group = &row.group;
      add_row(fitted, row);
    }
  }

  // Further lines are indented, which tells a pasted table's reader that they belong to the first.
  void add_group_heading(const std::string& text) {
    const auto heading = printable(text);
    const auto first = wrap_text(heading, width_).front();
    add_line(painted(first, Tone::strong));
    if (first != heading) add_wrapped("  ", trim(heading.substr(first.size())), Tone::strong);
  }

  static std::set<std::string_view> groups_with_figures(const Table& table) {
    std::set<std::string_view> groups;
    for (const auto& row : table.rows) {
      if (row.cells.size() == table.headings.size()) groups.insert(row.group);
    }
    return groups;
  }

  std::string painted(const std::string& text, Tone tone) const {
    constexpr std::array codes{"", "1", "2", "32", "33", "1;31"};
    if (!colour_ || tone == Tone::plain || text.empty()) return text;
    return fmt::format("\x1b[{}m{}\x1b[0m", codes.at(static_cast<std::size_t>(tone)), text);
  }

  // A lead with colours has to come with its width.
  void add_wrapped(std::string lead, const std::string& text, Tone tone,
                   std::size_t lead_width = 0) {
    if (lead_width == 0) lead_width = lead.size();
    for (const auto& line : wrap_text(printable(text), width_ - lead_width)) {
      add_line(lead + painted(line, tone));
      lead.assign(lead_width, ' ');
    }
  }

  std::string lay_out(const FittedTable& fitted, const std::vector<Cell>& cells) const {
    const auto& [table, widths, gaps] = fitted;
    std::string line;
    for (std::size_t i = 0; i < cells.size(); ++i) {
      const std::string padding(widths[i] - std::min(widths[i], display_width(cells[i].text)), ' ');
      const auto text = painted(cells[i].text, cells[i].tone);
      line += table.headings[i].numeric ? padding + text : text + padding;
      line.append(gaps[i], ' ');
    }
    return line;
  }

  void add_row(const FittedTable& fitted, Row row) {
    const auto& [table, widths, gaps] = fitted;
    // A name that is too long for its column reads better whole, on a line of its own.
    if (!row.cells.empty() && display_width(printable(row.cells[0].text)) > widths[0]) {
      add_wrapped("", std::exchange(row.cells[0].text, ""), row.cells[0].tone);
    }
    std::vector<std::vector<Cell>> lines(1, std::vector<Cell>(row.cells.size()));
    for (std::size_t i = 0; i < row.cells.size(); ++i) {
      const auto& cell = row.cells[i];
      std::size_t line = 0;
      for (const auto& part : {cell, Cell{.text = cell.detail, .tone = Tone::faint}}) {
        if (line > 0 && part.text.empty()) continue;
        for (auto& piece : wrap_text(printable(part.text), widths[i])) {
          if (line == lines.size()) lines.emplace_back(row.cells.size());
          lines[line++][i] = {.text = std::move(piece), .tone = part.tone};
        }
      }
    }
    const bool message_inline = row.cells.size() < table.headings.size() && lines.size() == 1;
    if (message_inline && !row.message.text.empty()) {
      const auto lead_width =
          std::transform_reduce(widths.begin(), widths.begin() + std::ssize(row.cells),
                                gaps.begin(), std::size_t{0}, std::plus(), std::plus());
      if (lead_width < width_ / 2) {
        add_wrapped(lay_out(fitted, lines[0]), row.message.text, row.message.tone, lead_width);
        return;
      }
    }
    for (const auto& line : lines) add_line(lay_out(fitted, line));
    if (!row.message.text.empty()) add_wrapped("  ", row.message.text, row.message.tone);
  }

  bool colour_;
  std::size_t width_;
  std::string text_;
};

}  // namespace

std::string render_terminal(const Report& report, const Medium& medium) {
  TerminalPage page(medium);
  for_each_text(report.document(), [&](const auto& block) {
    if (!page.text().empty()) page.add_line("");
    page(block);
  });
  return page.text();
}

}  // namespace gpulife
