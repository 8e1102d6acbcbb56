#include "arguments.hpp"

#include <fmt/core.h>

#include <algorithm>

#define CXXOPTS_NO_REGEX  // std::regex overflows the stack on a long argument.
#include <cxxopts.hpp>

#include "support/error.hpp"

namespace gpulife {
namespace {

std::string refusal(const std::string& flag, const std::string& value, const std::string& wanted) {
  return fmt::format("--{} takes {}, not '{}'.", flag, wanted, value);
}

// cxxopts has no long flags of one letter, so --a is handed to it as --a_.
std::string padded(const std::string& name) { return name.size() == 1 ? name + "_" : name; }

// A cxxopts value that knows units and limits, and that names its flag when it refuses a text.
template <class T>
class CheckedValue final : public cxxopts::values::standard_value<T> {
 public:
  CheckedValue(Flag flag, Strings& problems) : flag_(std::move(flag)), problems_(&problems) {}

  std::shared_ptr<cxxopts::Value> clone() const override {
    return std::make_shared<CheckedValue>(*this);
  }
  bool is_boolean() const override { return flag_.value_name.empty(); }
  void parse() const override { parse(flag_.default_value); }

  void parse(const std::string& text) const override {
    const auto value = std::get<ValueParser<T>>(flag_.type.parser)(text);
    if (!value || (is_boolean() && !text.empty())) {
      problems_->push_back(refusal(flag_.name, text, value ? "no value" : flag_.type.wanted));
    } else if constexpr (std::is_same_v<T, Strings>) {
      this->m_store->insert(this->m_store->end(), value->begin(), value->end());
    } else {
      if (first_.value_or(text) != text)
        problems_->push_back(fmt::format("--{} is given twice, as '{}' and '{}'. Keep one.",
                                         flag_.name, *first_, text));
      if (!first_) *this->m_store = *value;
      first_ = text;
    }
  }

 private:
  Flag flag_;
  Strings* problems_;
  mutable std::optional<std::string> first_;
};

cxxopts::Options options_of(const Flags& flags, Strings& problems) {
  cxxopts::Options options("gpulife");
  options.allow_unrecognised_options();
  for (const auto& flag : flags) {
    const auto make = [&]<class T>(const ValueParser<T>&) -> std::shared_ptr<cxxopts::Value> {
      return std::make_shared<CheckedValue<T>>(flag, problems);
    };
    const auto value = std::visit(make, flag.type.parser);
    if (flag.value_name.empty()) value->implicit_value("");
    if (!flag.default_value.empty()) value->default_value(flag.default_value);
    const auto letter = flag.letter == '\0' ? "" : std::string{flag.letter, ','};
    options.add_options()(letter + padded(flag.name), flag.help, value, flag.value_name);
  }
  return options;
}

bool looks_like_flag(const std::string& word) { return word.size() > 1 && word[0] == '-'; }

// Whether the word is the flag, alone or with its value, as in --output=x and -ox.
bool is_flag(const std::string& word, const Flag& flag) {
  return word.substr(0, word.find('=')) == "--" + flag.name ||
         word.starts_with(std::string{'-', flag.letter});
}

// Also refuses "-o --runs 3", which cxxopts would save to a file named --runs.
Strings words_for_cxxopts(Strings words, const Flags& flags) {
  const auto spelled = [&](const std::string& word) {
    return std::ranges::find_if(flags, [&](const Flag& flag) {
      return word == "--" + flag.name || word == std::string{'-', flag.letter};
    });
  };
  for (auto word = words.begin(); word != words.end(); ++word) {
    const auto name = word->substr(0, word->find('='));
    const auto flag = spelled(name);
    if (flag == flags.end()) continue;
    const bool lacks_value = word + 1 == words.end() || spelled(word[1]) != flags.end();
    if (name == *word && !flag->value_name.empty() && lacks_value)
      throw InputError(
          fmt::format("{0} needs a value. Write it as '{0} {1}'.", name, flag->value_name));
    if (flag->name.size() == 1) word->insert(name.size(), "_");
  }
  return words;
}

}  // namespace

Arguments::Arguments(const Strings& words, const Flags& flags) : words_(words) {
  const auto end_of_flags = std::ranges::find(words, "--");
  const auto flagged = words_for_cxxopts({words.begin(), end_of_flags}, flags);
  std::vector<const char*> pointers{"gpulife"};
  for (const auto& word : flagged) pointers.push_back(word.c_str());
  try {
    result_ = std::make_shared<cxxopts::ParseResult>(
        options_of(flags, problems_).parse(static_cast<int>(pointers.size()), pointers.data()));
  } catch (const cxxopts::exceptions::exception& error) {
    throw InputError(fmt::format("{}. See 'gpulife --help'.", error.what()));
  }
  for (const auto& flag : flags) {
    if (has(flag.name)) given.push_back(flag);
  }
  for (const auto& word : result_->unmatched())
    (looks_like_flag(word) ? unknown_flags : operands).push_back(word);
  if (end_of_flags != words.end()) operands.insert(operands.end(), end_of_flags + 1, words.end());
}

void Arguments::require_valid() const {
  if (!problems_.empty()) throw InputError(problems_.front());
}

std::size_t Arguments::words_taken_at(std::size_t place) const {
  const auto has_value_next = [&](const Flag& flag) {
    return !flag.value_name.empty() &&
           (words_[place] == "--" + flag.name || words_[place] == std::string{'-', flag.letter});
  };
  return std::ranges::any_of(given, has_value_next) && place + 1 < words_.size() ? 2 : 1;
}

Strings Arguments::words_without(const Strings& flags) const {
  Strings kept;
  std::size_t at = 0;
  while (at < words_.size() && words_[at] != "--") {
    const bool is_dropped = std::ranges::any_of(given, [&](const Flag& flag) {
      return contains(flags, flag.name) && is_flag(words_[at], flag);
    });
    for (const auto end = at + words_taken_at(at); at < end; ++at) {
      if (!is_dropped) kept.push_back(words_[at]);
    }
  }
  kept.insert(kept.end(), words_.begin() + static_cast<std::ptrdiff_t>(at), words_.end());
  return kept;
}

Strings Arguments::words_from_operand(std::size_t number) const {
  for (std::size_t at = 0; at < words_.size() && words_[at] != "--"; at += words_taken_at(at)) {
    if (!looks_like_flag(words_[at]) && number-- == 0)
      return {words_.begin() + static_cast<std::ptrdiff_t>(at), words_.end()};
  }
  return {};
}

bool Arguments::has(const std::string& flag) const { return result_->count(padded(flag)) > 0; }

template <class T>
std::optional<T> Arguments::get(const std::string& flag) const {
  if (!has(flag) && std::ranges::count(result_->defaults(), flag, &cxxopts::KeyValue::key) == 0)
    return std::nullopt;
  return (*result_)[padded(flag)].template as<T>();
}

template std::optional<std::string> Arguments::get(const std::string&) const;
template std::optional<Strings> Arguments::get(const std::string&) const;
template std::optional<int> Arguments::get(const std::string&) const;
template std::optional<double> Arguments::get(const std::string&) const;
template std::optional<std::uint64_t> Arguments::get(const std::string&) const;

void reject_value(const std::string& flag, const std::string& value, const std::string& wanted) {
  throw InputError(refusal(flag, value, wanted));
}

}  // namespace gpulife
