#include "features/probe/worker/placement.hpp"

#include <dlfcn.h>
#include <sched.h>

#include <algorithm>

namespace gpulife::probes {
namespace {

constexpr std::size_t mask_word_bits = 8 * sizeof(unsigned long);

template <class Function>
Function* numa_function(const char* name) {
  static void* const library = dlopen("libnuma.so.1", RTLD_NOW | RTLD_LOCAL);
  return library == nullptr ? nullptr : reinterpret_cast<Function*>(dlsym(library, name));
}

template <class Numbers>
std::vector<unsigned long> mask_of(const Numbers& numbers) {
  std::vector<unsigned long> mask(std::ranges::max(numbers) / mask_word_bits + 2);
  for (const auto number : numbers)
    mask[number / mask_word_bits] |= 1UL << (number % mask_word_bits);
  return mask;
}

}  // namespace

bool bind_to_node(const ProbeOrders& orders) {
  auto cpus = mask_of(orders.cpus);
  if (sched_setaffinity(0, cpus.size() * sizeof cpus[0],
                        reinterpret_cast<cpu_set_t*>(cpus.data())) != 0)
    return false;
  constexpr int bind_policy = 2;
  const auto nodes = mask_of(std::array{orders.numa_node});
  if (auto* set_policy =
          numa_function<long(int, const unsigned long*, unsigned long)>("set_mempolicy")) {
    set_policy(bind_policy, nodes.data(), nodes.size() * mask_word_bits);
  }
  return true;
}

std::map<int, double> nodes_of_pages(std::span<std::uint32_t> memory) {
  constexpr std::size_t asked = 64;
  std::array<void*, asked> pages{};
  for (std::size_t i = 0; i < asked; ++i) pages.at(i) = &memory[memory.size() * i / asked];
  std::array<int, asked> nodes{};
  // With no nodes to move to, it only tells where each page is.
  auto* locate =
      numa_function<long(int, unsigned long, void**, const int*, int*, int)>("move_pages");
  if (locate == nullptr || locate(0, asked, pages.data(), nullptr, nodes.data(), 0) != 0) return {};
  std::map<int, double> shares;
  for (const int node : nodes) {
    if (node < 0) return {};
    shares[node] += 1.0 / asked;
  }
  return shares;
}

}  // namespace gpulife::probes
