#pragma once

#include <string>

namespace gpulife {

// A file's bytes as UTF-8 with Unix line ends. They are UTF-16 if they start with its byte order
// mark, and Latin-1 if they are not valid UTF-8. Throws InputError.
std::string decode_text(std::string bytes);

}  // namespace gpulife
