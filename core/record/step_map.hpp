#pragma once

#include <algorithm>
#include <initializer_list>
#include <stdexcept>
#include <type_traits>
#include <utility>
#include <vector>

#include "record/step.hpp"
#include "support/small_vector.hpp"

namespace gpulife {

// A value for some of the steps, in the order of the steps. It is used like a std::map, but takes
// one allocation at most, since a fleet has millions of them. Adding a step moves
// the values after it.
template <class Value>
class StepMap {
 public:
  // What generic code asks of a map.
  using key_type = Step;  // NOLINT(readability-identifier-naming)

  StepMap() = default;
  StepMap(std::initializer_list<std::pair<Step, Value>> entries) {
    for (const auto& [step, value] : entries) (*this)[step] = value;
  }

  auto begin() { return entries_.begin(); }
  auto end() { return entries_.end(); }
  auto begin() const { return entries_.begin(); }
  auto end() const { return entries_.end(); }
  bool empty() const { return entries_.empty(); }
  std::size_t size() const { return entries_.size(); }

  auto find(Step step) const { return std::ranges::find(entries_, step, &Entry::first); }
  bool contains(Step step) const { return find(step) != end(); }
  const Value& at(Step step) const {
    if (!contains(step)) throw std::out_of_range("no value for this step");
    return find(step)->second;
  }

  Value& operator[](Step step) {
    if (empty() || (end() - 1)->first < step) return add_last(step);
    const auto next = std::ranges::lower_bound(entries_, step, {}, &Entry::first) - begin();
    if (begin()[next].first != step) {
      add_last(step);
      std::rotate(begin() + next, end() - 1, end());
    }
    return begin()[next].second;
  }
  void erase_after(Step step) {
    while (!empty() && (end() - 1)->first > step) entries_.pop_back();
  }
  void reserve(std::size_t count) { entries_.reserve(std::min(count, all_steps.size())); }
  void clear() { entries_.clear(); }

  bool operator==(const StepMap&) const = default;

 private:
  using Entry = std::pair<Step, Value>;

  Value& add_last(Step step) {
    auto& entry = entries_.emplace_back();
    entry.first = step;
    return entry.second;
  }

  // Room for a larger value of every step would be wasted on the samples that have none.
  std::conditional_t<std::is_scalar_v<Value>, SmallVector<Entry, all_steps.size()>,
                     std::vector<Entry>>
      entries_;
};

}  // namespace gpulife
