#pragma once

#include <fcntl.h>
#include <sys/mman.h>

#include <array>
#include <memory>

#include "support/descriptor.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

// What it takes to start a process, and to share memory with it.
namespace gpulife {

// This owns the two ends of a new pipe. Neither stays open in a program that is started.
struct Pipe {
  Pipe() {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) throw_errno("cannot make a pipe");
    reading = Descriptor(ends[0]);
    writing = Descriptor(ends[1]);
  }

  Descriptor reading;
  Descriptor writing;
};

// The list that exec takes. It points into the words.
inline std::vector<char*> c_strings(Strings& words) {
  std::vector<char*> pointers(words.size() + 1);
  for (std::size_t i = 0; i < words.size(); ++i) pointers[i] = words[i].data();
  return pointers;
}

// Zeroed memory that forked children share. With a file, whoever maps that shares it too.
template <class Content>
std::shared_ptr<Content> map_shared(const Descriptor& file = {}) {
  void* mapped = mmap(nullptr, sizeof(Content), PROT_READ | PROT_WRITE,
                      MAP_SHARED | (file ? 0 : MAP_ANONYMOUS), file.get(), 0);
  if (mapped == MAP_FAILED) throw_errno("cannot map shared memory");
  return {static_cast<Content*>(mapped), [](void* memory) { munmap(memory, sizeof(Content)); }};
}

}  // namespace gpulife
