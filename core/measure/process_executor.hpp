#pragma once

#include <map>

#include "measure/trial.hpp"

namespace gpulife {

// Samples in real worker processes, and sets the stage that a trial's condition asks for.
class ProcessExecutor final : public Executor {
 public:
  explicit ProcessExecutor(Supervisor& supervisor) : supervisor_(supervisor) {}

  Sample sample(const Trial& trial) override;
  double now() override;

 private:
  Sample cold_sample(const Trial& trial);

  Supervisor& supervisor_;
  std::map<const Trial*, Path> caches_;
};

}  // namespace gpulife
