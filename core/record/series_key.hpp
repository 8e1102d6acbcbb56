#pragma once

#include <string>

#include "record/series.hpp"

namespace gpulife {

// What "the same series" is: two series with equal keys did the same work on like devices.
// Matching, histories, fleets and sweeps all compare these keys. The driver and the node are no
// part of a key, since they are what people compare.
struct SeriesKey {
  std::string backend;  // Empty for a table's row that does not say.
  std::string platform;
  std::string device;  // The model.
  int gpus = 0;        // 0 where the count is not known.
  bool on_cpu = false;
  Condition condition;

  // NOLINTNEXTLINE(modernize-use-nullptr): it takes the comparison with 0 for one of pointers.
  auto operator<=>(const SeriesKey&) const = default;
};

SeriesKey key_of(const Series& series);

// What was done, whatever variables or installed drivers it was done with.
SeriesKey without_environment(SeriesKey key);

// For following a node across an update, since a new driver may spell the model differently.
SeriesKey without_model(SeriesKey key);

// What the series of a sweep share. On a node with two models, the model changes with the count.
SeriesKey sweep_key(SeriesKey key);

}  // namespace gpulife
