#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "linux/elf_file.hpp"

namespace gpulife {

// A place in another process's memory.
using Address = std::uint64_t;

// A process's environment variables, by name.
using Variables = std::map<std::string, std::string>;

// One line of a process's memory map.
struct Mapping {
  Address begin = 0;
  Address end = 0;
  Address file_begin = 0;  // Where the first mapping of the same file begins.
  bool executable = false;
  std::uint64_t inode = 0;
  std::string path;
};

std::vector<Mapping> parse_mappings(std::string_view maps);

// The files whose symbols have been read, by path and inode. All processes of a run share it.
using ElfFiles = std::map<std::pair<std::string, std::uint64_t>, ElfFile>;

// Reads the memory of a running process, which neither stops it nor can be noticed by it. The
// process changes its memory meanwhile, so whatever is read may be torn or out of date.
class AddressSpace {
 public:
  explicit AddressSpace(int pid) : pid_(pid) {}

  int pid() const { return pid_; }
  // Whether the system has forbidden a read.
  bool forbidden() const { return forbidden_; }

  // As many bytes as could be read.
  std::string bytes(Address address, std::size_t size) const;
  bool copy(Address address, void* to, std::size_t size) const;
  // 0 if it cannot be read.
  Address word(Address address) const;
  // Up to its zero byte.
  std::string text(Address address) const;

  // Reads the map again. That holds up the process's own mapping calls, so do it seldom.
  void read_map();
  const std::vector<Mapping>& mappings() const { return mappings_; }
  const Mapping* mapping_at(Address address) const;
  const std::string& program() const { return program_; }

  // In the program, or else in the first library whose file name starts like this; 0 if in neither.
  // A `base` chooses between several copies of that library.
  Address symbol(std::string_view name, std::string_view library, ElfFiles& files,
                 Address base = 0) const;

  // The variables as they are now, with those that the process has set itself. The tracer has a
  // C library of its own, so the base of the program's is needed.
  std::optional<Variables> environment(ElfFiles& files, Address libc_base);

 private:
  std::size_t read(Address address, void* to, std::size_t size) const;

  int pid_;
  mutable bool forbidden_ = false;
  std::vector<Mapping> mappings_;
  std::string program_;
  Address environment_ = 0;
};

std::string_view last_component(std::string_view path);

}  // namespace gpulife
