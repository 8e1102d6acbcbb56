#include "output_files.hpp"

#include <fmt/core.h>

#include <cstdlib>

#include "support/error.hpp"
#include "support/files.hpp"

namespace gpulife {
namespace {

// A file that the command reads or writes.
struct UsedFile {
  Path path;
  std::string use;  // It completes "that is also ...".
};

using UsedFiles = std::vector<UsedFile>;

UsedFiles outputs_in(const Arguments& arguments) {
  UsedFiles outputs;
  for (const auto& flag : arguments.given) {
    const Path path = flag.type.names == Names::output_file ? arguments.text(flag.name) : "";
    if (path.empty()) continue;
    outputs.push_back({path.has_filename() ? path : path.parent_path(),
                       flag.letter == '\0' ? "--" + flag.name : std::string{'-', flag.letter}});
  }
  return outputs;
}

// The program wherever PATH may find it, and each word that may name a file, as in --input=FILE.
void add_command(const Strings& words, UsedFiles& files) {
  if (words.empty()) return;
  files.push_back({words[0], "the program"});
  const char* directories = std::getenv("PATH");
  for (const auto& directory : split_list(directories == nullptr ? "" : directories, ':'))
    files.push_back({Path(directory) / words[0], "the program"});
  for (const auto& word : words) {
    for (const auto& name : {word, word.substr(word.find('=') + 1)})
      files.push_back({name, "named in the program's command line"});
  }
}

UsedFiles files_to_keep(const Arguments& arguments) {
  UsedFiles files{{"/dev/stdin", "standard input"},
                  {"/dev/stdout", "standard output"},
                  {"/dev/stderr", "standard error"}};
  for (const auto& flag : arguments.given) {
    if (flag.type.names != Names::input_file) continue;
    const auto name = arguments.text(flag.name);
    files.push_back({name, "the --" + flag.name});
    files.push_back(
        {name.substr(0, name.rfind(':')), "the --" + flag.name});  // As in FILE:MACHINE.
  }
  add_command(arguments.operands, files);
  for (const auto& flag : arguments.given) {
    if (flag.type.names == Names::command)
      add_command(split_list(arguments.text(flag.name), ' '), files);
  }
  return files;
}

bool is_same_existing_file(const Path& one, const Path& other) {
  std::error_code ignored;
  return std::filesystem::is_regular_file(one, ignored) &&
         std::filesystem::equivalent(one, other, ignored);
}

[[noreturn]] void refuse_output(const UsedFile& output, const std::string& other_use) {
  throw InputError(fmt::format("{0} would replace {1}, which is also {2}. Give {0} another file.",
                               output.use, output.path.string(), other_use));
}

}  // namespace

void refuse_clashing_outputs(const Arguments& arguments) {
  const auto outputs = outputs_in(arguments);
  const auto kept = files_to_keep(arguments);
  for (const auto& output : outputs) {
    if (is_stream(output.path)) continue;  // Writing to a stream replaces nothing.
    for (const auto& other : outputs) {
      if (&other != &output && (link_target(other.path) == link_target(output.path) ||
                                is_same_existing_file(output.path, other.path)))
        refuse_output(output, "the file of " + other.use);
    }
    for (const auto& file : kept) {
      if (is_same_existing_file(output.path, file.path)) refuse_output(output, file.use);
    }
  }
}

}  // namespace gpulife
