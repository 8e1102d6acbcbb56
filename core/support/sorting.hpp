// Sorting by a key. std::stable_sort is compiled anew for every type and key, which would be a
// tenth of the whole build. These functions share one copy of it, which sorts positions.
#pragma once

#include <cstddef>
#include <functional>
#include <utility>
#include <vector>

namespace gpulife {

// Items of any type, as far as sorting needs to know them.
class Sortable {
 public:
  virtual bool is_before(std::size_t one, std::size_t other) const = 0;
  virtual void swap(std::size_t one, std::size_t other) = 0;

  // Items that are equal keep their order. None moves until all have been compared.
  void sort(std::size_t count);

 protected:
  ~Sortable() = default;
};

// Sorts by `comes_first(one, other)`. Items that are equal keep their order.
template <class Items, class Order>
void sort_with(Items& items, const Order& comes_first) {
  struct Adapter final : Sortable {
    Adapter(Items& all, const Order& order) : items_(all), order_(order) {}

    bool is_before(std::size_t one, std::size_t other) const override {
      return order_(items_[one], items_[other]);
    }
    void swap(std::size_t one, std::size_t other) override {
      std::swap(items_[one], items_[other]);
    }

   private:
    Items& items_;
    const Order& order_;
  };
  Adapter(items, comes_first).sort(items.size());
}

// The smallest key comes first. `key` is a member or a function of an item.
template <class Items, class Key>
void sort_by(Items& items, const Key& key) {
  sort_with(items, [&](const auto& one, const auto& other) {
    return std::invoke(key, one) < std::invoke(key, other);
  });
}

// The largest key comes first.
template <class Items, class Key>
void sort_descending_by(Items& items, const Key& key) {
  sort_with(items, [&](const auto& one, const auto& other) {
    return std::invoke(key, other) < std::invoke(key, one);
  });
}

}  // namespace gpulife
