#pragma once

#include <memory>
#include <optional>
#include <string>

#include "flags.hpp"

namespace cxxopts {
class ParseResult;
}

namespace gpulife {

// The command line as cxxopts parsed it for some flags. Commands read their typed values from it.
class Arguments {
 public:
  // Throws InputError if a flag lacks its value. A wrong value waits for require_valid, so that
  // --help still works and `check` can record that it did not run.
  Arguments(const Strings& words, const Flags& flags);
  void require_valid() const;

  // Whether the user gave the flag.
  bool has(const std::string& flag) const;
  // What the user gave, or else the flag's default, if it has one.
  template <class T>
  std::optional<T> get(const std::string& flag) const;
  std::string text(const std::string& flag) const { return get<std::string>(flag).value_or(""); }
  Strings list(const std::string& flag) const { return get<Strings>(flag).value_or(Strings()); }

  Flags given;  // The rows of the flags that the user gave.
  Strings operands;
  Strings unknown_flags;

 private:
  std::shared_ptr<cxxopts::ParseResult> result_;
  Strings problems_;
};

// The heading, and then a line or two for each flag.
std::string help_text(const std::string& heading, const Flags& flags);

[[noreturn]] void reject_value(const std::string& flag, const std::string& value,
                               const std::string& wanted);

}  // namespace gpulife
