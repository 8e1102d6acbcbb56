#include "linux/address_space.hpp"

#include <sys/uio.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <climits>

#include "linux/processes.hpp"

namespace gpulife {
namespace {

// Takes one field, and the separators after it, off the front of the line.
std::string_view take_field(std::string_view& line, char separator) {
  const auto field = line.substr(0, line.find(separator));
  line.remove_prefix(std::min(line.size(), line.find_first_not_of(separator, field.size())));
  return field;
}

std::uint64_t number_in(std::string_view field, int base) {
  std::uint64_t number = 0;
  std::from_chars(field.data(), field.data() + field.size(), number, base);
  return number;
}

}  // namespace

std::vector<Mapping> parse_mappings(std::string_view maps) {
  std::vector<Mapping> mappings;
  std::map<std::uint64_t, Address> file_begins;
  while (!maps.empty()) {
    auto line = take_field(maps, '\n');
    Mapping mapping{.begin = number_in(take_field(line, '-'), 16),
                    .end = number_in(take_field(line, ' '), 16)};
    mapping.executable = take_field(line, ' ').find('x') != std::string_view::npos;
    const auto offset = number_in(take_field(line, ' '), 16);
    take_field(line, ' ');
    mapping.inode = number_in(take_field(line, ' '), 10);
    mapping.path = line;
    // A small file's later segments can lie in its first page too.
    const bool goes_on = !mappings.empty() && mappings.back().inode == mapping.inode &&
                         mappings.back().end == mapping.begin;
    if (offset == 0 && !goes_on) file_begins[mapping.inode] = mapping.begin;
    mapping.file_begin = file_begins[mapping.inode];
    mappings.push_back(std::move(mapping));
  }
  return mappings;
}

// Unlike /proc/PID/mem, this call refuses a device's memory, where a mere read can have an effect.
std::size_t AddressSpace::read(Address address, void* to, std::size_t size) const {
  const iovec here{to, size};
  const iovec there{reinterpret_cast<void*>(address), size};  // NOLINT(performance-no-int-to-ptr)
  const auto got = process_vm_readv(pid_, &here, 1, &there, 1, 0);
  forbidden_ |= got < 0 && (errno == EPERM || errno == ENOSYS);
  return got < 0 ? 0 : static_cast<std::size_t>(got);
}

bool AddressSpace::copy(Address address, void* to, std::size_t size) const {
  return read(address, to, size) == size;
}

std::string AddressSpace::bytes(Address address, std::size_t size) const {
  std::string bytes(size, '\0');
  bytes.resize(read(address, bytes.data(), size));
  return bytes;
}

Address AddressSpace::word(Address address) const {
  Address value = 0;
  return copy(address, &value, sizeof value) ? value : 0;
}

std::string AddressSpace::text(Address address) const {
  auto text = bytes(address, 256);
  if (text.find('\0') == std::string::npos) text = bytes(address, PATH_MAX);
  return text.substr(0, text.find('\0'));
}

void AddressSpace::read_map() {
  mappings_ = parse_mappings(read_process_file(pid_, "maps"));
  program_ = read_process_link(pid_, "exe");
}

const Mapping* AddressSpace::mapping_at(Address address) const {
  const auto found = std::ranges::upper_bound(mappings_, address, {}, &Mapping::end);
  return found != mappings_.end() && found->begin <= address ? &*found : nullptr;
}

Address AddressSpace::symbol(std::string_view name, std::string_view library, ElfFiles& files,
                             Address base) const {
  const auto find_in = [&](const Mapping& mapping) -> Address {
    // The process may see other files than gpulife does, as in a container.
    auto& file = files
                     .try_emplace({mapping.path, mapping.inode},
                                  process_path(pid_, "root" + mapping.path), mapping.inode)
                     .first->second;
    const auto place = file.place_of(name);
    return place ? mapping.file_begin + *place : 0;
  };
  const auto program = std::ranges::find(mappings_, program_, &Mapping::path);
  if (const auto found = program == mappings_.end() ? 0 : find_in(*program)) return found;
  for (const auto& mapping : mappings_) {
    if (!mapping.executable || !last_component(mapping.path).starts_with(library)) continue;
    if (base != 0 && mapping.file_begin != base) continue;
    if (const auto found = find_in(mapping)) return found;
  }
  return 0;
}

std::optional<Variables> AddressSpace::environment(ElfFiles& files, Address libc_base) {
  constexpr std::size_t most_variables = 4096;
  if (environment_ == 0) environment_ = symbol("__environ", "libc", files, libc_base);
  const auto list = word(environment_);
  if (list == 0) return std::nullopt;
  Variables variables;
  for (std::size_t i = 0; i < most_variables; ++i) {
    const auto entry = word(list + i * sizeof(Address));
    if (entry == 0) break;
    const auto assignment = text(entry);
    const auto equals = assignment.find('=');
    if (equals == std::string::npos) return std::nullopt;
    variables.try_emplace(assignment.substr(0, equals), assignment.substr(equals + 1));
  }
  // The list may have been moved, or the process may have ended, while it was read.
  return word(environment_) == list ? std::optional(variables) : std::nullopt;
}

std::string_view last_component(std::string_view path) { return path.substr(path.rfind('/') + 1); }

}  // namespace gpulife
