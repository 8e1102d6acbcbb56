#include "memory.hpp"

#include <sys/mman.h>

#include <cstring>
#include <map>
#include <mutex>

#include "actions.hpp"
#include "machine.hpp"

namespace simulated {
namespace {

std::mutex allocations_lock;
std::map<const void*, Memory*>& allocations() {
  static auto& all = *new std::map<const void*, Memory*>;  // Outlives the exit handlers.
  return all;
}

Circumstances copy_of(const void* host, std::size_t bytes) {
  return {Memory::at(host) == nullptr ? "pageable" : "pinned", static_cast<double>(bytes) / 1e6};
}

// By squaring, so that a million rounds take no time.
void churn(std::uint32_t* words, std::size_t items, std::uint32_t rounds) {
  std::uint32_t factor = 2 * rounds + 1;
  std::uint32_t addend = 1;
  for (; rounds > 0; rounds /= 2, addend += factor * addend, factor *= factor) {
    for (std::size_t i = 0; i < items && rounds % 2 == 1; ++i)
      words[i] = words[i] * factor + addend;
  }
}

}  // namespace

Memory::Memory(std::string kind, std::size_t bytes)
    : kind_(std::move(kind)),
      bytes_(bytes),
      words_(
          static_cast<std::uint32_t*>(mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0))) {
  const std::lock_guard guard(allocations_lock);
  allocations()[words_] = this;
  if (scenario().number("log-allocations", 0) != 0)
    append_to("allocations", kind_ + " " + std::to_string(bytes) + "\n");
}

Memory::~Memory() {
  const std::lock_guard guard(allocations_lock);
  allocations().erase(words_);
  munmap(words_, bytes_);
}

Memory* Memory::at(const void* address) {
  const std::lock_guard guard(allocations_lock);
  const auto found = allocations().find(address);
  return found == allocations().end() ? nullptr : found->second;
}

double Memory::megabytes_of(const std::string& kind) {
  const std::lock_guard guard(allocations_lock);
  double sum = 0;
  for (const auto& [address, memory] : allocations()) {
    if (memory->kind_ == kind) sum += static_cast<double>(memory->bytes_) / 1e6;
  }
  return sum;
}

int Memory::copy_from(const void* host, std::size_t bytes, int gpu) const {
  std::memcpy(words_, host, bytes);
  if (machine().happen("copied", gpu) != 0) words_[0] ^= 1U;
  return machine().happen("copy", gpu, copy_of(host, bytes));
}

int Memory::copy_to(void* host, std::size_t bytes, int gpu) const {
  std::memcpy(host, words_, bytes);
  return machine().happen("copy", gpu, copy_of(host, bytes));
}

int Memory::run(const std::string& kernel, std::size_t items, std::uint32_t number, int gpu) const {
  if (kernel == "gpulife_churn") {
    churn(words_, items, number);
  } else if (kernel == "gpulife_count") {
    for (std::size_t i = 0; i < items; ++i) ++words_[i % number];
  } else {
    for (std::uint32_t i = 0; i < items; ++i) words_[i] = i * 2654435761U + number;
  }
  if (machine().happen("result", gpu) != 0) words_[items - 1] += 1;
  return machine().occupy_device(kernel == "gpulife_count" ? "atomics" : "kernel", gpu,
                                 {kind_, static_cast<double>(bytes_) / 1e6});
}

}  // namespace simulated
