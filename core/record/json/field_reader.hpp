#pragma once

#include <fmt/core.h>
#include <simdjson.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

#include "record/json/reading_tuning.hpp"
#include "record/json/record_fields.hpp"
#include "record/json/spare_storage.hpp"
#include "support/error.hpp"

// Fills the model's types from parsed JSON, and checks every value on the way.
namespace gpulife {

// Where a value stands in a record, such as series[0].gpus. It is spelled out only for an error.
struct JsonPlace {
  const JsonPlace* parent = nullptr;
  std::string_view key;  // Empty for an element of a list.
  std::size_t index = 0;

  std::string text() const {
    const std::string above = parent == nullptr ? "" : parent->text();
    if (key.empty()) return fmt::format("{}[{}]", above, index);
    return fmt::format("{}{}{}", above, above.empty() ? "" : ".", key);
  }

  [[noreturn, gnu::noinline]] void reject(std::string_view problem) const {
    throw InputError(fmt::format("{} {}. Correct it, or save the record again.", text(), problem));
  }

  [[noreturn, gnu::noinline]] void reject(simdjson::dom::element json,
                                          std::string_view wanted) const {
    auto found = simdjson::minify(json).substr(0, longest_quoted_value);
    if (json.is_object() || json.is_array()) found = json.is_object() ? "an object" : "a list";
    reject(fmt::format("should be {}, not {}", wanted, found));
  }
};

// Reads one JSON object into a type that record_fields.hpp lists. It goes through the object's
// members once, and offers each to that list. Unknown keys are passed over.
class FieldReader {
 public:
  // The bytes of memory that lists may still take. An empty sample is 3 bytes of text, and hundreds
  // of times that in memory.
  static inline thread_local std::int64_t room = 0;

  // A range loop would copy each key and value as a pair, which stalls the processor.
  // NOLINTBEGIN(modernize-loop-convert)
  [[gnu::flatten]] static void read(simdjson::dom::object object, const JsonPlace* place,
                                    auto& value) {
    FieldReader reader;
    reader.place_.parent = place;
    for (auto member = object.begin(), end = object.end(); member != end; ++member) {
      reader.place_.key = member.key();
      reader.json_ = member.value();
      reader.required_bit_ = 1;
      fields(reader, value);
    }
    // A last round, with no member in hand, finds the required keys that were missing.
    reader.place_.key = {};
    reader.required_bit_ = 1;
    reader.is_past_end_ = true;
    fields(reader, value);
  }

  // These are inlined, so that a key is compared with constants, which is much faster.
  [[gnu::always_inline]] void operator()(std::string_view key, auto& value, auto... /*privacy*/) {
    if (is_member(key) && !json_.is_null()) decode(json_, place_, value);
  }
  [[gnu::always_inline]] void always(std::string_view key, auto& value, auto... /*privacy*/) {
    (*this)(key, value);
  }
  void required(std::string_view key, auto& value, auto... /*privacy*/) {
    if (is_required_member(key)) decode(json_, place_, value);
  }
  void signed_number(std::string_view key, double& value) {
    if (is_required_member(key)) value = as<double>(json_, place_, "a number");
  }

  // The two lists may come in either order.
  void notes(std::string_view texts_key, std::string_view ids_key, Notes& notes) {
    (*this)(texts_key, note_texts_);
    (*this)(ids_key, notes);
    if (!is_past_end_ || note_texts_.size() + notes.size() == 0) return;
    // If another program has added or removed a sentence, no id is known to be its own.
    if (notes.size() != note_texts_.size()) notes.assign(note_texts_.size(), {});
    for (std::size_t i = 0; i < notes.size(); ++i) notes[i].saved_text = std::move(note_texts_[i]);
  }

 private:
  using Json = simdjson::dom::element;

  [[gnu::always_inline]] static bool is_same(std::string_view key, std::string_view known) {
    return key.size() == known.size() && std::memcmp(key.data(), known.data(), known.size()) == 0;
  }
  [[gnu::always_inline]] bool is_member(std::string_view key) const {
    return is_same(place_.key, key);
  }

  // The entry for the step or column of this name; null for one that a later gpulife has added.
  template <const auto& keys, std::size_t next = 0, class Map>
  [[gnu::always_inline]] static auto entry_named(std::string_view name, Map& values)
      -> decltype(&values[keys[0]]) {
    if constexpr (next < keys.size()) {
      constexpr auto known = name_of(keys[next]);
      return is_same(name, known) ? &values[keys[next]] : entry_named<keys, next + 1>(name, values);
    }
    return nullptr;
  }

  bool is_required_member(std::string_view key) {
    if (is_member(key)) required_seen_ |= required_bit_;
    if (is_past_end_ && (required_seen_ & required_bit_) == 0)
      JsonPlace{place_.parent, key}.reject("is missing");
    required_bit_ <<= 1U;
    return is_member(key);
  }

  template <class Type>
  [[gnu::always_inline]] static Type as(Json json, const JsonPlace& place, const char* wanted) {
    Type value{};
    if (json.get(value) != simdjson::SUCCESS) place.reject(json, wanted);
    return value;
  }

  // Every plain number in a record is a time in seconds.
  [[gnu::always_inline]] static void decode(Json json, const JsonPlace& place, double& value) {
    value = as<double>(json, place, "a finite time in seconds");
    if (value < 0 || value > 1e12) [[unlikely]]
      reject_time(place, value);
  }

  [[noreturn, gnu::noinline]] static void reject_time(const JsonPlace& place, double value) {
    place.reject(fmt::format("is {} time ({})", value < 0 ? "a negative" : "too large a", value));
  }

  template <class Value>
  [[gnu::noinline]] static void decode(Json json, const JsonPlace& place, Value& value) {
    if constexpr (std::is_same_v<Value, std::string>) {
      value = as<std::string_view>(json, place, "text");
    } else if constexpr (requires { &Value::from_record; }) {
      value = Value::from_record(as<std::string_view>(json, place, "text"));
    } else if constexpr (std::is_same_v<Value, bool>) {
      value = as<bool>(json, place, "true or false");
    } else if constexpr (std::is_integral_v<Value>) {
      const auto number = as<double>(json, place, "a count");
      const auto largest = std::min(0x1p53, static_cast<double>(std::numeric_limits<Value>::max()));
      // Only an error code has a sign.
      const double smallest = place.key == "code" ? std::numeric_limits<int>::min() : 0;
      if (number != std::floor(number) || number < smallest || number > largest)
        place.reject(json, "a count");
      value = static_cast<Value>(number);
    } else if constexpr (requires { value.emplace_back(); }) {
      decode_list(as<simdjson::dom::array>(json, place, "a list"), place, value);
    } else if constexpr (requires { typename Value::key_type; }) {
      decode_map(as<simdjson::dom::object>(json, place, "an object"), place, value);
    } else {
      read(as<simdjson::dom::object>(json, place, "an object"), &place, value);
    }
  }

  template <class Value>
  static void decode(Json json, const JsonPlace& place, std::optional<Value>& value) {
    if (!json.is_null()) decode(json, place, value.emplace());
  }

  [[gnu::flatten]] static void decode_list(simdjson::dom::array list, const JsonPlace& place,
                                           auto& values) {
    room -= static_cast<std::int64_t>(list.size() * sizeof(*values.begin()));
    if (room < 0) [[unlikely]]
      place.reject("has too many entries with nothing in them");
    values.clear();
    values.reserve(list.size());
    JsonPlace inner{&place};
    for (const Json element : list) {
      decode(element, inner, values.emplace_back());
      ++inner.index;
    }
  }

  template <class Map>
  [[gnu::flatten]] static void decode_map(simdjson::dom::object object, const JsonPlace& place,
                                          Map& values) {
    if constexpr (std::is_same_v<Map, StepMap<DeviceTimes>>)
      SpareStorage::of_this_thread().give_room_to(values);
    if constexpr (requires { values.reserve(0); }) values.reserve(object.size());
    for (auto member = object.begin(), end = object.end(); member != end; ++member) {
      const auto key = member.key();
      const auto json = member.value();
      if constexpr (std::is_same_v<typename Map::key_type, Step>) {
        if (auto* value = entry_named<all_steps>(key, values)) decode(json, {&place, key}, *value);
      } else if constexpr (std::is_same_v<typename Map::key_type, Column>) {
        if (auto* value = entry_named<all_columns>(key, values))
          decode(json, {&place, key}, *value);
      } else if constexpr (std::is_same_v<Map, Facts>) {
        decode(json, {&place, key}, SpareStorage::of_this_thread().entry_in(values, key));
      } else {
        decode(json, {&place, key}, values.try_emplace(values.end(), std::string(key))->second);
      }
    }
  }

  // NOLINTEND(modernize-loop-convert)

  JsonPlace place_;  // Of the member in hand.
  Json json_;
  unsigned required_bit_ = 1;  // Each required key has a bit, in the order of the list.
  unsigned required_seen_ = 0;
  bool is_past_end_ = false;
  std::vector<std::string> note_texts_;
};

}  // namespace gpulife
