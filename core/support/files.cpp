#include "support/files.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <optional>
#include <random>

#include "support/error.hpp"
#include "support/text.hpp"

namespace gpulife {
namespace {

// The entries of /proc/PID/fd look like links, but stand for files that a process has open.
bool names_descriptor(const Path& target) {
  return target.string().starts_with("/proc/") && target.parent_path().filename() == "fd";
}

// Opening such a name again would give a second position in the file, and fails for a socket.
std::optional<int> own_descriptor(const Path& path) {
  const auto target = link_target(path);
  std::error_code ignored;
  for (const char* directory : {"/proc/self/fd", "/proc/thread-self/fd"}) {
    if (target.parent_path() == std::filesystem::canonical(directory, ignored))
      return parse_integer(target.filename().string());
  }
  return std::nullopt;
}

// An inherited descriptor is never close-on-exec, and those that gpulife opens for itself are.
void require_inherited_output(int descriptor, const Path& path) {
  if (fcntl(descriptor, F_GETFD) != 0 || (fcntl(descriptor, F_GETFL) & O_ACCMODE) == O_RDONLY)
    throw std::system_error(EBADF, std::generic_category(), path.string());
}

// Writes a new file beside the path. With `replace` it then takes the path's place.
void write_beside(const Path& path, std::string_view content, bool replace) {
  const auto target = link_target(path);
  const auto beside = target.parent_path() / (".gpulife-" + random_hex(12));
  struct stat existing {};
  const bool exists = stat(target.c_str(), &existing) == 0;
  if (exists && S_ISDIR(existing.st_mode))
    throw std::system_error(EISDIR, std::generic_category(), path.string());
  if (exists ? access(target.c_str(), W_OK) != 0 : errno != ENOENT) throw_errno(path.string());
  const Descriptor file(open(beside.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  if (!file) throw_errno(path.string());
  if (exists) fchmod(file.get(), existing.st_mode & 0777U);
  bool done = write_all(file.get(), content);
  if (done && replace) done = fsync(file.get()) == 0 && rename(beside.c_str(), target.c_str()) == 0;
  const int error = errno;
  unlink(beside.c_str());
  if (!done) throw std::system_error(error, std::generic_category(), target.string());
}

}  // namespace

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
  throw InputError("cannot read " + path_.string() + ": " + cause);
}

std::vector<Path> list_directory(const Path& directory) {
  std::vector<Path> entries;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(directory, error), end; !error && entry != end;
       entry.increment(error)) {
    entries.push_back(entry->path());
  }
  std::sort(entries.begin(), entries.end());
  return entries;
}

Path link_target(const Path& path) {
  constexpr int most_links = 40;  // Linux gives up there too.
  std::error_code error;
  auto target = std::filesystem::absolute(path, error);
  for (int links = 0; links < most_links; ++links) {
    const auto directory = std::filesystem::weakly_canonical(target.parent_path(), error);
    if (error) break;
    target = directory / target.filename();
    const auto next = std::filesystem::read_symlink(target, error);
    if (error || names_descriptor(target)) break;
    target = directory / next;
  }
  return target;
}

bool is_stream(const Path& path) {
  std::error_code ignored;
  return std::filesystem::is_other(path, ignored) || names_descriptor(link_target(path));
}

Descriptor open_to_append(const Path& path) {
  const auto own = own_descriptor(path);
  if (own) require_inherited_output(*own, path);
  Descriptor file(own ? fcntl(*own, F_DUPFD_CLOEXEC, 0)
                      : open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC | O_NOCTTY));
  if (!file) throw_errno(path.string());
  return file;
}

void write_atomically(const Path& path, std::string_view content) {
  if (!is_stream(path)) return write_beside(path, content, true);
  const auto stream = open_to_append(path);
  if (!write_all(stream.get(), content)) throw_errno(path.string());
}

void require_writable(const Path& path) {
  if (!is_stream(path)) return write_beside(path, "\n", false);  // One byte finds a full disk.
  if (const auto own = own_descriptor(path)) return require_inherited_output(*own, path);
  // Opening and closing a FIFO would end its reader's input.
  if (access(path.c_str(), W_OK) != 0) throw_errno(path.string());
}

std::string random_hex(std::size_t digits) {
  constexpr std::string_view alphabet = "0123456789abcdef";
  std::random_device entropy;
  std::string text(digits, '0');
  for (char& digit : text) digit = alphabet[entropy() % alphabet.size()];
  return text;
}

ScratchDirectory::~ScratchDirectory() {
  std::error_code ignored;
  if (!root_.empty()) std::filesystem::remove_all(root_, ignored);
}

Path ScratchDirectory::new_subdirectory() {
  const auto make_root_in = [&](const Path& parent) {
    auto name = (std::filesystem::absolute(parent) / "gpulife-XXXXXX").string();
    if (mkdtemp(name.data()) != nullptr) root_ = name;
  };
  if (root_.empty() && !parent_.empty()) {
    std::filesystem::create_directories(parent_);
    make_root_in(parent_);
    if (root_.empty()) throw_errno("cannot make a directory in " + parent_.string());
  }
  // A stale TMPDIR is common in batch jobs.
  for (const char* parent : std::array<const char*, 3>{std::getenv("TMPDIR"), "/tmp", "/dev/shm"}) {
    if (root_.empty() && parent != nullptr && *parent != '\0') make_root_in(parent);
  }
  if (root_.empty())
    throw_errno("cannot make a temporary directory (set TMPDIR to a writable one)");
  auto directory = root_ / std::to_string(++subdirectories_);
  std::filesystem::create_directory(directory);
  return directory;
}

}  // namespace gpulife
