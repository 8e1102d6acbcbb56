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

  // The command line without these flags and their values.
  Strings words_without(const Strings& flags) const;
  // The words from the operand of this number on, unless a "--" stands before it.
  Strings words_from_operand(std::size_t number) const;

  Flags given;  // The rows of the flags that the user gave.
  Strings operands;
  Strings unknown_flags;

 private:
  // How many words from this place on belong to one flag, or 1 for any other word.
  std::size_t words_taken_at(std::size_t place) const;

  Strings words_;
  std::shared_ptr<cxxopts::ParseResult> result_;
  Strings problems_;
};

[[noreturn]] void reject_value(const std::string& flag, const std::string& value,
                               const std::string& wanted);

}  // namespace gpulife
