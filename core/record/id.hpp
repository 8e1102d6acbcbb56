#pragma once

#include <compare>
#include <string>
#include <string_view>

namespace gpulife {

// A copy of the text that lasts as long as the process. Equal texts share one copy.
std::string_view interned(std::string_view text);

// One of an open set of values that a record stores by name, such as its kind. Code compares an id
// only with the constants of its own type. A name that this version has no constant for is kept, so
// that the record of a later gpulife is written back whole.
template <class Tag>
class Id {
 public:
  constexpr Id() = default;
  consteval explicit Id(const char* name) : name_(name) {}
  static Id from_record(std::string_view name) {
    Id id;
    id.name_ = interned(name);
    return id;
  }

  // As the record spells it.
  constexpr std::string_view name() const { return name_; }
  std::string text() const { return std::string(name_); }
  constexpr bool empty() const { return name_.empty(); }

  // NOLINTNEXTLINE(modernize-use-nullptr): it takes the comparison with 0 for one of pointers.
  auto operator<=>(const Id&) const = default;

 private:
  std::string_view name_;
};

}  // namespace gpulife
