#pragma once

#include "record/record.hpp"
#include "support/files.hpp"

// The file that `doctor --save-env` writes, for `sh` to read. It names no program, argument or
// node.
namespace gpulife {

// Whether gpulife wrote this text, and so may change it. An empty file counts too.
bool is_settings_file(std::string_view text);

// The earlier file with this record's remedies added. An earlier remedy stays, unless it was tried
// again. Whatever the user has edited or added stays in any case.
std::string settings_file_text(const Record& record, const std::string& earlier = {});

// Throws InputError if the file cannot be written, or holds what is not gpulife's to change.
void require_settings_file(const Path& path);

// Writes that text, or is false if it would change nothing. Throws InputError.
bool add_to_settings_file(const Path& path, const Record& record);

}  // namespace gpulife
