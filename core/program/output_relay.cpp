#include "program/output_relay.hpp"

#include <poll.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <termios.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <cstdlib>
#include <deque>
#include <mutex>
#include <optional>
#include <thread>

#include "program/line_matcher.hpp"
#include "support/clock.hpp"

namespace gpulife {
namespace {

// This matches a stream in a thread of its own, so that the program never waits for the pattern.
// A match is dated by when its bytes arrived, however much later it is found.
class BackgroundMatcher {
 public:
  // The time goes to `matched_ns`, unless that has one already.
  BackgroundMatcher(const std::string& pattern, std::atomic<std::int64_t>& matched_ns);
  BackgroundMatcher(const BackgroundMatcher&) = delete;
  BackgroundMatcher& operator=(const BackgroundMatcher&) = delete;
  // Waits until all that has arrived is matched.
  ~BackgroundMatcher();

  void feed(std::string_view bytes, std::int64_t arrived_ns);

 private:
  struct Piece {
    std::string bytes;
    std::int64_t arrived_ns;
  };

  void match_until_end();

  LineMatcher matcher_;
  std::atomic<std::int64_t>& matched_ns_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Piece> waiting_;
  std::size_t waiting_bytes_ = 0;
  bool is_ending_ = false;
  std::thread thread_;
};

BackgroundMatcher::BackgroundMatcher(const std::string& pattern,
                                     std::atomic<std::int64_t>& matched_ns)
    : matcher_(pattern), matched_ns_(matched_ns), thread_([this] { match_until_end(); }) {}

BackgroundMatcher::~BackgroundMatcher() {
  {
    const std::lock_guard lock(mutex_);
    is_ending_ = true;
  }
  changed_.notify_all();
  thread_.join();
}

void BackgroundMatcher::feed(std::string_view bytes, std::int64_t arrived_ns) {
  // A program that prints without end must not fill the memory.
  constexpr std::size_t most_waiting_bytes = 64U << 20U;
  if (matched_ns_ != 0) return;
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return waiting_bytes_ < most_waiting_bytes; });
  waiting_.push_back({std::string(bytes), arrived_ns});
  waiting_bytes_ += sizeof(Piece) + bytes.size();
  changed_.notify_all();
}

void BackgroundMatcher::match_until_end() {
  for (;;) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return is_ending_ || !waiting_.empty(); });
    if (waiting_.empty()) return;
    const auto piece = std::move(waiting_.front());
    waiting_.pop_front();
    waiting_bytes_ -= sizeof(Piece) + piece.bytes.size();
    lock.unlock();
    changed_.notify_all();
    std::int64_t none = 0;
    if (matched_ns_ == 0 && matcher_.feed(piece.bytes))
      matched_ns_.compare_exchange_strong(none, piece.arrived_ns);
  }
}

constexpr std::size_t most_kept = 1U << 16U;

bool go_to_same_place(int one, int other) {
  struct stat first {};
  struct stat second {};
  return fstat(one, &first) == 0 && fstat(other, &second) == 0 && first.st_dev == second.st_dev &&
         first.st_ino == second.st_ino;
}

// The real terminal will process the output, so this one must not.
bool open_terminal_like(std::optional<int> terminal, Descriptor& reading, Descriptor& writing) {
  termios settings{};
  winsize size{};
  if (terminal && tcgetattr(*terminal, &settings) != 0) return false;
  reading = Descriptor(posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC));
  if (!reading || grantpt(reading.get()) != 0 || unlockpt(reading.get()) != 0) return false;
  writing = Descriptor(open(ptsname(reading.get()), O_RDWR | O_NOCTTY | O_CLOEXEC));
  if (!terminal) tcgetattr(writing.get(), &settings);
  settings.c_oflag &= ~static_cast<tcflag_t>(OPOST);
  if (terminal && ioctl(*terminal, TIOCGWINSZ, &size) == 0) ioctl(writing.get(), TIOCSWINSZ, &size);
  return tcsetattr(writing.get(), TCSANOW, &settings) == 0;
}

// Another user of the destination may have made it non-blocking.
bool write_or_wait(int destination, std::string_view bytes) {
  while (!bytes.empty()) {
    const auto written = write(destination, bytes.data(), bytes.size());
    if (written < 0 && errno != EAGAIN && errno != EINTR) return false;
    pollfd room{destination, POLLOUT, 0};
    if (written < 0) poll(&room, 1, -1);
    if (written > 0) bytes.remove_prefix(static_cast<std::size_t>(written));
  }
  return true;
}

}  // namespace

OutputRelay::OutputRelay(std::string pattern, bool keeps)
    : pattern_(std::move(pattern)), keeps_(keeps) {
  if (!keeps && go_to_same_place(STDOUT_FILENO, STDERR_FILENO)) {
    add_channel({STDOUT_FILENO, STDERR_FILENO});
  } else {
    add_channel({STDOUT_FILENO});
    add_channel({STDERR_FILENO});
  }
}

void OutputRelay::add_channel(std::vector<int> streams) {
  auto& channel = channels_.emplace_back(Channel{std::move(streams)});
  std::optional<int> real_terminal;
  if (!keeps_) {
    channel.destination = Descriptor(fcntl(channel.streams[0], F_DUPFD_CLOEXEC, 3));
    if (isatty(channel.streams[0]) != 0) real_terminal = channel.streams[0];
  }
  // Into a pipe, the program would hold the awaited line back until its buffer is full.
  if (!pattern_.empty() && open_terminal_like(real_terminal, channel.reading, channel.writing))
    return;
  Pipe pipe;
  channel.reading = std::move(pipe.reading);
  channel.writing = std::move(pipe.writing);
}

void OutputRelay::become_streams() const {
  for (const auto& channel : channels_) {
    for (const int stream : channel.streams) dup2(channel.writing.get(), stream);
  }
}

void OutputRelay::start() {
  for (auto& channel : channels_) {
    channel.writing.close();
    threads_.emplace_back([this, &channel] { relay(channel); });
  }
}

void OutputRelay::finish() {
  finishing_.writing.close();
  for (auto& thread : threads_) thread.join();
  threads_.clear();
}

std::string OutputRelay::whole(int stream) const {
  return channels_.at(stream == STDOUT_FILENO ? 0 : 1).whole.text();
}

std::string OutputRelay::kept(int stream) const {
  const auto& text = channels_.at(stream == STDOUT_FILENO ? 0 : 1).kept;
  return text.substr(text.size() - std::min(text.size(), most_kept));
}

// When the destination's reader has gone, closing our end tells the program, as a pipe would.
void OutputRelay::relay(Channel& channel) {
  std::optional<BackgroundMatcher> matcher;
  if (!pattern_.empty()) matcher.emplace(pattern_, matched_ns_);
  std::string buffer(1U << 16U, '\0');
  // A process that was left behind could go on writing for ever.
  for (int reads_left = 64; reads_left > 0;) {
    std::array<pollfd, 2> waits{
        {{channel.reading.get(), POLLIN, 0}, {finishing_.reading.get(), POLLIN, 0}}};
    if (poll(waits.data(), waits.size(), -1) < 0) continue;
    if (waits[1].revents != 0) --reads_left;
    const auto got =
        waits[0].revents == 0 ? 0 : read(channel.reading.get(), buffer.data(), buffer.size());
    if (got <= 0) break;
    const std::string_view bytes(buffer.data(), static_cast<std::size_t>(got));
    if (matcher) matcher->feed(bytes, monotonic_ns());
    if (keeps_) channel.kept += bytes;
    if (keeps_) channel.whole.append(bytes);
    if (channel.kept.size() > 2 * most_kept) channel.kept.erase(0, channel.kept.size() - most_kept);
    if (!keeps_ && !write_or_wait(channel.destination.get(), bytes)) break;
  }
  channel.reading.close();
  channel.destination.close();
}

}  // namespace gpulife
