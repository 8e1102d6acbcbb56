#include "support/parallel.hpp"

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>
#include <vector>

namespace gpulife {

void in_parallel(std::size_t count, const std::function<void(std::size_t)>& work) {
  constexpr std::size_t most_threads = 8;  // A login node is shared.
  std::atomic<std::size_t> next = 0;
  const auto drain = [&] {
    for (auto index = next++; index < count; index = next++) work(index);
  };
  const auto threads =
      std::min<std::size_t>({count, most_threads, std::thread::hardware_concurrency()});
  std::vector<std::future<void>> others;
  // Deferred where the user's limit allows no further thread.
  while (others.size() + 1 < threads)
    others.push_back(std::async(std::launch::async | std::launch::deferred, drain));
  drain();
  for (auto& other : others) other.get();
}

}  // namespace gpulife
