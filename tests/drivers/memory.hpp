#pragma once

#include <cstdint>
#include <string>

// Allocations, and the work that the simulated APIs do on them.
namespace simulated {

// Pages come into being when they are touched, so a large allocation is cheap.
class Memory {
 public:
  Memory(std::string kind, std::size_t bytes);
  Memory(const Memory&) = delete;
  Memory& operator=(const Memory&) = delete;
  ~Memory();

  // The allocation that starts at this address, or null.
  static Memory* at(const void* address);
  static double megabytes_of(const std::string& kind);

  std::uint32_t* words() const { return words_; }
  std::size_t bytes() const { return bytes_; }

  // These play their events, and return the error code to give, or 0.
  int copy_from(const void* host, std::size_t bytes, int gpu) const;
  int copy_to(void* host, std::size_t bytes, int gpu) const;
  int run(const std::string& kernel, std::size_t items, std::uint32_t number, int gpu) const;

 private:
  std::string kind_;
  std::size_t bytes_;
  std::uint32_t* words_;
};

}  // namespace simulated
