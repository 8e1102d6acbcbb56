#include <fmt/core.h>

#define CXXOPTS_NO_REGEX  // std::regex overflows the stack on a long argument.
#include <cxxopts.hpp>

#include "arguments.hpp"
#include "flags.hpp"
#include "support/error.hpp"

namespace gpulife {
namespace {

// cxxopts has no long flags of one letter, so --a is handed to it as --a_.
std::string padded(const std::string& name) { return name.size() == 1 ? name + "_" : name; }

std::string with_padded_name(const std::string& word) {
  const bool one_letter = word.starts_with("--") && (word.size() == 3 || word.find('=') == 3);
  return one_letter && find_flag(word.substr(2, 1)) != nullptr
             ? word.substr(0, 3) + "_" + word.substr(3)
             : word;
}

cxxopts::Options known_options() {
  cxxopts::Options options("gpulife");
  options.allow_unrecognised_options();
  for (const auto& flag : all_flags()) {
    const auto names =
        flag.letter == '\0' ? padded(flag.name) : fmt::format("{},{}", flag.letter, flag.name);
    const auto value = cxxopts::value<std::string>();
    options.add_options()(names, "", flag.value.empty() ? value->implicit_value("") : value);
  }
  return options;
}

const Flag* flag_spelled(const std::string& word) {
  for (const auto& flag : all_flags()) {
    if (word == "--" + flag.name ||
        (flag.letter != '\0' && word == std::string{'-', flag.letter})) {
      return &flag;
    }
  }
  return nullptr;
}

// "-o --runs 3" should not save to a file named --runs.
void require_values(const Strings& words) {
  for (std::size_t i = 0; i < words.size(); ++i) {
    const auto* flag = flag_spelled(words[i]);
    if (flag == nullptr || flag->value.empty()) continue;
    if (i + 1 == words.size() || flag_spelled(words[i + 1]) != nullptr) {
      throw InputError(fmt::format("{0} needs a value: {0} {1}.", words[i], flag->value));
    }
  }
}

}  // namespace

Arguments parse_arguments(const Strings& words) {
  const auto end_of_flags = std::find(words.begin(), words.end(), "--");
  Strings flagged(words.begin(), end_of_flags);
  require_values(flagged);
  for (auto& word : flagged) word = with_padded_name(word);
  std::vector<const char*> pointers{"gpulife"};
  for (const auto& word : flagged) pointers.push_back(word.c_str());

  Arguments arguments;
  try {
    auto options = known_options();
    const auto result = options.parse(static_cast<int>(pointers.size()), pointers.data());
    for (const auto& given : result.arguments()) {
      const auto name = given.key().substr(0, given.key().find('_'));
      if (find_flag(name)->value.empty() && !given.value().empty()) {
        reject_value(name, given.value(), "no value");
      }
      arguments.flags[name].push_back(given.value());
    }
    for (const auto& word : result.unmatched()) {
      const bool is_flag = word.size() > 1 && word[0] == '-';
      (is_flag ? arguments.unknown_flags : arguments.operands).push_back(word);
    }
  } catch (const InputError&) {
    throw;
  } catch (const std::exception& error) {  // The library's own types differ between its versions.
    throw InputError(fmt::format("{}. See 'gpulife --help'.", error.what()));
  }
  if (end_of_flags != words.end()) {
    arguments.operands.insert(arguments.operands.end(), end_of_flags + 1, words.end());
  }
  return arguments;
}

}  // namespace gpulife
