#include "program/tracer/static_tls.hpp"

#include <fcntl.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "program/tracer/elf_tables.hpp"
#include "program/tracer/traced_call.hpp"

namespace gpulife::trace {
namespace {

constexpr const char* tunables_variable = "GLIBC_TUNABLES";
constexpr std::string_view tls_tunable = "glibc.rtld.optional_static_tls=";
constexpr std::size_t usual_tls_reserve = 512;  // That tunable's default.
// Tells the restarted process how much was added.
constexpr const char* added_variable = "GPULIFE_STATIC_TLS";
// So much fits without a restart. It is also added to each, so that few are needed.
constexpr std::size_t tls_slack = 512;

char** program_arguments = nullptr;
bool counting_tls = true;
std::size_t tls_needed = 0;
std::size_t tls_added = 0;
std::size_t users_tls_reserve = usual_tls_reserve;

// Values have a fixed width, so that they can be changed where they stand.
using HexNumber = std::array<char, sizeof "0x12345678">;

HexNumber hex_number(std::size_t value) {
  HexNumber text{};
  std::snprintf(text.data(), text.size(), "0x%08x", static_cast<unsigned>(value));
  return text;
}

bool overwrite_number(char* text, std::size_t value) {
  const auto number = hex_number(value);
  if (std::strcspn(text, ":") != number.size() - 1) return false;
  std::memcpy(text, number.data(), number.size() - 1);
  return true;
}

// The loader takes the last of several.
char* reserve_in_tunables() {
  char* tunables = std::getenv(tunables_variable);
  if (tunables == nullptr) return nullptr;
  const auto at = std::string_view(tunables).rfind(tls_tunable);
  return at == std::string_view::npos ? nullptr : tunables + at + tls_tunable.size();
}

// The loader has read the tunable by now. It is set back, so that children do not inherit the room.
[[gnu::constructor]] void read_static_tls_room(int /*count*/, char** arguments) {
  program_arguments = arguments;
  char* reserve = reserve_in_tunables();
  if (reserve == nullptr) return;
  users_tls_reserve = std::strtoul(reserve, nullptr, 0);
  char* added = std::getenv(added_variable);
  if (added == nullptr) return;
  tls_added = std::min<std::size_t>(std::strtoul(added, nullptr, 0), users_tls_reserve);
  if (tls_added == 0) return;
  users_tls_reserve -= tls_added;
  overwrite_number(reserve, users_tls_reserve);
  overwrite_number(added, 0);
}

// Where a parent has added the tunable already, the variable does not grow again.
bool set_tls_reserve(std::size_t bytes) {
  char* reserve = reserve_in_tunables();
  if (reserve != nullptr && overwrite_number(reserve, bytes)) return true;
  const char* theirs = std::getenv(tunables_variable);
  const bool has_theirs = theirs != nullptr && *theirs != '\0';
  char* tunables = nullptr;
  if (asprintf(&tunables, "%s%s%s%s", has_theirs ? theirs : "", has_theirs ? ":" : "",
               tls_tunable.data(), hex_number(bytes).data()) < 0) {
    return false;
  }
  const bool is_set = setenv(tunables_variable, tunables, 1) == 0;
  std::free(tunables);
  return is_set;
}

std::size_t tls_bytes_of(const char* path) {
  const int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0) return 0;
  ElfW(Ehdr) header{};
  std::array<ElfW(Phdr), 32> segments{};
  const bool is_read =
      read(file, &header, sizeof header) == sizeof header &&
      pread(file, segments.data(), sizeof segments, static_cast<off_t>(header.e_phoff)) > 0;
  close(file);
  for (std::size_t i = 0; is_read && i < header.e_phnum && i < segments.size(); ++i) {
    if (segments[i].p_type == PT_TLS) return segments[i].p_memsz + segments[i].p_align;
  }
  return 0;
}

// Other libraries get their TLS from the heap. A variable that is exported may be in static TLS for
// the sake of its user. Only on x86-64 do all linkers set the flag.
bool may_need_static_tls(const link_map* object) {
#ifdef __x86_64__
  return (dynamic_flags(object) & DF_STATIC_TLS) != 0 ||
         std::ranges::any_of(dynamic_symbols(object), [](const ElfW(Sym) & symbol) {
           return ELF64_ST_TYPE(symbol.st_info) == STT_TLS && symbol.st_shndx != SHN_UNDEF;
         });
#else
  return object != nullptr;
#endif
}

bool is_running_file(const char* path) {
  struct stat named {};
  struct stat running {};
  return stat(path, &named) == 0 && stat("/proc/self/exe", &running) == 0 &&
         named.st_dev == running.st_dev && named.st_ino == running.st_ino;
}

// By the path that the kernel was given, since that names the process. For a script, the kernel has
// put the interpreter and perhaps one option before it.
void exec_again() {
  const auto* path = as_pointer<const char>(getauxval(AT_EXECFN));
  if (is_running_file(path)) execv(path, program_arguments);
  for (int i = 1; i <= 2 && program_arguments[i - 1] != nullptr; ++i) {
    if (program_arguments[i] != nullptr && std::strcmp(program_arguments[i], path) == 0)
      execv(path, program_arguments + i);
  }
  execv("/proc/self/exe", program_arguments);
}

}  // namespace

// The loader has made room for the program itself and for the C library.
bool outgrows_static_tls(const link_map* object) {
  const std::string_view path = object->l_name;
  if (!counting_tls || path.find('/') == std::string_view::npos || path.ends_with("/libc.so.6"))
    return false;
  const auto bytes = tls_bytes_of(object->l_name);
  if (bytes != 0 && may_need_static_tls(object)) tls_needed += bytes;
  return tls_needed > tls_added + tls_slack;
}

void restart_with_static_tls() {
  counting_tls = false;
  // A loader that was run as the program has taken its own options out of the arguments.
  if (program_arguments == nullptr || getauxval(AT_BASE) == 0) return;
  const auto added = tls_needed + tls_slack;
  if (set_tls_reserve(users_tls_reserve + added) &&
      setenv(added_variable, hex_number(added).data(), 1) == 0) {
    exec_again();
  }
}

bool was_restarted() { return tls_added != 0; }

void end_static_tls_count() { counting_tls = false; }

}  // namespace gpulife::trace
