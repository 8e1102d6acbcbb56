#include "record/privacy/secrets.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "record/privacy/privacy_tuning.hpp"
#include "record/privacy/text_visitor.hpp"
#include "record/privacy/words.hpp"
#include "support/shell.hpp"
#include "support/sorting.hpp"

namespace gpulife {
namespace {

constexpr std::string_view word_separators = " \t\n;&|(),";

// Such as scheme://user:password@host.
bool has_password_in_url(std::string_view word) {
  const auto scheme = word.find("://");
  const auto at = word.rfind('@');
  return scheme != word.npos && at != word.npos && at > scheme &&
         contains(word.substr(scheme + 3, at - scheme - 3), ":");
}

// The prefixes by which GitHub, GitLab, Hugging Face, OpenAI, Slack, AWS and JWT mark their tokens.
bool has_token_prefix(std::string_view name) {
  constexpr std::array prefixes{"ghp_", "gho_",  "ghs_",  "github_pat_", "glpat-", "hf_",
                                "sk-",  "xoxb-", "xoxp-", "AKIA",        "eyJ"};
  return name.size() >= shortest_token && lower(name) != name &&
         std::ranges::any_of(prefixes, [&](const char* start) { return name.starts_with(start); });
}

bool looks_random(const std::string& word) {
  const auto has = [&](int (*is_kind)(int)) {
    return std::ranges::any_of(word, [&](unsigned char letter) { return is_kind(letter) != 0; });
  };
  if (word.find_first_not_of("0123456789abcdef") == word.npos)
    return word.size() >= shortest_hexadecimal_secret;
  return word.size() >= shortest_mixed_secret && has(isdigit) && has(isupper) && has(islower);
}

bool looks_secret(const std::string& word) {
  // Package managers and caches name their directories by hashes.
  const bool is_path = word.starts_with('/') || word.starts_with("./") || word.starts_with("~/");
  bool has_token = false;
  with_names_replaced(word, [&](const NameInText& found) {
    has_token |= has_token_prefix(found.name) ||
                 (!is_path && std::ranges::any_of(words_in(found.name), looks_random));
    return std::string();
  });
  return has_token || has_password_in_url(word);
}

// The next word of a command line, without its quotes. It moves `at` to the word's end.
std::string next_shell_word(std::string_view line, std::size_t& at) {
  std::string word;
  for (char quote = 0; at < line.size(); ++at) {
    const char letter = line[at];
    if (quote == 0 && word_separators.find(letter) != word_separators.npos) break;
    if (letter == '\\' && quote != '\'' && at + 1 < line.size()) {
      word += line[++at];
    } else if (quote == 0 ? letter == '\'' || letter == '"' : letter == quote) {
      quote = quote == 0 ? letter : '\0';
    } else {
      word += letter;
    }
  }
  return word;
}

// Finds the secrets of one record, and numbers them.
class SecretFinder {
 public:
  std::string withheld(const std::string& secret) {
    add_once(secrets_, secret);
    const auto number = std::ranges::find(secrets_, secret) - secrets_.begin() + 1;
    return number == 1 ? withheld_text : fmt::format("(withheld {})", number);
  }

  std::string value_of(const std::string& name, const std::string& value, int depth = 0) {
    // As in --max-tokens 100 and USE_AUTH=1.
    const bool is_setting = contains(Strings{"", "0", "1", "true", "false"}, lower(value)) ||
                            (contains(lower(name), "tokens") && parse_integer(value));
    if (is_setting || value.starts_with("(withheld")) return value;
    return suggests_secret(name) ? withheld(value) : word_without_secrets(value, depth);
  }

  std::string line_without_secrets(std::string_view line, int depth = 0) {
    std::string result;
    std::string name;  // Of the flag or header whose value may come next.
    for (std::size_t at = 0; at < line.size();) {
      const auto begin = at;
      const auto word = next_shell_word(line, at);
      if (at == begin) {
        result += line[at++];
        continue;
      }
      const auto kept = value_of(word.starts_with("--") ? "" : name, word, depth);
      result += kept == word ? line.substr(begin, at - begin) : shell_word(kept);
      const bool is_flag = word.starts_with('-') && !contains(word, "=");
      name = is_flag || word.ends_with(':') || lower(word) == "bearer" ? word : "";
    }
    return result;
  }

  // A program may print its arguments.
  void remove_from(std::string& text) {
    auto longest_first = secrets_;
    sort_descending_by(longest_first, &std::string::size);
    for (const auto& secret : longest_first) {
      if (secret.size() >= shortest_secret_searched)
        text = replace_all(text, secret, withheld(secret));
    }
  }

  bool found_any() const { return !secrets_.empty(); }

 private:
  // A word may be an assignment, or a whole script, as after sh -c.
  std::string word_without_secrets(const std::string& word, int depth) {
    if (depth > deepest_script) return looks_secret(word) ? withheld(word) : word;
    if (contains(word, "PRIVATE KEY-----")) return withheld(word);
    const auto separator = word.find_first_of(word_separators);
    const auto sign = std::min(word.find('='), word.find(": "));
    const auto name = word.substr(0, sign);
    if (sign < separator && !looks_secret(name) && !contains(name, "://")) {
      const auto value_at = sign + (word[sign] == '=' ? 1 : 2);
      if (separator == word.npos || suggests_secret(name))
        return word.substr(0, value_at) + value_of(name, word.substr(value_at), depth + 1);
    }
    const bool is_url = word.find("://") < separator && word.find_first_of(" \t\n") == word.npos;
    if (is_url) return has_secret_in_url(word) ? withheld(word) : word;
    if (separator != word.npos) return line_without_secrets(word, depth + 1);
    return looks_secret(word) ? withheld(word) : word;
  }

  static bool has_secret_in_url(const std::string& url) {
    bool has_secret_key = false;
    with_names_replaced(url, [&](const NameInText& found) {
      has_secret_key |= found.after == '=' && suggests_secret(found.name);
      return std::string();
    });
    return has_secret_key || looks_secret(url);
  }

  Strings secrets_;
};

// What both sides of a comparison share says nothing about their difference.
bool is_same_on_both_sides(const Record& record, const EnvironmentChanges::value_type& change) {
  return std::ranges::all_of(record.series, [&](const Series& series) {
    const auto& changes = series.condition.environment;
    return !series.side.empty() && std::ranges::find(changes, change) != changes.end();
  });
}

}  // namespace

bool suggests_secret(std::string_view name) {
  constexpr std::array parts{"key",        "token", "secret", "passw", "passphrase",
                             "credential", "auth",  "cookie", "bearer"};
  static const Strings words{"pass", "pwd", "pw", "pat", "sig", "signature", "creds", "dsn"};
  const auto text = replace_all(lower(name), "tokenizer", "");
  return std::ranges::any_of(parts, [&](const char* part) { return contains(text, part); }) ||
         std::ranges::any_of(words_in(text),
                             [](const auto& word) { return contains(words, word); });
}

bool holds_secret(const std::string& value) { return SecretFinder().value_of("", value) != value; }

Record without_secrets(Record record) {
  SecretFinder finder;
  Strings unneeded;
  for (const auto& series : record.series) {
    for (const auto& change : series.condition.environment) {
      if (!is_known_variable(change.first) && is_same_on_both_sides(record, change))
        add_once(unneeded, change.first);
    }
  }
  for (auto& series : record.series) {
    for (auto& [name, value] : series.condition.environment) {
      if (value) value = finder.value_of(name, *value);
      if (value && contains(unneeded, name)) value = withheld_text;
    }
  }
  for (auto& [name, value] : record.settings) {
    if (privacy_of({FactScope::run, name}) == Privacy::command)
      value = finder.line_without_secrets(value);
  }
  if (!finder.found_any()) return record;
  TextVisitor remover{[&](Privacy privacy, std::string& text) {
    if (privacy == Privacy::withheld || privacy == Privacy::own_words ||
        privacy == Privacy::message || privacy == Privacy::code || privacy == Privacy::command)
      finder.remove_from(text);
  }};
  fields(remover, record);
  return record;
}

}  // namespace gpulife
