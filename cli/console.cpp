#include "console.hpp"

#include <fmt/core.h>
#include <sys/ioctl.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <optional>

#include "redacting.hpp"
#include "report/formats/fitting.hpp"
#include "support/descriptor.hpp"
#include "support/error.hpp"
#include "support/unicode.hpp"
#include "usage_error.hpp"

namespace gpulife {
namespace {

constexpr std::size_t most_rows_on_a_page = 150;
constexpr std::size_t widest_terminal = 1000;  // A wrong COLUMNS must not pad rows without end.
constexpr std::string_view erase_line = "\r\x1b[K";

bool is_capable_terminal(int descriptor) {
  const char* kind = std::getenv("TERM");
  return isatty(descriptor) != 0 && (kind == nullptr || std::string_view(kind) != "dumb");
}

// 0 if the stream is no terminal, or one that does not know its size.
std::size_t terminal_columns(int descriptor) {
  winsize size{};
  ioctl(descriptor, TIOCGWINSZ, &size);
  return size.ws_col;
}

std::optional<std::size_t> width_of(int descriptor) {
  const char* variable = std::getenv("COLUMNS");
  const int asked = parse_integer(variable == nullptr ? "" : variable).value_or(0);
  const auto columns = asked > 0 ? static_cast<std::size_t>(asked) : terminal_columns(descriptor);
  if (columns == 0) return std::nullopt;
  return std::clamp(columns, narrowest_terminal, widest_terminal);
}

Medium medium_of(int descriptor) {
  const char* no_colour = std::getenv("NO_COLOR");
  return {.colour = is_capable_terminal(descriptor) && (no_colour == nullptr || *no_colour == '\0'),
          .width = width_of(descriptor).value_or(width_without_terminal)};
}

std::string time_left_text(double seconds) {
  if (seconds > 90) return fmt::format("about {:.0f} min left", seconds / 60);
  return fmt::format("about {:.0f} s left", std::ceil(seconds));
}

void draw_progress(const Progress& progress) {
  const auto columns = terminal_columns(STDERR_FILENO);
  const std::size_t width = (columns > 1 ? columns : narrowest_terminal) - 1;
  const auto line = printable(redacted_if_asked(Privacy::own_words, progress_text(progress)));
  print_text(fmt::format("{}{}", erase_line, fitting_prefix(line, width)), STDERR_FILENO);
}

}  // namespace

Output::Output(const Arguments& arguments, int descriptor)
    : format_(arguments.has("format")
                  ? *std::ranges::find(all_formats, arguments.text("format"), &Format::name)
                  : all_formats[0]),
      layout_{.most_rows = format_.is_page ? most_rows_on_a_page : Layout().most_rows,
              .steps = arguments.has("steps"),
              .for_ticket = format_.is_ticket,
              .for_page = format_.is_page},
      descriptor_(descriptor),
      medium_(medium_of(descriptor)) {}

void Output::print_result(const Report& report) {
  if (!report.parts().contains(format_.part)) {
    reject_value("format", std::string(format_.name),
                 spoken_list(formats_for(report.parts()), "or") + " for these results");
  }
  auto text = format_.render(report, medium_);
  if (format_.part == Part::json && report.json_rows) {
    print_text(text.erase(text.rfind('}')) + ",\"rows\":[", descriptor_);
    report.json_rows([&](std::string_view piece) { print_text(piece, descriptor_); });
    text = "]}\n";
  }
  print_text(text, descriptor_);
  medium_.continued = true;
}

void Output::print(Report report) {
  const auto notes = report.notes ? report.notes() : List();
  if (format_.is_page) {
    report.document = [&, document = report.document] {
      auto page = document();
      page.emplace_back(notes);
      return page;
    };
  }
  const bool shares_stream = descriptor_ == STDERR_FILENO;
  if (shares_stream && format_.part == Part::document) print_text("\n", descriptor_);
  print_result(report);
  if (shares_stream) return;  // A program that reads the result there could not tell notes from it.
  if (report.answer && !report.parts_with_answer.contains(format_.part))
    print_aside(report.answer());
  print_aside({notes});
}

void print_text(std::string_view text, int descriptor) {
  if (!write_all(descriptor, text) && descriptor == STDOUT_FILENO)
    throw InputError(fmt::format("cannot write to standard output: {}.", errno_text()));
}

void print_aside(const Document& document) {
  const auto text = render_terminal({[&] { return document; }}, medium_of(STDERR_FILENO));
  // A blank line sets a list off from the result above it.
  if (!text.empty())
    print_text(std::holds_alternative<List>(document[0]) ? "\n" + text : text, STDERR_FILENO);
}

void print_message(std::string_view message) {
  const auto start = is_capable_terminal(STDERR_FILENO) ? erase_line : "";
  const auto text = redacted_if_asked(Privacy::own_words, std::string(message));
  auto lines = "gpulife: " + printable(text);
  // In a log, a message stays one line.
  if (const auto width = width_of(STDERR_FILENO)) lines = join(wrap_text(lines, *width), "\n");
  write_all(STDERR_FILENO, fmt::format("{}{}\n", start, lines));
}

void print_error(const std::exception& error, const std::string& addition) {
  print_message(error.what() + addition);
  const auto* usage = dynamic_cast<const UsageError*>(&error);
  for (const auto& command : usage == nullptr ? Strings() : usage->commands()) {
    const auto text = printable(redacted_if_asked(Privacy::own_words, command));
    write_all(STDERR_FILENO, fmt::format("    {}\n", text));
  }
}

std::string progress_text(const Progress& progress) {
  const auto left = progress.seconds_left ? time_left_text(*progress.seconds_left) + ": " : "";
  return capitalised(left + progress.activity);
}

ProgressListener progress_line() {
  return is_capable_terminal(STDERR_FILENO) ? draw_progress : nullptr;
}

}  // namespace gpulife
