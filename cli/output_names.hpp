#pragma once

#include <string>

#include "command.hpp"
#include "report/formats/formats.hpp"

// An output file must hold what the ending of its name promises.
namespace gpulife {

// The format whose files have such names, or null.
const Format* format_for_name(const std::string& name);

// Whether this output flag was given a file whose name promises other content.
bool is_misnamed(const Arguments& arguments, const std::string& flag);

// Throws InputError for such a file, with the command that does what the user meant.
void refuse_misnamed_outputs(const Command& command, const Arguments& arguments);

// The user's command, printing this format into the file that -o names.
std::string redirected_command(const Arguments& arguments, const Format& format);

}  // namespace gpulife
