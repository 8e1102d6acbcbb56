#pragma once

#include <unistd.h>

#include <exception>
#include <string_view>

#include "arguments.hpp"
#include "measure/executor.hpp"
#include "report/formats/formats.hpp"

// Results go to standard output; progress, notes and errors go to standard error.
namespace gpulife {

// Prints reports in the format that the user chose. Commands print their results only through it.
class Output {
 public:
  // `trace` gives standard error, since standard output belongs to the traced program.
  explicit Output(const Arguments& arguments, int descriptor = STDOUT_FILENO);

  const Format& format() const { return format_; }
  const Layout& layout() const { return layout_; }

  // Prints the result, and then on standard error the notes and what the format could not say.
  void print(Report report);
  // Prints the result alone. Further calls go on with the same rows, if the format streams.
  void print_result(const Report& report);

 private:
  const Format& format_;
  Layout layout_;
  int descriptor_;
  Medium medium_;
};

// Throws InputError if standard output does not take the text.
void print_text(std::string_view text, int descriptor = STDOUT_FILENO);

void print_aside(const Document& document);
void print_message(std::string_view message);
// Its message and the addition, and then the commands to type, if it is a UsageError.
void print_error(const std::exception& error, const std::string& addition = "");

// "About 3 min left: Trying ..."
std::string progress_text(const Progress& progress);

// Keeps one line up to date on a terminal; elsewhere there is none. An empty activity clears it.
ProgressListener progress_line();

}  // namespace gpulife
