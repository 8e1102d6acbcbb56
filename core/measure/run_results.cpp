#include "measure/run_results.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "support/unicode.hpp"

namespace gpulife {
namespace {

// Punctuation ends a word too, so that a time in a line of JSON or CSV hides only itself.
std::vector<std::string_view> words_of_line(std::string_view line) {
  constexpr std::string_view separators = " \t\r,;=|()[]{}\"'";
  std::vector<std::string_view> words;
  for (auto begin = line.find_first_not_of(separators); begin != std::string_view::npos;) {
    const auto end = line.find_first_of(separators, begin);
    words.push_back(line.substr(begin, end - begin));
    begin = line.find_first_not_of(separators, end);
  }
  return words;
}

// "1.2 s" may become "800 ms".
bool is_time_unit(std::string_view word) {
  return contains(Strings{"ns", "us", "ms", "s", "sec", "seconds", "min", "minutes"}, word);
}

std::string quoted_line(const std::string& line) {
  constexpr std::size_t most_quoted = 60;
  return fmt::format(R"("{}")", fitting_prefix(printable(line), most_quoted));
}

}  // namespace

void CommonText::Line::merge(const Line& other) {
  varies_wholly |= other.varies_wholly;
  if (varies_wholly || (text == other.text && !other.varies())) return;
  const auto own = words_of_line(text);
  const auto others = words_of_line(other.text);
  varies_wholly = own.size() != others.size();
  if (varies_wholly) return;
  varying_words.resize(own.size());
  for (std::size_t i = 0; i < own.size(); ++i) {
    if (own[i] != others[i] || (other.varies() && other.varying_words[i])) varying_words[i] = true;
  }
}

bool CommonText::Line::admits(const Line& other) const {
  if (!varies()) return text == other.text && !other.varies();
  if (varies_wholly) return true;
  auto both = *this;
  both.merge(other);
  if (both.varies_wholly) return false;
  const auto words = words_of_line(text);
  for (std::size_t i = 0; i < words.size(); ++i) {
    const bool may_vary =
        varying_words[i] || (i > 0 && varying_words[i - 1] && is_time_unit(words[i]));
    if (both.varying_words[i] && !may_vary) return false;
  }
  return true;
}

CommonText::CommonText(const std::string& text, bool was_stopped) : was_stopped_(was_stopped) {
  auto lines = split(text, '\n');
  if (!lines.empty() && (was_stopped || lines.back().empty())) lines.pop_back();
  fewest_lines_ = most_lines_ = lines.size();
  if (!was_stopped) in_every_run_.insert(lines.begin(), lines.end());
  if (!lines.empty()) last_line_.text = lines.back();
  for (auto& line : lines) lines_.push_back({std::move(line)});
}

void CommonText::merge(const CommonText& other) {
  fewest_lines_ = std::min(fewest_lines_, other.fewest_lines_);
  most_lines_ = std::max(most_lines_, other.most_lines_);
  lines_.resize(fewest_lines_);
  for (std::size_t i = 0; i < lines_.size(); ++i) lines_[i].merge(other.lines_[i]);
  last_line_.merge(other.last_line_);
  std::erase_if(in_every_run_, [&](auto& line) { return !other.in_every_run_.contains(line); });
}

// Where lines come and go, one that stands at the same place after that does so by chance.
std::size_t CommonText::lines_in_step() const {
  if (fewest_lines_ == most_lines_) return lines_.size();
  return static_cast<std::size_t>(std::ranges::find_if(lines_, &Line::varies) - lines_.begin());
}

std::string CommonText::difference(const CommonText& other) const {
  const auto changed = [](const Line& before, const Line& after) {
    return before.text == after.text
               ? fmt::format("it did not always print {}", quoted_line(before.text))
               : fmt::format("it printed {} instead of {}", quoted_line(after.text),
                             quoted_line(before.text));
  };
  for (std::size_t i = 0; i < std::min(lines_in_step(), other.lines_.size()); ++i) {
    if (!lines_[i].admits(other.lines_[i])) return changed(lines_[i], other.lines_[i]);
  }
  if (was_stopped_) return {};
  for (const auto count : {other.fewest_lines_, other.most_lines_}) {
    if (fewest_lines_ == most_lines_ && count != most_lines_)
      return fmt::format("it printed {} instead of {}", counted(count, "line"), most_lines_);
  }
  for (const auto& line : in_every_run_) {
    if (!other.in_every_run_.contains(line)) return "it did not print " + quoted_line(line);
  }
  return last_line_.admits(other.last_line_) ? "" : changed(last_line_, other.last_line_);
}

bool CommonText::varies() const {
  return (!was_stopped_ && fewest_lines_ != most_lines_) ||
         std::ranges::any_of(lines_, &Line::varies);
}

void CommonResults::add(const RunResults& run) {
  CommonResults single;
  single.has_runs_ = true;
  single.output_ = {run.output, run.was_stopped};
  single.errors_ = {run.errors, run.was_stopped};
  single.files_.insert(run.files.begin(), run.files.end());
  merge(single);
}

void CommonResults::merge(const CommonResults& other) {
  if (!has_runs_) *this = other;
  if (!other.has_runs_) return;
  output_.merge(other.output_);
  errors_.merge(other.errors_);
  std::erase_if(files_, [&](const auto& file) { return !other.files_.contains(file.first); });
  for (auto& [name, content] : files_) {
    if (content != other.files_.at(name)) content.reset();
  }
}

std::string CommonResults::difference(const CommonResults& other) const {
  if (!has_runs_ || !other.has_runs_) return {};
  if (auto text = output_.difference(other.output_); !text.empty()) return text;
  if (auto text = errors_.difference(other.errors_); !text.empty())
    return text + " on standard error";
  for (const auto& [name, content] : files_) {
    if (!content) continue;
    if (!other.files_.contains(name)) return "it did not write " + printable(name);
    if (content != other.files_.at(name)) return "it wrote something else to " + printable(name);
  }
  return {};
}

bool CommonResults::varies() const {
  return output_.varies() || errors_.varies() ||
         std::ranges::any_of(files_, [](const auto& file) { return !file.second; });
}

}  // namespace gpulife
