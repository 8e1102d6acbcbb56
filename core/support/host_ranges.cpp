#include "support/host_ranges.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <tuple>

#include "support/sorting.hpp"

namespace gpulife {
namespace {

constexpr std::size_t most_digits = 18;
constexpr const char* range_digits = "0123456789";

std::optional<std::uint64_t> host_number(const std::string& digits) {
  const bool plain = !digits.empty() && digits.size() <= most_digits &&
                     digits.find_first_not_of(range_digits) == std::string::npos;
  return plain ? std::optional(std::stoull(digits)) : std::nullopt;
}

std::string padded(std::uint64_t number, std::size_t width) {
  return fmt::format("{:0{}}", number, width);
}

// What stands in brackets. Empty if malformed.
Strings numbers_in(std::string_view ranges, std::size_t most_hosts) {
  Strings numbers;
  for (const auto& range : split(ranges, ',')) {
    const auto ends = split(range, '-');
    const auto first = host_number(trim(ends.front()));
    const auto last = host_number(trim(ends.back()));
    if (ends.size() > 2 || !first || !last || *last < *first ||
        *last - *first + numbers.size() >= most_hosts)
      return {};
    const auto width = trim(ends.front()).size();
    for (auto number = *first; number <= *last; ++number) numbers.push_back(padded(number, width));
  }
  return numbers;
}

// Takes one pattern, such as r[1-2]n[01-04], from the text's start. Empty if malformed.
Strings take_pattern(std::string_view& text, std::string_view separators, std::size_t most_hosts) {
  Strings names{""};
  while (!text.empty() && separators.find(text[0]) == std::string_view::npos) {
    const auto length = text[0] == '[' ? text.find(']') : 0;
    if (text[0] == ']' || length == std::string_view::npos) return {};
    const auto endings =
        length == 0 ? Strings{{text[0]}} : numbers_in(text.substr(1, length - 1), most_hosts);
    if (names.size() * endings.size() > most_hosts) return {};
    Strings longer;
    for (const auto& name : names) {
      for (const auto& ending : endings) longer.push_back(name + ending);
    }
    names = std::move(longer);
    text.remove_prefix(length + 1);
  }
  return names;
}

struct Host {
  std::string prefix;
  std::string digits;  // Empty if the name is not folded.
  std::string suffix;

  auto order() const {
    return std::tuple<const std::string&, const std::string&, std::size_t, const std::string&>(
        prefix, suffix, digits.size(), digits);
  }
  bool is_like(const Host& other) const {
    return prefix == other.prefix && suffix == other.suffix && !digits.empty() &&
           !other.digits.empty();
  }
};

// The number that ends the name; failing that, the last one before its domain.
Host host_from(const std::string& name) {
  auto last = name.find_last_of(range_digits);
  if (last + 1 != name.size()) last = name.find_last_of(range_digits, name.find('.'));
  if (last == std::string::npos || name.find_first_of(" ,[]") != std::string::npos) return {name};
  const auto first = name.find_last_not_of(range_digits, last) + 1;
  if (last - first >= most_digits) return {name};
  return {name.substr(0, first), name.substr(first, last + 1 - first), name.substr(last + 1)};
}

// One past the hosts that the range beginning at `first` takes in.
std::size_t end_of_range(const std::vector<Host>& hosts, std::size_t first) {
  const auto start = host_number(hosts[first].digits).value_or(0);
  auto end = first + 1;
  while (end < hosts.size() && hosts[end].is_like(hosts[first]) &&
         hosts[end].digits == padded(start + end - first, hosts[first].digits.size()))
    ++end;
  return end;
}

}  // namespace

std::optional<Strings> parse_host_ranges(std::string_view text, std::size_t most_hosts) {
  constexpr std::string_view separators = ", \t\r\n";
  Strings hosts;
  std::set<std::string> seen;
  while (text.find_first_not_of(separators) != std::string_view::npos) {
    text.remove_prefix(text.find_first_not_of(separators));
    auto names = take_pattern(text, separators, most_hosts);
    if (names.empty() || hosts.size() + names.size() > most_hosts) return std::nullopt;
    for (auto& name : names) {
      if (seen.insert(name).second) hosts.push_back(std::move(name));
    }
  }
  if (hosts.empty()) return std::nullopt;
  return hosts;
}

std::string host_ranges(Strings names, std::size_t most_letters) {
  std::ranges::sort(names);
  names.erase(std::unique(names.begin(), names.end()), names.end());
  std::vector<Host> hosts;
  for (const auto& name : names) hosts.push_back(host_from(name));
  sort_by(hosts, &Host::order);

  std::string text;
  std::size_t at = 0;
  std::size_t word_start = 0;
  const auto widest_word = most_letters == std::string::npos ? most_letters : 72;
  while (at < hosts.size() && text.size() < most_letters) {
    const auto first = at;
    if (first > 0) text += ',';
    if (text.size() - word_start >= widest_word) word_start = (text += ' ').size();
    std::string ranges;
    do {
      const auto end = end_of_range(hosts, at);
      ranges += (at == first ? "" : ",") + hosts[at].digits;
      if (end - at > 1) ranges += "-" + hosts[end - 1].digits;
      at = end;
    } while (at < hosts.size() && hosts[at].is_like(hosts[first]) &&
             text.size() + ranges.size() < most_letters &&
             text.size() + ranges.size() - word_start < widest_word);

    text += hosts[first].prefix;
    text += at - first > 1 ? fmt::format("[{}]", ranges) : ranges;
    text += hosts[first].suffix;
  }
  return at == hosts.size() ? text : fmt::format("{} and {} more", text, hosts.size() - at);
}

bool has_host(const std::set<std::string>& hosts, const std::string& name) {
  if (hosts.contains(name) || hosts.contains(name.substr(0, name.find('.')))) return true;
  const auto with_domain = hosts.lower_bound(name + ".");
  return with_domain != hosts.end() && with_domain->starts_with(name + ".");
}

}  // namespace gpulife
