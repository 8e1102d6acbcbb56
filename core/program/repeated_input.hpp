#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <thread>

#include "linux/spawning.hpp"

namespace gpulife {

// This gives gpulife's standard input to each run of a program, from the same first byte. A file is
// rewound. A pipe or socket is saved while a run reads it, and is not touched until one does: it
// may be a CI runner's that never ends, or hold the rest of the script that started gpulife.
class RepeatedInput {
 public:
  static constexpr std::size_t most_saved = 256'000'000;
  // A pipe that sends nothing for so long counts as ended.
  static constexpr int longest_silence_seconds = 5;

  // Why the runs cannot all get the same input.
  enum class Problem { none, too_large, too_late };

  RepeatedInput();
  RepeatedInput(const RepeatedInput&) = delete;
  RepeatedInput& operator=(const RepeatedInput&) = delete;
  ~RepeatedInput() { end_run(); }

  // The descriptor that the next run must read. Only an attended run may have the terminal.
  int begin_run(bool attended);
  // Call it once the program is started, with the signals blocked.
  void feed();
  void end_run();

  Problem problem() const { return problem_; }
  // How many bytes a pipe had sent when it fell silent, if it did.
  std::optional<std::size_t> silent_after() const;

 private:
  bool await(int descriptor, short event, int most_ms) const;
  bool pass_on(std::string_view bytes);
  bool await_source();
  bool offer_first_bytes();
  bool save_more();
  void feed_until_end();

  Descriptor nothing_;
  Descriptor source_;
  bool is_stream_ = false;
  off_t file_start_ = 0;
  std::shared_ptr<char> saved_;
  std::size_t saved_size_ = 0;
  bool has_ended_ = false;
  bool fell_silent_ = false;
  std::atomic<Problem> problem_ = Problem::none;

  std::optional<Pipe> to_run_;
  std::optional<Pipe> run_is_over_;  // Its writing end is closed to tell the thread.
  std::optional<Pipe> peeked_;
  std::thread feeder_;
};

}  // namespace gpulife
