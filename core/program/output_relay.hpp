#pragma once

#include <atomic>
#include <cstdint>
#include <string>
#include <thread>
#include <vector>

#include "linux/spawning.hpp"
#include "program/kept_results.hpp"

namespace gpulife {

// This passes a program's standard output and error on to gpulife's own, unchanged, and notes when
// a line first matches a pattern. With a pattern, the program writes to a terminal, so that it
// holds no line back.
class OutputRelay {
 public:
  // An empty pattern matches nothing. With `keeps`, the end of the program's
  // output is kept here and not passed on.
  OutputRelay(std::string pattern, bool keeps);
  OutputRelay(const OutputRelay&) = delete;
  OutputRelay& operator=(const OutputRelay&) = delete;
  ~OutputRelay() { finish(); }

  // For the forked child, and then for gpulife.
  void become_streams() const;
  void start();
  // Passes on what has been written so far, and ends.
  void finish();

  // 0 until a line has matched.
  std::int64_t matched_ns() const { return matched_ns_; }
  // The end of one stream, after `finish`.
  std::string kept(int stream) const;
  // All of it, in a form that is only for comparing.
  std::string whole(int stream) const;

 private:
  // One stream, or both if they go to the same place, which keeps their order.
  struct Channel {
    std::vector<int> streams;
    Descriptor reading;
    Descriptor writing;
    Descriptor destination;
    std::string kept;
    KeptStream whole;
  };

  void add_channel(std::vector<int> streams);
  void relay(Channel& channel);

  std::string pattern_;
  bool keeps_;
  std::vector<Channel> channels_;
  std::vector<std::thread> threads_;
  Pipe finishing_;  // Its writing end is closed to tell the threads.
  std::atomic<std::int64_t> matched_ns_ = 0;
};

}  // namespace gpulife
