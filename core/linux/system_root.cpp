#include "linux/system_root.hpp"

#include <cstdlib>
#include <fstream>
#include <sstream>

#include "support/text.hpp"

namespace gpulife {

SystemRoot SystemRoot::from_environment() {
  const char* root = std::getenv("GPULIFE_SYSTEM_ROOT");
  return SystemRoot(root == nullptr || *root == '\0' ? "/" : root);
}

std::string SystemRoot::read(const Path& path) const {
  const std::ifstream file(locate(path));
  std::ostringstream text;
  text << file.rdbuf();
  return trim(text.str());
}

std::string SystemRoot::read_value(const Path& path, std::string_view name, char separator) const {
  std::ifstream file(locate(path));
  for (std::string line; std::getline(file, line);) {
    const auto at = line.find(separator);
    if (at != std::string::npos && trim(line.substr(0, at)) == name) {
      return trim(line.substr(at + 1));
    }
  }
  return {};
}

std::vector<std::string> SystemRoot::list(const Path& directory) const {
  std::vector<std::string> names;
  for (const auto& path : list_directory(locate(directory))) names.push_back(path.filename());
  return names;
}

}  // namespace gpulife
