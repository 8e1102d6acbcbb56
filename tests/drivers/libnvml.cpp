// A stand-in for NVML. Like the real one, it ignores CUDA_VISIBLE_DEVICES.
#include <string>

#include "actions.hpp"
#include "machine.hpp"

namespace {

using simulated::machine;
using simulated::scenario;

constexpr int nvml_not_found = 6;

struct Gpu {
  int number = 0;
};

struct Process {
  unsigned pid;
  unsigned long long memory_bytes;
};

std::array<Gpu, 64> gpus;

// "name.2" for one GPU, or "name" for all.
int setting_for(const Gpu* gpu, const std::string& name, int otherwise) {
  return scenario().number(name + "." + std::to_string(gpu->number),
                           scenario().number(name, otherwise));
}

// A rule's `value`, or else the setting.
template <class Number>
int answer(const Gpu* gpu, const char* name, int otherwise, Number* result) {
  const int by_rule = machine().happen(name, gpu->number);
  *result = static_cast<Number>(by_rule != 0 ? by_rule : setting_for(gpu, name, otherwise));
  return 0;
}

}  // namespace

#pragma GCC visibility push(default)
// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

int nvmlInit_v2() { return machine().happen("nvmlInit"); }
int nvmlShutdown() { return 0; }

const char* nvmlErrorString(int error) {
  return error == 18 ? "Driver/library version mismatch" : "Unknown Error";
}

int nvmlSystemGetDriverVersion(char* version, unsigned size) {
  version[scenario().text("driver", "999.1").copy(version, size - 1)] = '\0';
  return 0;
}

int nvmlDeviceGetCount_v2(int* count) {
  *count = scenario().number("nvml-devices", scenario().number("devices", 1));
  return 0;
}

int nvmlDeviceGetHandleByPciBusId_v2(const char* address, Gpu** gpu) {
  const int number = std::stoi(std::string(address).substr(5), nullptr, 16) - simulated::pci_bus(0);
  if (number < 0 || number >= scenario().number("devices", 1)) return nvml_not_found;
  simulated::append_to("nvml-touched", std::to_string(number) + "\n");
  *gpu = &gpus.at(static_cast<std::size_t>(number));
  (*gpu)->number = number;
  return 0;
}

int nvmlDeviceGetIndex(const Gpu* gpu, int* index) {
  *index = setting_for(gpu, "nvml-index", gpu->number);
  return 0;
}

int nvmlDeviceGetMinorNumber(const Gpu* gpu, int* minor) {
  *minor = gpu->number;
  return 0;
}

int nvmlDeviceGetPersistenceMode(const Gpu* gpu, int* mode) {
  *mode = setting_for(gpu, "persistence", 1);
  return 0;
}

int nvmlDeviceGetComputeMode(const Gpu* gpu, int* mode) {
  *mode = setting_for(gpu, "compute-mode", 0);
  return 0;
}

int nvmlDeviceGetMigMode(const Gpu* gpu, int* mode, int* pending) {
  *mode = *pending = setting_for(gpu, "mig", 0);
  return 0;
}

int nvmlDeviceGetClockInfo(const Gpu* gpu, int /*which*/, int* mhz) {
  return answer(gpu, "clock", 1500, mhz);
}
int nvmlDeviceGetPerformanceState(const Gpu* gpu, int* state) {
  return answer(gpu, "state", 0, state);
}
int nvmlDeviceGetCurrentClocksThrottleReasons(const Gpu* gpu, std::int64_t* reasons) {
  return answer(gpu, "throttle", 0, reasons);
}
int nvmlDeviceGetCurrPcieLinkGeneration(const Gpu* gpu, int* number) {
  return answer(gpu, "link-generation", 4, number);
}
int nvmlDeviceGetCurrPcieLinkWidth(const Gpu* gpu, int* lanes) {
  return answer(gpu, "link-width", 16, lanes);
}
int nvmlDeviceGetMaxPcieLinkGeneration(const Gpu* gpu, int* number) {
  return answer(gpu, "best-link-generation", 4, number);
}
int nvmlDeviceGetMaxPcieLinkWidth(const Gpu* gpu, int* lanes) {
  return answer(gpu, "best-link-width", 16, lanes);
}

int nvmlDeviceGetComputeRunningProcesses(const Gpu* gpu, unsigned* count, Process* processes) {
  answer(gpu, "processes", 0, count);
  for (unsigned i = 0; i < *count; ++i) processes[i] = {4242 + i, 1U << 20U};
  return 0;
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming)
#pragma GCC visibility pop
