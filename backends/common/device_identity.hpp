#pragma once

#include <array>
#include <cstdio>
#include <cstdlib>
#include <sstream>
#include <string>
#include <string_view>

// How devices are named, alike in every backend, so that their names can be joined.
namespace gpulife::kit {

// From 16 bytes; empty if they are all zero.
inline std::string uuid_text(const void* uuid) {
  constexpr std::string_view digits = "0123456789abcdef";
  const auto* bytes = static_cast<const unsigned char*>(uuid);
  std::string text;
  for (int i = 0; i < 16; ++i) {
    if (i == 4 || i == 6 || i == 8 || i == 10) text += '-';
    text += digits[bytes[i] / 16U];
    text += digits[bytes[i] % 16U];
  }
  return text.find_first_not_of("0-") == std::string::npos ? "" : text;
}

// As sysfs spells it.
inline std::string pci_text(unsigned domain, unsigned bus, unsigned device, unsigned function) {
  std::array<char, 40> text{};
  std::snprintf(text.data(), text.size(), "%04x:%02x:%02x.%x", domain, bus, device, function);
  return text.data();
}

// What selects the n-th visible device: the n-th entry of the variable if the user has set it, so
// that hiding never reaches outside that list, and otherwise n itself.
inline std::string visible_entry(const char* variable, std::size_t index) {
  const char* value = std::getenv(variable);
  if (value == nullptr || *value == '\0') return std::to_string(index);
  std::istringstream entries(value);
  std::string entry;
  for (std::size_t i = 0; i <= index; ++i) {
    if (!std::getline(entries >> std::ws, entry, ',')) return {};
  }
  return entry;
}

// A UUID is safer than a position, except for MIG instances, which old drivers give their parent's.
inline std::string nvidia_visibility_token(const std::string& uuid, std::size_t index) {
  const auto entry = visible_entry("CUDA_VISIBLE_DEVICES", index);
  return uuid.empty() || entry.starts_with("MIG-") ? entry : uuid;
}

}  // namespace gpulife::kit
