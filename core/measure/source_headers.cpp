#include "measure/source_headers.hpp"

#include <iomanip>
#include <set>
#include <sstream>

#include "support/error.hpp"
#include "support/text.hpp"

namespace gpulife {
namespace {

std::vector<Path> include_directories(const std::string& build_options) {
  std::vector<Path> directories;
  std::istringstream words(build_options);
  for (std::string word; words >> std::quoted(word);) {
    if (word == "-I" && words >> std::quoted(word)) {
      directories.emplace_back(word);
    } else if (word.starts_with("-I") || word.starts_with("--include-path=")) {
      directories.emplace_back(word.substr(word[1] == 'I' ? 2 : word.find('=') + 1));
    }
  }
  return directories;
}

// Conditions are not evaluated, so a header that the compiler skips counts too.
Strings included_names(const std::string& text) {
  Strings names;
  for (const auto& line : split_list(text, '\n')) {
    if (!line.starts_with('#') || !trim(line.substr(1)).starts_with("include")) continue;
    const auto begin = line.find_first_of("\"<") + 1;
    if (begin != 0) names.push_back(line.substr(begin, line.find_first_of("\">", begin) - begin));
  }
  return names;
}

// Follows the includes of a source, and reads each header once.
struct HeaderWalk {
  std::vector<Path> directories;
  std::set<Path> seen;
  Strings fingerprints;

  void follow(const Path& file, const std::string& text) {
    for (const auto& name : included_names(text)) {
      const auto header = find(file.parent_path(), name);
      if (header.empty() || !seen.insert(header).second) continue;
      try {
        const auto content = read_input(header);
        fingerprints.push_back(fingerprint(content));
        follow(header, content);
      } catch (const InputError&) {
        continue;  // The compiler will say so, if it needs this header.
      }
    }
  }

  Path find(const Path& beside, const std::string& name) const {
    auto places = directories;
    places.insert(places.begin(), beside);
    std::error_code ignored;
    for (const auto& place : places) {
      if (std::filesystem::is_regular_file(place / name, ignored))
        return std::filesystem::canonical(place / name, ignored);
    }
    return {};
  }
};

}  // namespace

std::string fingerprint_of_headers(const Path& source, const std::string& source_text,
                                   const std::string& build_options) {
  HeaderWalk walk{.directories = include_directories(build_options)};
  walk.directories.push_back(source.parent_path());
  walk.follow(source, source_text);
  return walk.fingerprints.empty() ? "none" : fingerprint(join(walk.fingerprints, " "));
}

}  // namespace gpulife
