#pragma once

#include <string>
#include <string_view>

#include "measure/engine.hpp"
#include "report/document.hpp"

// Results go to standard output; progress, notes and errors to standard error.
namespace gpulife {

void print_result(std::string_view text);

// As Markdown or HTML if the format is that, and otherwise for a terminal.
void print_document(const Document& document, const std::string& format);

void print_notes(const List& notes);

// On standard error, where standard output is a traced program's.
void print_aside(std::string_view text);
void print_aside(const Document& document, const std::string& format);
void print_message(std::string_view message);

// Keeps one line up to date on a terminal; elsewhere there is none. An empty activity clears it.
ProgressListener progress_line();

}  // namespace gpulife
