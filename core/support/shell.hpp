#pragma once

#include <string>
#include <string_view>

// Pieces of the commands that gpulife prints for people to paste into a shell.
namespace gpulife {

// The text as one word for `sh`, in quotes unless it needs none.
std::string shell_word(std::string_view text);

// " --name VALUE", to follow a command; empty if the value is.
std::string flag_text(const std::string& name, const std::string& value);

// Whether `sh` can export and unset a variable of this name.
bool is_shell_name(std::string_view name);

}  // namespace gpulife
