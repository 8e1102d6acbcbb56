#pragma once

#include <dlfcn.h>

#include <filesystem>
#include <initializer_list>
#include <string>

#include "common/plugin_kit.hpp"
#include "plugin/dlopen_error.hpp"

namespace gpulife::kit {

// The real path of the loaded file that holds this address.
inline std::string file_holding(const void* address) {
  Dl_info place{};
  if (dladdr(address, &place) == 0 || place.dli_fname == nullptr) return {};
  std::error_code error;
  const auto real = std::filesystem::canonical(place.dli_fname, error);
  return error ? place.dli_fname : real.string();
}

// A function of a library that is opened at run time. `name` is as the vendor's manual has it.
template <class Pointer>
struct Entry {
  const char* name = nullptr;
  Pointer function = nullptr;
};

// A vendor's library. It is never closed, as in a program that links it.
class Library {
 public:
  // Opens the first of the names that is there.
  Library(const Reporter& reporter, std::initializer_list<const char*> names) {
    reporter.enter_call("dlopen");
    std::string reason;
    bool absent = true;
    for (const char* name : names) {
      handle_ = dlopen(name, RTLD_NOW | RTLD_LOCAL);
      if (handle_ != nullptr) return;
      const std::string error = dlerror();
      const bool missing = file_not_found(error) == name;
      if (reason.empty() || !missing) reason = missing ? name + std::string(" not found") : error;
      absent = absent && missing;
    }
    throw DriverError("dlopen", "", 0, reason,
                      absent ? GPULIFE_ERROR_ABSENT : GPULIFE_ERROR_INSTALLATION);
  }

  // Leaves the entry's function null if the library lacks it.
  template <class Pointer>
  void find(Entry<Pointer>& entry, const char* name, const char* symbol = nullptr) const {
    entry = {name, reinterpret_cast<Pointer>(dlsym(handle_, symbol == nullptr ? name : symbol))};
  }

  template <class Pointer>
  void require(Entry<Pointer>& entry, const char* name, const char* symbol = nullptr) const {
    find(entry, name, symbol);
    if (entry.function != nullptr) return;
    throw DriverError(
        "dlsym", "", 0,
        std::string("the library lacks ") + (symbol == nullptr ? name : symbol) + "; it is too old",
        GPULIFE_ERROR_INSTALLATION);
  }

 private:
  void* handle_ = nullptr;
};

}  // namespace gpulife::kit
