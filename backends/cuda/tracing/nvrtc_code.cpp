// NVRTC puts the process id into the names of local symbols, so the hash leaves those names out.
#include <elf.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstring>

#include "cuda/tracing/cuda_hooks.hpp"

namespace gpulife::trace::cuda {
namespace {

// Only the instructions and the constants.
std::uint64_t hashed_cubin(std::string_view file) {
  Elf64_Ehdr header{};
  Elf64_Shdr section{};
  if (file.size() < sizeof header || !file.starts_with(ELFMAG)) return 0;
  std::memcpy(&header, file.data(), sizeof header);
  const auto is_inside = [&](std::uint64_t offset, std::uint64_t size) {
    return offset <= file.size() && size <= file.size() - offset;
  };
  if (!is_inside(header.e_shoff, header.e_shnum * sizeof section)) return 0;
  std::uint64_t hash = 0;
  for (std::size_t i = 0; i < header.e_shnum; ++i) {
    std::memcpy(&section, file.data() + header.e_shoff + i * sizeof section, sizeof section);
    if (section.sh_type == SHT_PROGBITS && (section.sh_flags & SHF_ALLOC) != 0 &&
        is_inside(section.sh_offset, section.sh_size))
      hash = hashed({file.data() + section.sh_offset, section.sh_size}, hash + 1);
  }
  return hash;
}

std::uint64_t hashed_ptx(std::string_view text) {
  auto hash = hashed("");
  while (!text.empty()) {
    const std::string_view word(text.begin(),
                                std::find_if_not(text.begin() + 1, text.end(), is_in_identifier));
    if (word.find("_INTERNAL_") == std::string_view::npos &&
        word.find("_GLOBAL__N_") == std::string_view::npos)
      hash = hashed(word, hash);
    text.remove_prefix(word.size());
  }
  return hash;
}

// One form of the code.
struct CodeReader {
  std::uint64_t (*hash)(std::string_view code);
  int (*size)(Word program, std::size_t* bytes) = nullptr;
  int (*copy)(Word program, char* code) = nullptr;
};
CodeReader cubin_reader{hashed_cubin};
CodeReader ptx_reader{hashed_ptx};
// A program must not be given to another copy of NVRTC than its own.
bool has_several_compilers = false;

std::uint64_t hashed_form(const CodeReader& reader, Word program) {
  std::size_t bytes = 0;
  if (has_several_compilers || reader.size == nullptr || reader.copy == nullptr ||
      reader.size(program, &bytes) != 0 || bytes <= 1)
    return 0;
  void* room = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (room == MAP_FAILED) return 0;
  auto* code = static_cast<char*>(room);
  const auto hash = reader.copy(program, code) == 0 ? reader.hash({code, bytes}) : 0;
  munmap(room, bytes);
  return hash;
}

}  // namespace

void find_code_readers(const link_map* library) {
  const auto known = ptx_reader.size;
  find_function(library, "nvrtcGetCUBINSize", cubin_reader.size);
  find_function(library, "nvrtcGetCUBIN", cubin_reader.copy);
  find_function(library, "nvrtcGetPTXSize", ptx_reader.size);
  find_function(library, "nvrtcGetPTX", ptx_reader.copy);
  has_several_compilers |= known != nullptr && known != ptx_reader.size;
}

std::uint64_t hashed_code_of(Word program) {
  const auto cubin = hashed_form(cubin_reader, program);
  return cubin != 0 ? cubin : hashed_form(ptx_reader, program);
}

}  // namespace gpulife::trace::cuda
