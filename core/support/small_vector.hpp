#pragma once

#include <algorithm>
#include <array>
#include <initializer_list>
#include <vector>

namespace gpulife {

// A list that allocates no memory while it has at most `room` elements. A fleet's records hold
// millions of short lists, and allocating each took a quarter of the time to read them.
template <class Element, std::size_t room>
class SmallVector {
 public:
  SmallVector() = default;
  SmallVector(std::initializer_list<Element> elements) { append(elements); }
  // NOLINTNEXTLINE(google-explicit-constructor): it stands in for a vector.
  SmallVector(const std::vector<Element>& elements) { append(elements); }

  Element* begin() { return many_.empty() ? few_.data() : many_.data(); }
  const Element* begin() const { return many_.empty() ? few_.data() : many_.data(); }
  Element* end() { return begin() + size(); }
  const Element* end() const { return begin() + size(); }
  std::size_t size() const { return many_.empty() ? few_count_ : many_.size(); }
  bool empty() const { return size() == 0; }
  const Element& operator[](std::size_t index) const { return begin()[index]; }

  Element& emplace_back() {
    if (many_.empty() && few_count_ < room) return few_[few_count_++] = Element();
    if (many_.empty()) many_.assign(few_.begin(), few_.end());
    few_count_ = 0;
    return many_.emplace_back();
  }
  void push_back(Element element) { emplace_back() = std::move(element); }
  void pop_back() {
    if (many_.empty()) {
      --few_count_;
    } else {
      many_.pop_back();
    }
  }
  void reserve(std::size_t count) {
    if (count > room) many_.reserve(count);
  }
  void clear() {
    many_.clear();
    few_count_ = 0;
  }

  bool operator==(const SmallVector& other) const { return std::ranges::equal(*this, other); }

 private:
  void append(const auto& elements) {
    for (const auto& element : elements) push_back(element);
  }

  std::array<Element, room> few_{};
  std::size_t few_count_ = 0;
  std::vector<Element> many_;  // Once it is in use, it holds all elements.
};

}  // namespace gpulife
