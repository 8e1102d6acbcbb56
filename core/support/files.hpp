#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "support/descriptor.hpp"

namespace gpulife {

// The name of a file or directory.
using Path = std::filesystem::path;

// Reads a file that the user named, in parts if it is large. The name "-" means standard input.
// Every failure is thrown as an InputError.
class InputFile {
 public:
  explicit InputFile(const Path& path);

  // The next so many bytes; fewer only at the end.
  std::string read(std::size_t count);

  // `start` and all that follows it, unless that is more than 256 MB.
  std::string read_rest(std::string start = {});

 private:
  [[noreturn]] void fail(const std::string& cause) const;

  Path path_;
  Descriptor file_;
  std::size_t size_ = 0;  // Of a pipe, 0.
};

inline std::string read_input(const Path& path) { return InputFile(path).read_rest(); }

// Sorted; empty if the directory cannot be read.
std::vector<Path> list_directory(const Path& directory);

// The absolute path that a write would reach through all links, even if no file is there yet.
Path link_target(const Path& path);

// Whether the path names a FIFO, a device or an open descriptor, as /dev/stdout and /dev/fd/3 do.
// A stream is added to and never replaced, even if a regular file is behind it.
bool is_stream(const Path& path);

// Opens a stream, or a file that exists. Throws std::system_error.
Descriptor open_to_append(const Path& path);

// Readers of a file see the old one or the whole new one. A stream gets the content after what it
// already has. Throws std::system_error.
void write_atomically(const Path& path, std::string_view content);

// Throws the std::system_error that write_atomically would, and leaves the file as it is.
void require_writable(const Path& path);

// Random lower-case hexadecimal digits, for names that nobody else takes.
std::string random_hex(std::size_t digits);

// A private temporary directory, such as for a cold compile cache. It is made on first use, and
// removed with its contents when this object ends.
class ScratchDirectory {
 public:
  // Without a parent, it goes under TMPDIR.
  explicit ScratchDirectory(Path parent = {}) : parent_(std::move(parent)) {}
  ScratchDirectory(const ScratchDirectory&) = delete;
  ScratchDirectory& operator=(const ScratchDirectory&) = delete;
  ~ScratchDirectory();

  Path new_subdirectory();

 private:
  Path parent_;
  Path root_;
  int subdirectories_ = 0;
};

}  // namespace gpulife
