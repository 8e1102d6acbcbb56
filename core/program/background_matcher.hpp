#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <deque>
#include <mutex>
#include <thread>

#include "program/line_matcher.hpp"

namespace gpulife {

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

}  // namespace gpulife
