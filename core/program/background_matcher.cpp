#include "program/background_matcher.hpp"

namespace gpulife {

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

}  // namespace gpulife
