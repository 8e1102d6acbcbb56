#include "program/observer/python/stack_meaning.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "record/facts/python_frameworks.hpp"
#include "support/text.hpp"

namespace gpulife {
namespace {

// Where the part of a path begins that lies under site-packages or dist-packages, or 0.
std::size_t after_packages(std::string_view path) {
  constexpr std::string_view marker = "-packages/";
  const auto at = path.rfind(marker);
  return at == std::string_view::npos ? 0 : at + marker.size();
}

// The same for the standard library's directory.
std::size_t after_library(std::string_view path) {
  const auto at = std::min(path.rfind("/lib/python3."), path.rfind("/lib64/python3."));
  return at == std::string_view::npos ? 0 : path.find('/', path.find("python3.", at)) + 1;
}

bool is_generated(std::string_view file) {
  return file.starts_with('<') && file != "<string>" && file != "<stdin>";
}

bool is_standard(std::string_view file) {
  return is_generated(file) || (after_packages(file) == 0 && after_library(file) != 0);
}

std::string framework_in(const PythonFrame& frame) {
  for (const auto& framework : python_frameworks()) {
    for (const auto& [file, name] : framework.compiles_in) {
      if (frame.file.ends_with(file) && (name.empty() || name == frame.function))
        return std::string(framework.title);
    }
  }
  return {};
}

bool is_about_children(const PythonFrame& frame) {
  return is_standard(frame.file) &&
         (frame.file.ends_with("/subprocess.py") || contains(frame.file, "/multiprocessing/"));
}

bool makes_bytecode(const PythonFrame& frame) {
  return (frame.function == compiling_function || frame.function == "_cache_bytecode" ||
          frame.function == "_code_to_timestamp_pyc") &&
         contains(frame.file, "importlib");
}

// Code that a library made from text, as dataclasses does, goes by the file that ran it.
std::string innermost_file(const PythonStack& stack, bool (*is_skipped)(std::string_view)) {
  auto frame = std::ranges::find_if(stack, [&](const PythonFrame& call) {
    return !is_skipped(call.file) && !call.file.starts_with('<');
  });
  if (frame == stack.end()) frame = std::ranges::find_if_not(stack, is_skipped, &PythonFrame::file);
  return short_python_file(frame == stack.end() ? stack.front().file : frame->file);
}

}  // namespace

std::string short_python_file(std::string_view path) {
  if (path == "<string>") return "python -c";
  auto begin = after_packages(path);
  if (begin == 0) begin = after_library(path);
  return std::string(begin == 0 ? last_component(path) : path.substr(begin));
}

std::string package_directory(std::string_view path) {
  const auto begin = after_packages(path);
  const auto end = begin == 0 ? std::string_view::npos : path.find('/', begin);
  return std::string(path.substr(0, std::max<std::size_t>(1, std::min(end, path.rfind('/')))));
}

PythonMeaning meaning_of(const PythonStack& stack) {
  PythonMeaning meaning{.part = {startup_kind::cpu, innermost_file(stack, is_generated)},
                        .caller = innermost_file(stack, is_standard),
                        .runs_children = std::ranges::any_of(stack, is_about_children)};
  auto& part = meaning.part;
  if (const auto& last = stack.back();
      last.function == importing_function && !last.argument.empty()) {
    part.kind = startup_kind::import;
    part.name = part.package = last.argument.substr(0, last.argument.find('.'));
  }
  if (const auto frame = std::ranges::find_if(stack, makes_bytecode); frame != stack.end()) {
    part.kind = startup_kind::bytecode;
    meaning.compiled_source = frame->argument;
    if (part.package.empty() && !frame->argument.empty())
      part.name = short_python_file(frame->argument);
  }
  if (part.kind != startup_kind::cpu) return meaning;
  for (const auto& frame : stack) {
    meaning.framework = framework_in(frame);
    if (meaning.framework.empty()) continue;
    part = {startup_kind::compile, meaning.framework};
    break;
  }
  return meaning;
}

void add_python_lines(const PythonStack& stack, DriverStart& start) {
  for (const auto& frame : stack) {
    if (is_generated(frame.file)) continue;
    auto place = short_python_file(frame.file);
    if (frame.line > 0) place += fmt::format(":{}", frame.line);
    if (start.python_line.empty() && !is_standard(frame.file)) start.python_line = place;
    if (is_standard(frame.file) || after_packages(frame.file) != 0) continue;
    start.program_line = place;
    return;
  }
}

}  // namespace gpulife
