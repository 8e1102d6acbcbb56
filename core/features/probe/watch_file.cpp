#include "features/probe/watch_file.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include "record/json/record_json.hpp"

namespace gpulife {

template <class Write>
bool WatchFile::attempt(const Write& write) {
  try {
    if (destination_ && !failed_) write();
  } catch (const std::system_error& error) {
    failed_ = true;
    say_(fmt::format("cannot save {}. The watch ends here; the file keeps what it had.",
                     error.what()));
  }
  return !failed_;
}

bool WatchFile::begin(const Record& record) {
  return attempt([&] {
    const auto shown = redactor_ != nullptr ? redactor_->redacted(record) : record;
    if (!is_stream_) path_ = destination_->save(shown);
    // A stream is opened only once, since a FIFO's reader ends when it is closed.
    file_ = open_to_append(path_);
    if (is_stream_ && !write_all(file_.get(), to_json(shown))) throw_errno(path_.string());
    say_("saving to " + path_.string());
  });
}

bool WatchFile::append(const WatchInterval& interval) {
  return attempt([&] {
    const auto line = to_json(redactor_ != nullptr ? redactor_->redacted(interval) : interval);
    if (is_stream_) {
      if (!write_all(file_.get(), line)) throw_errno(path_.string());
      return;
    }
    const auto whole_lines = lseek(file_.get(), 0, SEEK_END);
    if (write_all(file_.get(), line) && fdatasync(file_.get()) == 0) return;
    const std::error_code cause(errno, std::generic_category());
    [[maybe_unused]] const int cut = ftruncate(file_.get(), whole_lines);  // Readers cope if not.
    throw std::system_error(cause, path_.string());
  });
}

void WatchFile::replace_with(const Record& record) {
  attempt([&] {
    if (!is_stream_) destination_->save(record);
  });
}

}  // namespace gpulife
