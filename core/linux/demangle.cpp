#include "linux/demangle.hpp"

#include <cxxabi.h>

#include <cstdlib>
#include <memory>
#include <string_view>

namespace gpulife {

std::string demangle(const std::string& symbol) {
  // Without this test, a C function called "f" would be read as the type float.
  if (!symbol.starts_with("_Z")) return symbol;
  const std::unique_ptr<char, void (*)(void*)> demangled(
      abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr), std::free);
  if (!demangled) return symbol;
  std::string name = demangled.get();
  for (const std::string_view noise : {"void ", "(anonymous namespace)::"}) {
    if (const auto at = name.find(noise); at < name.find('<')) name.erase(at, noise.size());
  }
  return name.substr(0, name.find_first_of("(<"));
}

}  // namespace gpulife
