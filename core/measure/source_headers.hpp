#pragma once

#include <string>

#include "support/files.hpp"

namespace gpulife {

// One fingerprint of the headers that a source includes, directly or not, from its own directory
// and from those that the options add with -I. It is "none" if there is no such header.
std::string fingerprint_of_headers(const Path& source, const std::string& source_text,
                                   const std::string& build_options);

}  // namespace gpulife
