#pragma once

#include <cstddef>

// The sizes by which a word is taken for a secret, or for a harmless number.
namespace gpulife {

// A shorter word with a token's prefix is an ordinary name, such as hf_Model.
inline constexpr std::size_t shortest_token = 20;
// Names that mix digits and both cases are common, but seldom this long.
inline constexpr std::size_t shortest_mixed_secret = 20;
// A key of 128 bits.
inline constexpr std::size_t shortest_hexadecimal_secret = 32;
// A shorter secret would match ordinary words in a program's output.
inline constexpr std::size_t shortest_secret_searched = 4;
// Scripts within scripts are taken apart this deep, and then judged as one word.
inline constexpr int deepest_script = 8;

// Enough for a port.
inline constexpr std::size_t most_plain_digits = 5;
// An error code of 32 bits, with its 0x.
inline constexpr std::size_t longest_plain_code = 10;

}  // namespace gpulife
