#pragma once

#include <functional>
#include <utility>

#include "measure/trial.hpp"

namespace gpulife::testing {

// Samples from a script, on a clock that moves only by their times.
class FakeExecutor final : public Executor {
 public:
  explicit FakeExecutor(std::function<Sample(const Trial&)> script) : script_(std::move(script)) {}

  Sample sample(const Trial& trial) override {
    auto sample = script_(trial);
    for (const auto& entry : sample.seconds) clock_ += entry.second;
    return sample;
  }
  double now() override { return clock_; }

 private:
  std::function<Sample(const Trial&)> script_;
  double clock_ = 0;
};

inline Sample taking(double seconds) { return {.seconds = {{Step::context, seconds}}}; }

}  // namespace gpulife::testing
