#pragma once

#include <array>
#include <string>
#include <string_view>

#include "report/report.hpp"

namespace gpulife {

// In columns. Text is set no narrower than the first, and at the second if it goes to no terminal.
inline constexpr std::size_t narrowest_terminal = 80;
inline constexpr std::size_t width_without_terminal = 100;

// What a format has to know about the place where its text goes.
struct Medium {
  bool colour = false;
  bool continued = false;  // Earlier rows went there already, so their headings are not repeated.
  std::size_t width = width_without_terminal;
};

// One value of --format. Commands know formats only by these fields, never by their names.
struct Format {
  std::string_view name;
  std::string_view endings;  // Those of its files' names, separated by blanks.
  Part part;                 // A command offers the format if its reports have this part.
  std::string (*render)(const Report&, const Medium&);
  bool streams = false;    // A large fleet's records can be printed a few at a time.
  bool is_page = false;    // It is passed on and scrolls, so it takes the notes and more rows.
  bool is_ticket = false;  // It is pasted into a report to someone else.
};

std::string render_terminal(const Report& report, const Medium& medium);
std::string render_classic(const Report& report, const Medium& medium);
std::string render_markdown(const Report& report, const Medium& medium);
std::string render_csv(const Report& report, const Medium& medium);
inline std::string render_json(const Report& report, const Medium&) { return report.json(); }
std::string render_prometheus(const Report& report, const Medium& medium);
std::string render_toml(const Report& report, const Medium& medium);
std::string render_html(const Report& report, const Medium& medium);

// The first is the default.
inline constexpr std::array all_formats{
    Format{"table", ".txt .text", Part::document, render_terminal},
    Format{"classic", ".tsv", Part::published_rows, render_classic, /*streams=*/true},
    Format{.name = "markdown",
           .endings = ".md .markdown",
           .part = Part::document,
           .render = render_markdown,
           .is_ticket = true},
    Format{"csv", ".csv", Part::rows, render_csv, /*streams=*/true},
    Format{"json", ".json .jsonl", Part::json, render_json, /*streams=*/true},
    Format{"prometheus", ".prom", Part::metrics, render_prometheus},
    Format{"html", ".html .htm", Part::document, render_html, /*streams=*/false, /*is_page=*/true},
    Format{"policy", ".toml", Part::toml, render_toml},
};

// The names of the formats that can print one of these parts.
inline Strings formats_for(const Parts& parts) {
  Strings names;
  for (const auto& format : all_formats) {
    if (parts.contains(format.part)) names.emplace_back(format.name);
  }
  return names;
}

}  // namespace gpulife
