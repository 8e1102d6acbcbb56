#include "features/diff/driver_files.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <map>
#include <optional>

#include "features/diff/diff_tuning.hpp"
#include "findings/vendor.hpp"
#include "linux/elf_file.hpp"
#include "support/error.hpp"
#include "support/sorting.hpp"

namespace gpulife {
namespace {

using DriverFiles = std::vector<DriverFile>;

[[noreturn]] void refuse_driver(const Path& given, const std::string& problem) {
  throw InputError(fmt::format("--driver {}: {}", given.string(), problem));
}

bool is_named_as_library(const Path& file) { return contains(file.filename().string(), ".so"); }

bool lies_in(const Path& file, const Path& directory) {
  return std::ranges::mismatch(directory, file).in1 == directory.end();
}

// An absolute link in an unpacked package means a file of that package, and not the installed one.
Path unpacked_target(const Path& link) {
  std::error_code ignored;
  const auto target = std::filesystem::read_symlink(link, ignored);
  if (target.is_relative()) return link.parent_path() / target;
  for (auto root = link.parent_path(); root.has_relative_path(); root = root.parent_path()) {
    const auto inside = root / target.relative_path();
    if (exists(std::filesystem::symlink_status(inside, ignored))) return inside;
  }
  const auto beside = link.parent_path() / target.filename();
  return beside != link && std::filesystem::exists(beside, ignored) ? beside : target;
}

// The regular file that an absolute path leads to; empty if there is none.
Path file_behind(Path path) {
  constexpr int most_links = 40;  // As in Linux.
  std::error_code ignored;
  for (int i = 0; i < most_links && std::filesystem::is_symlink(path, ignored); ++i)
    path = unpacked_target(path);
  return std::filesystem::is_regular_file(path, ignored) ? std::filesystem::canonical(path, ignored)
                                                         : Path();
}

// All that is below the directory, sorted. Links to directories are not followed.
std::vector<Path> files_below(const Path& directory, const Path& given) {
  std::vector<Path> files;
  std::error_code error;
  std::filesystem::recursive_directory_iterator entry(
      directory, std::filesystem::directory_options::skip_permission_denied, error);
  for (; !error && entry != end(entry); entry.increment(error)) {
    if (files.size() == diff_tuning::most_files_searched)
      refuse_driver(given, "there are too many files to search. Name the driver's library.");
    files.push_back(entry->path());
  }
  if (error) refuse_driver(given, "cannot read it: " + error.message() + ".");
  std::ranges::sort(files);
  return files;
}

// "libfoo.so" for libfoo.so.1.2
std::string without_version(const std::string& name) {
  const auto at = name.find(".so");
  return at == std::string::npos ? name : name.substr(0, at + 3);
}

bool is_driver_library(const Path& file, const DriverLayout& layout) {
  const auto name = file.filename().string();
  if (!layout.library.empty()) {
    return without_version(name) == without_version(layout.library) &&
           file.parent_path().filename() != layout.stub_directory && ElfFile(file).is_readable();
  }
  return !layout.entry_point.empty() && !name.starts_with(layout.loader) &&
         ElfFile(file).place_of(layout.entry_point).has_value();
}

bool is_registration(const Path& file, const DriverLayout& layout) {
  return !layout.registration_ending.empty() && file.extension() == layout.registration_ending;
}

// The real files below the root that a library of this name may be. The link of that name may be
// missing, and then the file's name is longer.
std::vector<Path> libraries_named(const std::string& name, const Path& root, const Path& given) {
  std::vector<Path> exact;
  std::vector<Path> longer;
  for (const auto& entry : files_below(root, given)) {
    const auto own = entry.filename().string();
    if (own != name && !own.starts_with(without_version(name) + ".")) continue;
    const auto file = file_behind(entry);
    if (!lies_in(file, root) || !ElfFile(file).is_readable()) continue;
    auto& found = own == name ? exact : longer;
    if (std::ranges::count(found, file) == 0) found.push_back(file);
  }
  return exact.empty() ? longer : exact;
}

// A registration names the place where its package is to be installed. Whatever is there now is
// another driver, so the library is looked for in the registration's own tree.
Path registered_library(const Path& registration, const DriverLayout& layout, const Path& given) {
  std::string line;
  std::ifstream text(file_behind(registration));
  std::getline(text, line);
  Path named = trim(line);
  if (!named.has_filename())
    refuse_driver(given, registration.filename().string() + " does not name a library.");
  auto root = registration.parent_path().string();
  const bool is_in_prefix = root.ends_with("/" + layout.registry);
  if (is_in_prefix) root.resize(root.size() - layout.registry.size() - 1);
  if (root.empty() && !named.has_parent_path()) return named;
  if (auto file = named.is_absolute() ? file_behind(named) : Path();
      !file.empty() && (!is_in_prefix || root.empty() || lies_in(file, root)))
    return file;
  if (auto file = file_behind(root / named.relative_path()); !root.empty() && lies_in(file, root))
    return file;
  const auto found =
      root.empty() ? std::vector<Path>() : libraries_named(named.filename(), root, given);
  if (found.size() == 1) return found[0];
  refuse_driver(
      given, fmt::format("{} names {}, and {} has {}.", registration.filename().string(),
                         named.string(), root.empty() ? "this node" : root,
                         found.empty() ? "no such library. Unpack the library's package there too"
                                       : "several such libraries. Name one of them"));
}

// Where a directory registers its drivers, its other libraries are only their parts.
DriverFiles drivers_among(const std::vector<Path>& files, const std::string& backend,
                          const Path& root, const Path& given) {
  const auto& layout = api_of(backend).driver_layout;
  DriverFiles drivers;
  const auto add = [&](const Path& library) {
    if (std::ranges::count(drivers, library, &DriverFile::library) == 0)
      drivers.push_back({backend, library});
  };
  for (const auto& file : files) {
    if (is_registration(file, layout)) add(registered_library(file, layout, given));
  }
  if (!drivers.empty()) return drivers;
  for (const auto& entry : files) {
    const auto file = is_named_as_library(entry) ? file_behind(entry) : Path();
    if (!file.empty() && lies_in(file, root) && is_driver_library(file, layout)) add(file);
  }
  return drivers;
}

std::string wanted_files(const Strings& backends) {
  Strings names;
  for (const auto& backend : backends) {
    const auto& layout = api_of(backend).driver_layout;
    if (!layout.library.empty()) names.push_back(without_version(layout.library));
    if (!layout.registration_ending.empty()) {
      names.push_back(fmt::format("an {} file", layout.registration_ending));
      names.emplace_back("the library that such a file names");
    }
  }
  return spoken_list(names, "or");
}

// These belong with the node's own dynamic loader, or decide which driver is loaded.
bool must_stay_installed(const std::string& name, const DriverLayout& layout) {
  static const auto c_library = split_list(
      "libc.so libm.so libdl.so libpthread.so librt.so libutil.so libresolv.so libmvec.so "
      "libanl.so",
      ' ');
  return contains(c_library, without_version(name)) || name.starts_with("ld-") ||
         name.starts_with("libnss_") || (!layout.loader.empty() && name.starts_with(layout.loader));
}

// By each name that it may be asked for. Of two versions in one directory, the driver's own wins.
std::map<std::string, Path> libraries_beside(const Path& library) {
  const auto name = library.filename().string();
  const auto version = name.substr(without_version(name).size());
  auto entries = list_directory(library.parent_path());
  sort_by(entries, [&](const Path& entry) {
    return std::pair(entry != library, !entry.string().ends_with(".so" + version));
  });
  std::map<std::string, Path> libraries;
  for (const auto& entry : entries) {
    const auto file = is_named_as_library(entry) ? file_behind(entry) : Path();
    const ElfFile elf(file);
    if (!elf.is_readable()) continue;
    libraries.emplace(entry.filename(), file);
    for (const auto& soname : elf.dynamic_texts(DT_SONAME)) {
      if (!soname.empty() && !contains(soname, "/")) libraries.emplace(soname, file);
    }
  }
  return libraries;
}

// A search path may also lead elsewhere: conda gives every library one, whatever lies there.
bool searches_own_directory(const Path& library) {
  const ElfFile elf(library);
  for (const int tag : {DT_RPATH, DT_RUNPATH}) {
    for (const auto& entry : split_list(join(elf.dynamic_texts(tag), ":"), ':')) {
      const auto origin = entry.substr(0, entry.find('/'));
      const Path directory = library.parent_path().string() + entry.substr(origin.size());
      std::error_code missing;
      if ((origin == "$ORIGIN" || origin == "${ORIGIN}") &&
          std::filesystem::equivalent(directory, library.parent_path(), missing))
        return true;
    }
  }
  return false;
}

// The names of the library itself, and of all that it needs, directly or not.
Strings needed_names(const Path& library, const std::map<std::string, Path>& libraries) {
  Strings names;
  for (const auto& [name, file] : libraries) {
    if (file == library) names.push_back(name);
  }
  for (std::size_t i = 0; i < names.size(); ++i) {
    for (const auto& needed : ElfFile(libraries.at(names[i])).dynamic_texts(DT_NEEDED)) {
      if (libraries.contains(needed)) add_once(names, needed);
    }
  }
  return names;
}

}  // namespace

DriverFile find_driver(const Path& given, const Strings& backends) {
  std::error_code error;
  const auto path = std::filesystem::absolute(given, error);
  const bool is_directory = std::filesystem::is_directory(path, error);
  if (!is_directory && file_behind(path).empty())
    refuse_driver(
        given, "there is no such file or directory. For the node's own driver, say 'installed'.");
  const auto root = is_directory ? std::filesystem::canonical(path) : Path("/");
  const auto files =
      is_directory ? files_below(root, given)
                   : std::vector{std::filesystem::canonical(path.parent_path()) / path.filename()};
  DriverFiles drivers;
  for (const auto& backend : backends) {
    for (auto& driver : drivers_among(files, backend, root, given))
      drivers.push_back(std::move(driver));
  }
  if (drivers.size() == 1) return drivers[0];
  if (drivers.empty()) {
    refuse_driver(
        given,
        fmt::format("{}. Unpack the driver's package, and give {}, or a directory that holds one.",
                    is_directory ? "it holds no driver" : "this file is not a driver",
                    wanted_files(backends)));
  }
  Strings names;
  for (const auto& driver : drivers) names.push_back(driver.library.string());
  refuse_driver(given, fmt::format("it holds {} drivers: {}. Name one of them.", drivers.size(),
                                   spoken_list(names)));
}

// A driver that searches its own directory finds what it opens later, unless it is itself opened
// through a link. Any other may open any of its neighbours, as it does its compiler, and would then
// get the installed driver's.
void link_driver_libraries(const DriverFile& driver, const Path& directory) {
  const auto& layout = api_of(driver.backend).driver_layout;
  auto libraries = libraries_beside(driver.library);
  if (!layout.library.empty()) libraries[layout.library] = driver.library;
  const bool finds_the_rest = layout.library.empty() && searches_own_directory(driver.library);
  const auto needed = needed_names(driver.library, libraries);
  for (const auto& [name, file] : libraries) {
    if (!must_stay_installed(name, layout) && (!finds_the_rest || contains(needed, name)))
      std::filesystem::create_symlink(file, directory / name);
  }
}

}  // namespace gpulife
