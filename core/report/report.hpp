#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include "report/document.hpp"

namespace gpulife {

// A table for other programs. Nothing in it is cut off or rounded for reading.
struct Rows {
  Strings headings;
  std::vector<Strings> cells;
};

// A number as a cell of Rows: to the nanosecond, without an exponent, and empty if not measured.
std::string number_cell(std::optional<double> value);

// One quantity for a monitoring system, with a value for each set of labels.
struct MetricFamily {
  const char* name;
  const char* help;
  std::map<std::string, double> values;  // The keys are made by with_label.
};

// The labels with one more, as in machine="n01",kind="run". An empty value adds none.
std::string with_label(const std::string& labels, std::string_view name, std::string_view value);

// One line of a TOML file, under its comment. Without a key it is only the comment.
struct TomlSetting {
  std::string comment;
  std::string key;
  std::variant<int, std::string, Strings> value;
};

// Some settings of such a file, under their comment.
struct TomlSection {
  std::string comment;
  std::vector<TomlSetting> settings;
  std::string array;  // The array of tables that it is an entry of; empty at the top of the file.
};

// The parts of a Report that can be printed as a result. Each format needs one of them.
enum class Part { document, rows, published_rows, json, metrics, toml };

// Some parts of a Report, such as those that a command can print.
using Parts = std::set<Part>;

// How much a view is to show. The flags and the format decide it.
struct Layout {
  std::size_t most_rows = 20;  // This bounds a fleet's tables and lists, but never its Rows.
  bool steps = false;
  bool for_ticket = false;  // Its reader has neither the machine nor the records.
  // The table across machines has one row each, unless the user named several of these.
  bool every_backend = false;
  bool every_count = false;
  bool for_page = false;  // It scrolls, and its reader cannot ask for more.

  // Whether to show what a report leaves out in order to fit one screen.
  bool in_full() const { return steps || for_page || for_ticket; }
};

// Takes a long text piece by piece.
using TextSink = std::function<void(std::string_view)>;

// Everything that a view can say about a result; a format prints one part of it. The parts are
// functions, so that only what is printed gets built, and a part that the view lacks stays unset.
// They refer to the result, which must outlive the Report.
struct Report {
  std::function<Document()> document;
  std::function<Rows()> rows;
  std::function<Rows()> published_rows;  // These have the six columns of the published table.
  std::function<std::string()> json;     // This is whole lines of JSON.
  std::function<std::vector<MetricFamily>()> metrics;
  std::function<std::vector<TomlSection>()> toml;

  // What a person must not miss, for standard error where the printed part does not say it.
  std::function<Document()> answer;
  Parts parts_with_answer{Part::document};
  // What to know beside the result. It goes to standard error, and onto a page too.
  std::function<List()> notes;
  // The objects of a list "rows" at the end of `json`, with their commas. They may be too many for
  // memory.
  std::function<void(const TextSink&)> json_rows;

  Parts parts() const;
};

}  // namespace gpulife
