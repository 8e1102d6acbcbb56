#include "support/input_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>

#include "support/error.hpp"

namespace gpulife {

InputFile::InputFile(const Path& path)
    : path_(path),
      file_(path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
  struct stat status {};
  if (!file_ || fstat(file_.get(), &status) != 0) {
    fail(errno_text() + ". Check the path and its permissions.");
  }
  size_ = static_cast<std::size_t>(status.st_size);
}

std::string InputFile::read(std::size_t count) {
  std::string bytes(count, '\0');
  std::size_t filled = 0;
  while (filled < count) {
    const auto got = ::read(file_.get(), &bytes[filled], count - filled);
    if (got == 0) break;
    if (got < 0 && errno != EINTR) fail(errno_text() + ". Name a readable file.");
    if (got > 0) filled += static_cast<std::size_t>(got);
  }
  bytes.resize(filled);
  return bytes;
}

std::string InputFile::read_rest(std::string start) {
  constexpr std::size_t largest_input = 256'000'000;
  constexpr std::size_t smallest_block = 16384;
  const auto block_size = std::max(size_ + 1, smallest_block);
  while (std::max(start.size(), size_) <= largest_input) {
    auto block = read(block_size);
    const bool last = block.size() < block_size;
    if (last && start.empty()) return block;
    start += block;
    if (last) return start;
  }
  fail("it is larger than the limit of 256 MB. Check that it is the right file.");
}

void InputFile::fail(const std::string& cause) const {
  throw InputError(fmt::format("cannot read {}: {}", path_.string(), cause));
}

}  // namespace gpulife
