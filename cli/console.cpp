#include "console.hpp"

#include <fmt/core.h>
#include <sys/ioctl.h>

#include <cmath>
#include <cstdlib>

#include "support/descriptor.hpp"
#include "support/error.hpp"
#include "support/unicode.hpp"

namespace gpulife {
namespace {

constexpr std::string_view erase_line = "\r\x1b[K";

bool is_capable_terminal(int descriptor) {
  const char* kind = std::getenv("TERM");
  return isatty(descriptor) != 0 && (kind == nullptr || std::string_view(kind) != "dumb");
}

TerminalStyle style_of(int descriptor) {
  const char* no_colour = std::getenv("NO_COLOR");
  return {.colour =
              is_capable_terminal(descriptor) && (no_colour == nullptr || *no_colour == '\0')};
}

std::string rendered(const Document& document, const std::string& format, int descriptor) {
  if (format == "html") return render_html(document);
  return format == "markdown" ? render_markdown(document)
                              : render_terminal(document, style_of(descriptor));
}

std::string time_left_text(double seconds) {
  if (seconds > 90) return fmt::format("about {:.0f} min left", seconds / 60);
  return fmt::format("about {:.0f} s left", std::ceil(seconds));
}

void draw_progress(const Progress& progress) {
  winsize size{};
  ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
  const std::size_t width = size.ws_col > 1 ? size.ws_col - 1U : 79U;
  const auto left = progress.seconds_left ? time_left_text(*progress.seconds_left) + ": " : "";
  const auto line = printable(capitalised(left + progress.activity));
  write_all(STDERR_FILENO, fmt::format("{}{}", erase_line, fitting_prefix(line, width)));
}

}  // namespace

void print_result(std::string_view text) {
  if (!write_all(STDOUT_FILENO, text)) {
    throw InputError(fmt::format("cannot write to standard output: {}.", errno_text()));
  }
}

void print_document(const Document& document, const std::string& format) {
  print_result(rendered(document, format, STDOUT_FILENO));
}

void print_aside(std::string_view text) { write_all(STDERR_FILENO, text); }

void print_aside(const Document& document, const std::string& format) {
  print_aside("\n" + rendered(document, format, STDERR_FILENO));
}

void print_notes(const List& notes) {
  if (!notes.items.empty()) print_aside({notes}, "table");
}

void print_message(std::string_view message) {
  const auto start = is_capable_terminal(STDERR_FILENO) ? erase_line : "";
  write_all(STDERR_FILENO, fmt::format("{}gpulife: {}\n", start, printable(message)));
}

ProgressListener progress_line() {
  return is_capable_terminal(STDERR_FILENO) ? draw_progress : nullptr;
}

}  // namespace gpulife
