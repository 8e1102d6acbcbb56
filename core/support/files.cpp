#include "support/files.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <random>

#include "support/descriptor.hpp"
#include "support/input_file.hpp"

namespace gpulife {
namespace {

// Renaming over /dev/null or a pipe would replace it, so those are written in place.
bool is_special_file(const Path& path) {
  struct stat status {};
  return stat(path.c_str(), &status) == 0 && !S_ISREG(status.st_mode);
}

// The file that will take a target's place; removed unless it does.
class Replacement {
 public:
  explicit Replacement(const Path& path)
      : target_(std::filesystem::weakly_canonical(std::filesystem::absolute(path))),
        path_(target_.parent_path() / (".gpulife-" + random_hex(12))) {
    struct stat existing {};
    const bool exists = stat(target_.c_str(), &existing) == 0;
    if (exists ? access(target_.c_str(), W_OK) != 0 : errno != ENOENT) throw_errno(path.string());
    file_ = Descriptor(open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
    if (!file_) throw_errno(path.string());
    if (exists) fchmod(file_.get(), existing.st_mode & 0777U);
  }
  Replacement(const Replacement&) = delete;
  Replacement& operator=(const Replacement&) = delete;
  ~Replacement() { unlink(path_.c_str()); }

  void write(std::string_view content) {
    if (!write_all(file_.get(), content)) throw_errno(target_.string());
  }
  void commit() {
    if (fsync(file_.get()) != 0 || rename(path_.c_str(), target_.c_str()) != 0) {
      throw_errno(target_.string());
    }
  }

 private:
  Path target_;
  Path path_;
  Descriptor file_;
};

}  // namespace

std::string read_input(const Path& path) { return InputFile(path).read_rest(); }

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

void write_atomically(const Path& path, std::string_view content) {
  if (is_special_file(path)) {
    const Descriptor file(open(path.c_str(), O_WRONLY | O_CLOEXEC));
    if (!file || !write_all(file.get(), content)) throw_errno(path.string());
    return;
  }
  Replacement replacement(path);
  replacement.write(content);
  replacement.commit();
}

void require_writable(const Path& path) {
  if (!is_special_file(path)) {
    Replacement(path).write("\n");  // One byte finds a full disk.
  } else if (access(path.c_str(), W_OK) != 0) {
    throw_errno(path.string());
  }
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
  // A stale TMPDIR is common in batch jobs.
  for (const char* parent : std::array<const char*, 3>{std::getenv("TMPDIR"), "/tmp", "/dev/shm"}) {
    if (!root_.empty() || parent == nullptr || *parent == '\0') continue;
    auto name = (std::filesystem::absolute(parent) / "gpulife-XXXXXX").string();
    if (mkdtemp(name.data()) != nullptr) root_ = name;
  }
  if (root_.empty())
    throw_errno("cannot make a temporary directory (set TMPDIR to a writable one)");
  auto directory = root_ / std::to_string(++subdirectories_);
  std::filesystem::create_directory(directory);
  return directory;
}

}  // namespace gpulife
