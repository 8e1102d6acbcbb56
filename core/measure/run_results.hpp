#pragma once

#include <map>
#include <optional>
#include <string>
#include <unordered_set>
#include <vector>

#include "support/text.hpp"

// What runs of the user's program gave as their results. None of it is saved in a record.
namespace gpulife {

// What one run printed, and the files that it wrote.
struct RunResults {
  std::string output;
  std::string errors;
  std::map<std::string, std::string> files;  // A fingerprint of the content, by name.
  bool was_stopped = false;  // When it was ready, so it may have got more or less far.
};

// What is the same in one stream of several runs.
class CommonText {
 public:
  CommonText() = default;
  CommonText(const std::string& text, bool was_stopped);

  void merge(const CommonText& other);
  // How the other runs depart from what never varies in these, in words; empty if they do not.
  std::string difference(const CommonText& other) const;
  bool varies() const;

 private:
  // A line of the first run, with the words that were different in another.
  struct Line {
    std::string text;
    std::vector<bool> varying_words;  // Empty if none was.
    bool varies_wholly = false;       // Even the number of its words was.

    void merge(const Line& other);
    bool admits(const Line& other) const;
    bool varies() const { return varies_wholly || !varying_words.empty(); }
  };

  std::size_t lines_in_step() const;

  std::vector<Line> lines_;
  Line last_line_;
  std::unordered_set<std::string> in_every_run_;  // Whole lines, wherever they stood.
  std::size_t fewest_lines_ = 0;
  std::size_t most_lines_ = 0;
  bool was_stopped_ = false;
};

// What is the same in the results of several runs. The doctor holds the runs with a remedy to that
// of the runs without it.
class CommonResults {
 public:
  void add(const RunResults& run);
  void merge(const CommonResults& other);
  // As for CommonText.
  std::string difference(const CommonResults& other) const;
  bool varies() const;

 private:
  bool has_runs_ = false;
  CommonText output_;
  CommonText errors_;
  // Those that every run wrote. The fingerprint is absent where the content varies.
  std::map<std::string, std::optional<std::string>> files_;
};

}  // namespace gpulife
