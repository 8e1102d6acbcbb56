#include "record/series_key.hpp"

namespace gpulife {

SeriesKey key_of(const Series& series) {
  SeriesKey key{series.backend, series.platform,     device_model(series),
                series.gpus,    runs_on_cpu(series), series.condition};
  // An edited source and a moved driver are reported as differences within the same series.
  auto& condition = key.condition;
  condition.source_fingerprint.clear();
  condition.alone.erase(0, condition.alone.rfind('/') + 1);
  // A probe's sizes are part of its measures.
  if (is_probe(condition)) condition.buffer_bytes = default_buffer_bytes;
  return key;
}

SeriesKey without_environment(SeriesKey key) {
  key.condition.environment.clear();
  key.condition.alone.clear();
  return key;
}

SeriesKey without_model(SeriesKey key) {
  key.device.clear();
  return key;
}

SeriesKey sweep_key(SeriesKey key) {
  return {.backend = key.backend, .platform = key.platform, .condition = std::move(key.condition)};
}

}  // namespace gpulife
