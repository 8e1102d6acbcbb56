#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gpulife {

// A list of texts, such as names, words or lines.
using Strings = std::vector<std::string>;

std::string trim(std::string_view text);
std::string lower(std::string_view text);
bool contains(std::string_view text, std::string_view part);
bool contains(const Strings& items, std::string_view item);
std::string replace_all(std::string text, std::string_view from, std::string_view to);
std::string capitalised(std::string text);

// Keeps empty pieces.
Strings split(std::string_view text, char separator);
// Trims the pieces and drops empty ones.
Strings split_list(std::string_view text, char separator = ',');
std::string join(const Strings& items, std::string_view separator);
// "a, b and c"
std::string spoken_list(const Strings& items, std::string_view conjunction = "and");
void add_once(Strings& items, const std::string& item);

// "1 GPU", "2 GPUs"
std::string counted(std::size_t count, std::string_view noun);
// The first items, and then the count of the rest: "3 other facts". One more is named instead.
Strings with_rest_counted(Strings items, std::size_t most, std::string_view noun);

// The whole text must be the number. Infinity and NaN are not numbers here.
std::optional<double> parse_number(std::string_view text);
std::optional<int> parse_integer(std::string_view text);

// The candidate that a mistyped word most likely meant.
std::optional<std::string> closest_match(std::string_view word, const Strings& candidates);

// A short fingerprint that tells texts apart; not cryptographic.
std::string fingerprint(std::string_view text);

}  // namespace gpulife
