#include "program/tracer/elf_tables.hpp"

#include <algorithm>

#include "program/tracer/traced_call.hpp"

namespace gpulife::trace {
namespace {

ElfW(Dyn) * dynamic_entry(const link_map* object, ElfW(Sxword) tag) {
  for (auto* entry = object->l_ld; entry != nullptr && entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag == tag) return entry;
  }
  return nullptr;
}

// The loader has already added the base to these, unless the dynamic section is read-only.
template <class Element>
const Element* dynamic_table(const link_map* object, ElfW(Sxword) tag) {
  const auto* entry = dynamic_entry(object, tag);
  const auto address = entry == nullptr ? 0 : entry->d_un.d_ptr;
  if (address == 0) return nullptr;
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  return reinterpret_cast<const Element*>(address < object->l_addr ? address + object->l_addr
                                                                   : address);
}

// Only the hash tables tell how many symbols there are.
std::uint32_t symbol_count(const link_map* object) {
  if (const auto* classic = dynamic_table<std::uint32_t>(object, DT_HASH)) return classic[1];
  const auto* header = dynamic_table<std::uint32_t>(object, DT_GNU_HASH);
  if (header == nullptr || header[0] == 0) return 0;
  const auto* buckets = header + 4 + header[2] * (sizeof(ElfW(Addr)) / sizeof *header);
  const auto* chains = buckets + header[0];
  auto last = *std::max_element(buckets, chains);
  if (last < header[1]) return 0;
  while ((chains[last - header[1]] & 1U) == 0) ++last;
  return last + 1;
}

void* find_symbol(const link_map* library, std::string_view name, int type) {
  const auto* names = symbol_names(library);
  for (const auto& symbol : dynamic_symbols(library)) {
    if (symbol.st_shndx == SHN_UNDEF || ELF64_ST_TYPE(symbol.st_info) != type ||
        name != names + symbol.st_name)
      continue;
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    return reinterpret_cast<void*>(library->l_addr + symbol.st_value);
  }
  return nullptr;
}

}  // namespace

// The index follows the public part of a link_map. Its place is no promise of glibc's, so it counts
// as found only if every entry that the tracer replaces is right.
LoaderIndex loader_index(link_map* object) {
  constexpr std::size_t farthest = 16;
  auto** const first = reinterpret_cast<LoaderIndex>(object + 1);
  if (dynamic_entry(object, DT_STRTAB) == nullptr) return nullptr;
  for (auto** index = first; index < first + farthest; ++index) {
    const auto is_right = [&](ElfW(Sxword) tag) {
      return index[tag] == dynamic_entry(object, tag);
    };
    if (std::ranges::all_of(
            std::array{DT_STRTAB, DT_SYMTAB, DT_INIT, DT_INIT_ARRAY, DT_INIT_ARRAYSZ}, is_right))
      return index;
  }
  return nullptr;
}

std::uint64_t dynamic_flags(const link_map* object) {
  const auto* entry = dynamic_entry(object, DT_FLAGS);
  return entry == nullptr ? 0 : entry->d_un.d_val;
}

std::span<const ElfW(Sym)> dynamic_symbols(const link_map* object) {
  return {dynamic_table<ElfW(Sym)>(object, DT_SYMTAB), symbol_count(object)};
}

const char* symbol_names(const link_map* object) { return dynamic_table<char>(object, DT_STRTAB); }

void* find_function(const link_map* library, std::string_view name) {
  return find_symbol(library, name, STT_FUNC);
}

// A program that names the variable has its own copy, which its C library then uses too.
char*** program_environment() {
  for (const auto* object = _r_debug.r_map; object != nullptr; object = object->l_next) {
    const bool is_libc = std::string_view(object->l_name).ends_with("/libc.so.6");
    if (!is_libc && object != _r_debug.r_map) continue;
    if (void* found = find_symbol(object, "__environ", STT_OBJECT); found != nullptr || is_libc)
      return static_cast<char***>(found);
  }
  return nullptr;
}

// The libraries that a program starts with are never unloaded, so this part of the list is stable.
void* libc_function(std::string_view name) {
  for (const auto* object = _r_debug.r_map; object != nullptr; object = object->l_next) {
    if (std::string_view(object->l_name).ends_with("/libc.so.6"))
      return find_function(object, name);
  }
  return nullptr;
}

// dladdr would take the loader's lock. A constructor in another thread may hold that while it waits
// for the run-time library that is calling us.
std::string_view library_at(std::uintptr_t address) {
  // The start of glibc's dl_find_object, with room for the rest.
  struct Found {
    std::array<Word, 3> flags_and_range;
    const link_map* object;
    std::array<Word, 16> rest;
  };
  using Find = int (*)(Word address, Found * found);
  static std::atomic<Find> find;
  static std::atomic<bool> looked_up;
  if (!looked_up) find = reinterpret_cast<Find>(libc_function("_dl_find_object"));
  looked_up = true;
  Found found{};
  if (find == nullptr || find.load()(address, &found) != 0) return {};
  std::string_view path = found.object->l_name;
  path.remove_prefix(path.rfind('/') + 1);
  return path;
}

}  // namespace gpulife::trace
