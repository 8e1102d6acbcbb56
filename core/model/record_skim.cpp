#include "model/record_skim.hpp"

#include <cmath>
#include <limits>

#include "model/json_cursor.hpp"
#include "model/record_fields.hpp"

namespace gpulife {
namespace {

template <class Value>
bool skim(JsonCursor& json, Value& value);

// Reads the member of one name, when `fields` comes to it.
class MemberSkimmer {
 public:
  MemberSkimmer(JsonCursor& json, std::string_view name) : json_(json), name_(name) {}

  template <class Value>
  void operator()(std::string_view key, Value& value) {
    if (key != name_) return;
    value = Value();  // Of two members with one name, the last counts.
    read_ = skim(json_, value);
  }
  void operator()(std::string_view key, std::optional<int>& value) {
    if (key != name_) return;
    const bool negative = key == "code" && json_.take('-');  // Only an error code has a sign.
    read_ = skim(json_, value.emplace());
    if (negative) value = -*value;
  }
  template <class Value>
  void always(std::string_view key, Value& value) {
    (*this)(key, value);
  }
  template <class Value>
  void required(std::string_view key, Value& value) {
    ++required_;
    was_required_ |= key == name_;
    (*this)(key, value);
  }
  void signed_number(std::string_view key, double& value) {
    ++required_;
    if (key != name_) return;
    was_required_ = true;
    const bool negative = json_.take('-');
    read_ = json_.number(value);
    if (negative) value = -value;
  }

  // A member that nothing asked for is passed over.
  bool finish() { return read_ ? *read_ : json_.skip_value(); }
  int required_members() const { return required_; }
  bool was_required() const { return was_required_; }

 private:
  JsonCursor& json_;
  std::string_view name_;
  std::optional<bool> read_;
  int required_ = 0;
  bool was_required_ = false;
};

template <class Value>
bool skim_fields(JsonCursor& json, Value& value) {
  int required = std::is_same_v<Value, Record> ? 1 : -1;
  int seen = 0;
  bool has_format = !std::is_same_v<Value, Record>;
  const bool read = json.members([&](std::string_view name) {
    if constexpr (std::is_same_v<Value, Sample>) {
      if (name == "user_seconds" || name == "system_seconds" || name == "device_seconds" ||
          name == "process_seconds")
        return json.skip_value();
    } else if constexpr (std::is_same_v<Value, Record>) {
      if (std::string format; name == "format")
        return has_format = json.text(format) && format == "gpulife/1";
    }
    MemberSkimmer member(json, name);
    fields(member, value);
    required = member.required_members();
    seen += member.was_required() ? 1 : 0;
    return member.finish();
  });
  return read && has_format && seen == required;
}

template <class Value>
bool skim_map(JsonCursor& json, Value& values) {
  using Key = typename Value::key_type;
  return json.members([&](std::string_view name) {
    std::optional<Key> key;
    if constexpr (std::is_same_v<Key, Step>) {
      key = find_named(all_steps, name);
    } else if constexpr (std::is_same_v<Key, Column>) {
      key = find_named(all_columns, name);
    } else {
      key = name;
    }
    if (!key) return json.skip_value();
    return skim(json, values.try_emplace(values.end(), std::move(*key))->second);
  });
}

template <class Value>
bool skim(JsonCursor& json, Value& value) {
  if constexpr (std::is_same_v<Value, std::string>) {
    return json.text(value);
  } else if constexpr (std::is_same_v<Value, bool>) {
    value = json.take("true");
    return value || json.take("false");
  } else if constexpr (std::is_same_v<Value, double>) {
    return json.number(value) && value <= 1e12;
  } else if constexpr (std::is_integral_v<Value>) {
    double number = 0;
    const auto largest = std::min(0x1p53, static_cast<double>(std::numeric_limits<Value>::max()));
    if (!json.number(number) || number != std::floor(number) || number > largest) return false;
    value = static_cast<Value>(number);
    return true;
  } else if constexpr (requires { value.has_value(); }) {
    return json.take("null") || skim(json, value.emplace());
  } else if constexpr (requires { typename Value::key_type; }) {
    return skim_map(json, value);
  } else if constexpr (requires { value.emplace_back(); }) {
    return json.elements([&] { return skim(json, value.emplace_back()); });
  } else {
    return skim_fields(json, value);
  }
}

}  // namespace

std::optional<Record> skim_record(std::string_view text) {
  JsonCursor json(text);
  Record record;
  if (skim(json, record) && json.at_end()) return record;
  return std::nullopt;
}

}  // namespace gpulife
