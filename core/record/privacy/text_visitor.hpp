#pragma once

#include <functional>
#include <utility>

#include "record/json/record_fields.hpp"
#include "record/note_kind.hpp"
#include "record/privacy/public_names.hpp"

namespace gpulife {

// Calls `visit` for every text in a type that record_fields.hpp lists, with the text's class. The
// names of variables, and of facts that have no class, are texts too. `visit` may change them all.
struct TextVisitor {
  std::function<void(Privacy, std::string&)> visit;

  template <class Value>
  void operator()(const char* key, Value& value, Privacy privacy = Privacy::withheld) {
    if constexpr (std::is_same_v<Value, std::string>) {
      visit(privacy, value);
    } else if constexpr (requires { &Value::from_record; }) {
      value = Value::from_record(visited(privacy, value.text()));
    } else if constexpr (requires { value.has_value(); }) {
      if (value) (*this)(key, *value, privacy);
    } else if constexpr (requires { value.begin()->first.size(); }) {
      for (auto& [name, entry] : std::exchange(value, {}))
        (*this)(key, value[visited(privacy, name)] = std::move(entry));
    } else if constexpr (requires { value.begin()->second; }) {
      for (auto& entry : value) (*this)(key, entry.second, privacy);
    } else if constexpr (requires { value.begin(); }) {
      for (auto& element : value) (*this)(key, element, privacy);
    } else if constexpr (std::is_class_v<Value>) {
      fields(*this, value);
    }
  }

  void operator()(const char* key, auto& facts, FactScope scope) {
    for (auto& [name, value] : std::exchange(facts, {})) {
      auto new_name = name;
      auto privacy = Privacy::unknown_value;
      if (scope == FactScope::variable) {
        visit(Privacy::variable, new_name);
        if (new_name == name && is_known_variable(name)) privacy = Privacy::known_value;
      } else {
        const auto listed = privacy_of({scope, name});
        if (!listed) visit(Privacy::withheld, new_name);
        privacy = listed.value_or(Privacy::withheld);
      }
      (*this)(key, facts[new_name] = std::move(value), privacy);
    }
  }

  void always(const char* key, auto& value, auto... privacy) { (*this)(key, value, privacy...); }
  void required(const char* key, auto& value, auto... privacy) { (*this)(key, value, privacy...); }
  void signed_number(const char* /*key*/, double& /*value*/) {}

  void notes(const char* /*texts_key*/, const char* ids_key, Notes& all) {
    for (auto& note : all) {
      const auto* kind = NoteKind::of(note);
      if (kind == nullptr) (*this)(ids_key, note);
      for (std::size_t i = 0; kind != nullptr && i < note.arguments.size(); ++i)
        visit(kind->privacy_of(i), note.arguments[i]);
      visit(Privacy::withheld, note.saved_text);
    }
  }

  std::string visited(Privacy privacy, std::string text) const {
    visit(privacy, text);
    return text;
  }
};

}  // namespace gpulife
