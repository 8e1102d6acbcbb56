#pragma once

#include <string_view>
#include <utility>
#include <vector>

#include "record/json/reading_tuning.hpp"
#include "record/record.hpp"

namespace gpulife {

// The memory of records that are no longer needed, which the reader uses for the next ones. Most
// of a record's allocations are of these two sorts, and they took a fifth of a fleet's time.
class SpareStorage {
 public:
  static SpareStorage& of_this_thread() {
    thread_local SpareStorage storage;
    return storage;
  }

  void take_from(Record& record) {
    take_from(record.node.facts);
    for (auto& backend : record.backends) take_from(backend);
    for (auto& series : record.series) take_from(series);
  }

  // It loses the facts of its platforms and devices.
  void take_from(Backend& backend) {
    for (auto& platform : backend.platforms) {
      take_from(platform.facts);
      for (auto& device : platform.devices) take_from(device.facts);
    }
  }

  // It loses its facts, those of its devices, and each device's times.
  void take_from(Series& series) {
    take_from(series.facts);
    for (auto& device : series.devices) take_from(device.facts);
    for (auto& sample : series.samples) {
      auto times = std::exchange(sample.worker.device_seconds, {});
      if (!times.empty() && device_times_.size() < most_spare_entries)
        device_times_.emplace_back(std::move(times)).clear();
    }
  }

  // As facts[name].
  std::string& entry_in(Facts& facts, std::string_view name) {
    if (facts_.empty()) return facts.try_emplace(facts.end(), std::string(name))->second;
    auto entry = std::move(facts_.back());
    facts_.pop_back();
    entry.key() = name;
    entry.mapped().clear();
    return facts.insert(facts.end(), std::move(entry))->second;
  }

  // An empty map gets room for its entries, and stays empty.
  void give_room_to(StepMap<DeviceTimes>& times) {
    if (device_times_.empty() || !times.empty()) return;
    times = std::move(device_times_.back());
    device_times_.pop_back();
  }

 private:
  void take_from(Facts& facts) {
    if (facts_.size() >= most_spare_entries) facts.clear();
    while (!facts.empty()) facts_.push_back(facts.extract(facts.begin()));
  }

  std::vector<Facts::node_type> facts_;
  std::vector<StepMap<DeviceTimes>> device_times_;
};

}  // namespace gpulife
