#include "record/facts/vendor_names.hpp"

#include <algorithm>
#include <array>

#include "support/text.hpp"

namespace gpulife {
namespace {

template <class Test>
const VendorNames& first_vendor(const Test& test) {
  static const VendorNames unknown;
  const auto found = std::ranges::find_if(vendor_list(), test);
  return found == vendor_list().end() ? unknown : *found;
}

VariableRole role_for(const VendorNames& vendor, std::string_view variable) {
  for (const auto& [name, role] : vendor.variables) {
    if (name.ends_with('*') ? variable.starts_with(name.substr(0, name.size() - 1))
                            : variable == name)
      return role;
  }
  return VariableRole::none;
}

}  // namespace

const VendorNames& api_named(std::string_view backend) {
  return first_vendor([&](const auto& row) { return !backend.empty() && row.backend == backend; });
}

const VendorNames& api_titled(std::string_view title) {
  return first_vendor([&](const auto& row) { return !title.empty() && row.title == title; });
}

const VendorNames& reader_of_variable(std::string_view name) {
  return first_vendor([&](const auto& row) { return role_for(row, name) != VariableRole::none; });
}

VariableRole role_of_variable(std::string_view name) {
  // Vendors that are not in the list follow this convention too.
  if (name.ends_with("_VISIBLE_DEVICES")) return VariableRole::hides_devices;
  const auto role = role_for(reader_of_variable(name), name);
  if (role != VariableRole::tunes) return role;
  if (name.ends_with("_VERSION")) return VariableRole::describes;
  // Schedulers and their plug-ins keep inventing limits, so those are known by their words.
  constexpr std::array limit_words{"LIMIT", "MAX", "MASK", "QUOTA", "PERCENT"};
  return std::ranges::any_of(limit_words, [&](const char* word) { return contains(name, word); })
             ? VariableRole::limits
             : role;
}

bool is_visibility_variable(std::string_view name) {
  const auto role = role_of_variable(name);
  return role == VariableRole::hides_devices || role == VariableRole::makes_devices;
}

bool chooses_devices_or_drivers(std::string_view name) {
  return is_visibility_variable(name) || role_of_variable(name) == VariableRole::chooses_drivers;
}

std::string_view uuid_prefix_of(std::string_view text) {
  for (const auto& vendor : vendor_list()) {
    for (const auto prefix : vendor.uuid_prefixes) {
      if (lower(text.substr(0, prefix.size())) == lower(prefix)) return prefix;
    }
  }
  return {};
}

}  // namespace gpulife
