#pragma once

#include <cerrno>
#include <string>
#include <system_error>

namespace gpulife {

// The file that dlopen did not find: the one asked for, or one that it needs. Empty if it failed
// for another reason. The dynamic linker gives no code, so this is the one place that reads the
// text of dlerror(), which starts with the file and ends with the text of its errno.
inline std::string file_not_found(const std::string& dlerror_text) {
  if (!dlerror_text.ends_with(std::generic_category().message(ENOENT))) return {};
  return dlerror_text.substr(0, dlerror_text.find(": "));
}

}  // namespace gpulife
