#include "findings/attribution.hpp"

#include <doctest/doctest.h>

#include "builders.hpp"
#include "findings/vendor.hpp"

namespace gpulife {

TEST_CASE("requests are named by their device file") {
  CHECK(request_name("/dev/nvidia-uvm", 0x25) == "UVM_REGISTER_GPU");
  CHECK(request_name("/dev/nvidiactl", 0xc030462b) == "RM_ALLOC");
  CHECK(request_name("/dev/nvidia3", 0xc00846da) == "WAIT_OPEN_COMPLETE");
  CHECK(request_name("/dev/kfd", 0xc0284b16) == "AMDKFD_IOC_ALLOC_MEMORY_OF_GPU");
  CHECK(request_name("/dev/tty", 0x25) == "request 0x25");
}

TEST_CASE("a step is shared out by the profile, and the rest is called unexplained") {
  const auto timed = testing::series_with(Step::discovery, {0.1});
  auto profiled = testing::series_with(Step::discovery, {0.2});
  profiled.samples[0].profile = {
      {"discovery", "call", "ioctl", "/dev/nvidia-uvm", "", 0x25, 1, 0.18},
      {"context", "wait", "sleep", "", "", 0, 0, 9}};
  const auto steps = attribute_slow_steps(timed, profiled);
  REQUIRE(steps.size() == 1);
  REQUIRE(steps[0].sinks.size() == 1);
  CHECK(steps[0].sinks[0].what == "ioctl UVM_REGISTER_GPU on /dev/nvidia-uvm, 1 call");
  CHECK(steps[0].sinks[0].seconds == doctest::Approx(0.09));
  CHECK(steps[0].unexplained == doctest::Approx(0.01));
}

}  // namespace gpulife
