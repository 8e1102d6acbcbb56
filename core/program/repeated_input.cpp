#include "program/repeated_input.hpp"

#include <poll.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include <algorithm>

namespace gpulife {
namespace {

constexpr int usual_pipe_size = 1 << 16;
constexpr int smallest_pipe_size = 4096;

// No fork copies these pages, so a large input does not slow the program's start.
std::shared_ptr<char> map_unforked(std::size_t size) {
  void* mapped = mmap(nullptr, size, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (mapped == MAP_FAILED) return nullptr;
  madvise(mapped, size, MADV_DONTFORK);
  return {static_cast<char*>(mapped), [size](char* memory) { munmap(memory, size); }};
}

}  // namespace

RepeatedInput::RepeatedInput() {
  struct stat status {};
  // If the input was closed, one of gpulife's own files may have its number.
  if (fcntl(STDIN_FILENO, F_GETFD) == 0 && fstat(STDIN_FILENO, &status) == 0) {
    source_ = Descriptor(fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3));
    is_stream_ = S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode);
    file_start_ = lseek(source_.get(), 0, SEEK_CUR);
  }
  nothing_ = Descriptor(open("/dev/null", O_RDONLY | O_CLOEXEC));
}

int RepeatedInput::begin_run(bool attended) {
  if (!source_ || (!attended && isatty(source_.get()) != 0)) return nothing_.get();
  if (!is_stream_) {
    lseek(source_.get(), file_start_, SEEK_SET);
    return source_.get();
  }
  run_is_over_.emplace();
  peeked_.emplace();
  fcntl(to_run_.emplace().writing.get(), F_SETFL, O_NONBLOCK);
  return to_run_->reading.get();
}

void RepeatedInput::feed() {
  if (to_run_) feeder_ = std::thread([this] { feed_until_end(); });
}

void RepeatedInput::end_run() {
  if (run_is_over_) run_is_over_->writing.close();
  if (feeder_.joinable()) feeder_.join();
  to_run_.reset();
}

std::optional<std::size_t> RepeatedInput::silent_after() const {
  return fell_silent_ && !has_ended_ ? std::optional(saved_size_) : std::nullopt;
}

// False if the time is up, or the run is over. Signals are blocked, so none cuts the wait short.
bool RepeatedInput::await(int descriptor, short event, int most_ms) const {
  std::array<pollfd, 2> waits{{{descriptor, event, 0}, {run_is_over_->reading.get(), POLLIN, 0}}};
  return poll(waits.data(), waits.size(), most_ms) > 0 && waits[1].revents == 0;
}

bool RepeatedInput::pass_on(std::string_view bytes) {
  while (!bytes.empty() && await(to_run_->writing.get(), POLLOUT, -1)) {
    const auto written = write(to_run_->writing.get(), bytes.data(), bytes.size());
    bytes.remove_prefix(static_cast<std::size_t>(std::max<ssize_t>(0, written)));
  }
  return bytes.empty();
}

bool RepeatedInput::await_source() {
  if (await(source_.get(), POLLIN, fell_silent_ ? 0 : 1000 * longest_silence_seconds)) return true;
  const bool run_goes_on = await(to_run_->writing.get(), POLLOUT, 0);
  fell_silent_ |= run_goes_on;
  return false;
}

// Shows the program the first bytes without taking them from the source. Returns whether it has
// read them: a pipe of one page has room again only when it is empty.
bool RepeatedInput::offer_first_bytes() {
  std::array<char, smallest_pipe_size> bytes{};
  auto size = recv(source_.get(), bytes.data(), bytes.size(), MSG_PEEK | MSG_DONTWAIT);
  if (size < 0 && tee(source_.get(), peeked_->writing.get(), bytes.size(), SPLICE_F_NONBLOCK) > 0)
    size = read(peeked_->reading.get(), bytes.data(), bytes.size());
  has_ended_ = size <= 0;
  if (has_ended_) return false;
  const int pipe = to_run_->writing.get();
  fcntl(pipe, F_SETPIPE_SZ, smallest_pipe_size);
  const auto count = static_cast<std::size_t>(size);
  if (!pass_on({bytes.data(), count}) || !await(pipe, POLLOUT, -1)) return false;
  fcntl(pipe, F_SETPIPE_SZ, usual_pipe_size);
  saved_ = map_unforked(most_saved + usual_pipe_size);
  if (!saved_) problem_ = Problem::too_large;
  if (!saved_) return false;
  saved_size_ =
      static_cast<std::size_t>(std::max<ssize_t>(0, read(source_.get(), saved_.get(), count)));
  return true;
}

bool RepeatedInput::save_more() {
  char* end = saved_.get() + saved_size_;
  const auto size = read(source_.get(), end, usual_pipe_size);
  has_ended_ = size <= 0;
  if (has_ended_) return false;
  saved_size_ += static_cast<std::size_t>(size);
  return true;
}

// After a problem the pipe stays open, so that the program never takes a part for the whole.
void RepeatedInput::feed_until_end() {
  bool goes_on = pass_on({saved_.get(), saved_size_});
  while (goes_on && !has_ended_ && await_source()) {
    const auto before = saved_size_;
    if (!(saved_ ? save_more() : offer_first_bytes())) break;
    if (fell_silent_) problem_ = Problem::too_late;
    if (saved_size_ > most_saved) problem_ = Problem::too_large;
    goes_on = problem_ == Problem::none &&
              (before == 0 || pass_on({saved_.get() + before, saved_size_ - before}));
  }
  if (problem_ == Problem::none && (has_ended_ || fell_silent_)) to_run_->writing.close();
}

}  // namespace gpulife
