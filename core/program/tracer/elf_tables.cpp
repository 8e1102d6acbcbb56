#include "program/tracer/elf_tables.hpp"

#include <gnu/libc-version.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "program/tracer/traced_call.hpp"

namespace gpulife::trace {
namespace {

ElfW(Xword) dynamic_value(const link_map* object, ElfW(Sxword) tag) {
  for (const auto* entry = object->l_ld; entry != nullptr && entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag == tag) return entry->d_un.d_val;
  }
  return 0;
}

// The loader has already added the base to these, unless the dynamic section is read-only.
template <class Element>
const Element* dynamic_table(const link_map* object, ElfW(Sxword) tag) {
  const auto address = dynamic_value(object, tag);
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

bool binds_at_load(const link_map* object) {
  const char* forced = std::getenv("LD_BIND_NOW");
  return (dynamic_value(object, DT_FLAGS) & DF_BIND_NOW) != 0 ||
         (dynamic_value(object, DT_FLAGS_1) & DF_1_NOW) != 0 ||
         (forced != nullptr && *forced != '\0');
}

void* find_symbol(const link_map* library, std::string_view name, int type) {
  const auto* symbols = dynamic_table<ElfW(Sym)>(library, DT_SYMTAB);
  const auto* names = dynamic_table<char>(library, DT_STRTAB);
  for (const auto& symbol : std::span(symbols, symbol_count(library))) {
    if (symbol.st_shndx == SHN_UNDEF || ELF64_ST_TYPE(symbol.st_info) != type ||
        name != names + symbol.st_name)
      continue;
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    return reinterpret_cast<void*>(library->l_addr + symbol.st_value);
  }
  return nullptr;
}

}  // namespace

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

bool imports_unseen(const link_map* object, bool (*is_traced)(std::string_view name)) {
  const auto* symbols = dynamic_table<ElfW(Sym)>(object, DT_SYMTAB);
  const auto* names = dynamic_table<char>(object, DT_STRTAB);
  const auto imports_in = [&](ElfW(Sxword) table, ElfW(Sxword) size, std::size_t skipped) {
    const std::span all(dynamic_table<ElfW(Rela)>(object, table),
                        dynamic_value(object, size) / sizeof(ElfW(Rela)));
    return std::ranges::any_of(
        all.subspan(std::min(skipped, all.size())), [&](const ElfW(Rela) & relocation) {
          const auto& symbol = symbols[ELF64_R_SYM(relocation.r_info)];
          return symbol.st_shndx == SHN_UNDEF && is_traced(names + symbol.st_name);
        });
  };
  // An old loader says nothing under RTLD_NOW either, and that cannot be told from here.
  const bool old_loader = strverscmp(gnu_get_libc_version(), "2.35") < 0;
  const bool may_bind_at_load = binds_at_load(object) || object->l_name[0] != '\0';
  return imports_in(DT_RELA, DT_RELASZ, dynamic_value(object, DT_RELACOUNT)) ||
         (old_loader && may_bind_at_load && imports_in(DT_JMPREL, DT_PLTRELSZ, 0));
}

bool needs_library(const link_map* object, bool (*is_wanted)(std::string_view file)) {
  const auto* names = dynamic_table<char>(object, DT_STRTAB);
  for (const auto* entry = object->l_ld; entry != nullptr && entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag == DT_NEEDED && is_wanted(names + entry->d_un.d_val)) return true;
  }
  return false;
}

}  // namespace gpulife::trace
