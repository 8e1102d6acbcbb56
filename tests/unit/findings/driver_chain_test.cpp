#include "findings/driver_chain.hpp"

#include <doctest/doctest.h>

#include "made_up_records.hpp"

namespace gpulife::testing::made_up {
namespace {

const Facts sound_nvidia{
    {"nvidia_pci_gpus", "1"}, {"nvidia_module", "1.0"}, {"nvidia_device_files", "1"}};

// No API lists a device. libcuda is there, unless the facts say "no library".
Record without_devices(Facts facts, const Facts& more = {}, const Facts& environment = {}) {
  const auto absent = failed(status::absent, "discovery");
  auto record = unlisted(absent);
  if (!facts.contains("no library") && !more.contains("no library"))
    record.backends[0].facts["library"] = "/lib/libcuda.so.1";
  record.backends.push_back({.name = "opencl", .survey = absent});
  facts.insert(more.begin(), more.end());
  record.node = {.facts = facts, .environment = environment};
  return record;
}

Facts file_problem(const std::string& prefix, const char* access) {
  return {{prefix + "_file_problem", "/dev/x: no"}, {prefix + "_file_access", access}};
}

Facts joined(Facts one, const Facts& other) {
  one.insert(other.begin(), other.end());
  return one;
}

std::string first_text(const Record& record) { return whole_text(findings_of(record).at(0)); }

Series& add_cpu(Record& record) {
  auto& on_cpu =
      record.series.emplace_back(through(series(trial_kind::overview), "opencl", "Soft"));
  on_cpu.devices = {{.name = "CPU", .type = "cpu"}};
  return on_cpu;
}

}  // namespace

Cases chain_cases() {
  const Facts amd{{"amd_pci_gpus", "2"}, {"amdgpu_loaded", "yes"}};
  return {{"device-denied", "critical", "usermod -a -G 'a b'",
           [](bool faulty) {
             auto record = faulty ? without_devices({}) : working();
             record.node.facts = joined(joined(sound_nvidia, file_problem("nvidia", "denied")),
                                        {{"nvidia_file_gid", "44"}, {"nvidia_file_group", "a b"}});
             return record;
           }},
          {"device-denied", "critical", "nvidia-modprobe -c 255 -c 0;",
           [](bool faulty) {
             return without_devices(sound_nvidia,
                                    faulty ? file_problem("nvidia", "missing") : Facts());
           }},
          {"device-denied", "critical", "udevadm",
           [=](bool faulty) {
             return without_devices(amd, faulty ? file_problem("amd", "missing") : Facts());
           }},
          {"driver-missing", "critical", "modprobe nvidia",
           [](bool faulty) {
             return without_devices(faulty ? Facts{{"nvidia_pci_gpus", "1"}} : sound_nvidia);
           }},
          {"driver-missing", "critical", "export RUSTICL_ENABLE=radeonsi",
           [=](bool faulty) {
             auto record = without_devices(amd);
             record.backends[1].platforms = {{.name = "rusticl"}};
             if (!faulty) record.backends[1].drivers = {{.library = "libamdocl64.so"}};
             return record;
           }},
          {"wrong-library", "critical", "export LD_LIBRARY_PATH=",
           [](bool faulty) {
             auto record = without_devices({{"wsl", "yes"}});
             if (faulty) record.backends[0].facts["library_version"] = "535.1";
             return record;
           }},
          {"icd-missing", "info", "tee /etc/OpenCL/vendors/nvidia.icd",
           [](bool faulty) {
             auto record = working();
             record.node.facts =
                 joined(sound_nvidia, {{"nvidia_opencl_library", "/lib/libnvidia-opencl.so.1"}});
             record.backends.push_back(
                 {.name = "opencl",
                  .drivers = {{.library = faulty ? "libpocl.so" : "libnvidia-opencl.so.1"}}});
             return record;
           }},
          {"icd-empty", "warning", "an OpenCL loader, not a driver",
           [](bool faulty) {
             auto record = working();
             record.backends.push_back(
                 {.name = "opencl",
                  .drivers = {{.name = "a.icd",
                               .library = faulty ? "libOpenCL.so.1" : "libidle.so",
                               .alone = failed(status::absent, "discovery")}}});
             return record;
           },
           "info"},
          {"no-device", "critical", "GPU_DEVICE_ORDINAL hides every AMD GPU", [=](bool faulty) {
             auto record = faulty ? without_devices({}) : working();
             record.node = {
                 .facts = joined(amd, {{"amd_opencl_library", "/libamdocl64.so"}}),
                 .environment = {{"ROCR_VISIBLE_DEVICES", "1"}, {"GPU_DEVICE_ORDINAL", "1"}}};
             record.backends.back().drivers = {
                 {.library = "libamdocl64.so", .alone = sample(), .platforms = {"AMD"}}};
             record.backends.back().platforms.push_back({.name = "AMD"});
             return record;
           }}};
}

TEST_CASE("only the first broken link is named") {
  Facts facts =
      joined({{"nvidia_pci_gpus", "1"}, {"no library", ""}}, file_problem("nvidia", "missing"));
  const auto first_summary = [&] {
    const auto findings = findings_of(without_devices(facts, {}, {{"CUDA_VISIBLE_DEVICES", "1"}}));
    CHECK(findings.size() == 1);
    return findings.at(0).summary;
  };
  CHECK(contains(first_summary(), "kernel module is not loaded"));
  facts["nvidia_module"] = "1.0";
  CHECK(contains(first_summary(), "device files are missing"));
  facts.erase("nvidia_file_problem");
  CHECK(contains(first_summary(), "no libcuda"));
  facts.erase("no library");
  CHECK(contains(first_summary(), "CUDA_VISIBLE_DEVICES hides"));
}

TEST_CASE("another node is advised only where there is no sign of a GPU") {
  CHECK(contains(first_text(without_devices({})), "Run on a node with a GPU"));
  for (const auto& sign :
       {sound_nvidia, Facts{{"tegra", "nvgpu"}}, Facts{{"wsl", "yes"}}, Facts{{"nvml_gpus", "1"}},
        Facts{{"nvidia_other_driver", "vfio-pci"}}, Facts{{"amd_pci_gpus", "1"}},
        Facts{{"intel_pci_gpus", "1"}}, Facts{{"container", "docker"}}}) {
    INFO(sign.begin()->first);
    CHECK(!contains(first_text(without_devices(sign)), "Run on a node"));
  }
}

// The case in a container is that of NVIDIA/nvidia-container-toolkit 1227.
TEST_CASE("files that a control group blocks get the fix for where the process runs") {
  const auto blocked = joined(sound_nvidia, file_problem("nvidia", "blocked"));
  CHECK(contains(first_text(without_devices(blocked, {{"container", "docker"}})),
                 "restart the container"));
  CHECK(contains(
      first_text(without_devices(blocked, {{"container", "apptainer"}, {"scheduler", "slurm"}})),
      "--gres"));
  const auto given_none = first_text(
      without_devices(blocked, {{"scheduler", "slurm"}}, {{"CUDA_VISIBLE_DEVICES", "NoDevFiles"}}));
  CHECK(contains(given_none, "--gres"));
  CHECK(!contains(given_none, "export"));
}

TEST_CASE("a variable that names a GPU is not blamed") {
  const auto text = first_text(without_devices(sound_nvidia, {}, {{"CUDA_VISIBLE_DEVICES", "0"}}));
  CHECK(!contains(text, "hides"));
  CHECK(contains(text, "offers no NVIDIA GPU"));
}

TEST_CASE("a built-in GPU without a driver is no problem beside another GPU, and hides no error") {
  auto record = working();
  record.backends.push_back({.name = "opencl"});
  record.node.facts = {{"intel_pci_gpus", "1"}, {"intel_module", "i915"}};
  CHECK(verdict_of(record).empty());
  auto failing = unlisted(failed(status::error, "discovery", -6), "opencl");
  failing.node = record.node;
  CHECK(verdict_of(failing) == "driver-error critical, driver-missing warning");
}

TEST_CASE("where the CPU still works, the broken link comes first and only warns") {
  auto record = without_devices(sound_nvidia, {}, {{"CUDA_VISIBLE_DEVICES", "1"}});
  add_cpu(record);
  CHECK(verdict_of(record) == "no-device warning, cpu-device warning");
  record.settings["cpu_wanted"] = "yes";
  CHECK(verdict_of(record).empty());
}

TEST_CASE("a driver that offers no GPU is named beside a CPU that works, and keeps its entry") {
  auto record = without_devices(sound_nvidia);
  record.backends[1].drivers = {
      {.library = "libnvidia-opencl.so.1", .alone = failed(status::absent, "discovery")}};
  add_cpu(record);
  CHECK(verdict_of(record) == "no-device warning, cpu-device warning");
}

TEST_CASE("MIG without an instance is the whole cause when it leaves no GPU") {
  CHECK(verdict_of(without_devices(sound_nvidia, {{"mig_gpus_without_instances", gpu(0).pci}})) ==
        "mig-no-instance critical");
}

TEST_CASE("a registered driver that cannot be loaded is the one cause of a missing GPU") {
  const auto advice = [](const std::string& problem, const Facts& more = {}) {
    auto record = without_devices({{"amd_pci_gpus", "1"}, {"amdgpu_loaded", "yes"}}, more);
    record.backends[1].drivers = {{"/etc/a b.icd", "libamdocl64.so", "", problem, true}};
    CHECK(verdict_of(record) == "icd-broken critical");
    auto text = first_text(record);
    CHECK(!contains(text, "Rename"));
    CHECK(!contains(text, "Install ROCm"));
    return text;
  };
  const std::string not_found = ": cannot open shared object file: No such file or directory";
  const Facts on_disk{{"amd_opencl_library", "/opt/x/libamdocl64.so"}};
  CHECK(contains(advice("libamdocl64.so" + not_found, on_disk),
                 "echo /opt/x/libamdocl64.so | tee '/etc/a b.icd'"));
  CHECK(contains(advice("libamdocl64.so" + not_found), "not in any of the usual places"));
  CHECK(contains(advice("libz.so.9" + not_found, on_disk), "the package that has libz.so.9"));
  CHECK(!contains(advice("libamdocl64.so: undefined symbol: f", on_disk), "tee"));
}

TEST_CASE("what a driver printed leads only while no fact shows the cause") {
  const auto printing = [](Record record, const std::string& text) {
    record.backends[0].survey.output = {"discovery", text};
    return findings_of(record).at(0);
  };
  CHECK(
      printing(without_devices(sound_nvidia), "banner\nno room").summary.ends_with("\"no room\"."));
  CHECK(contains(printing(discovery_error(999), "no room").summary, "no room"));
  CHECK(!contains(printing(discovery_error(999), "a\x1b[2Jb").summary, "\x1b"));
  CHECK(printing(discovery_error(999), std::string(900, 'x')).summary.size() < 250);
  CHECK(!contains(whole_text(printing(discovery_error(999), "at https://me:plum@host/")), "plum"));
  const auto certain = printing(discovery_error(214), "no room");
  CHECK(!contains(certain.summary, "no room"));
  CHECK(contains(certain.evidence.back(), "no room"));
}

TEST_CASE("one maker's API is needless only beside other makers' GPUs") {
  const auto amd = without_devices({{"amd_pci_gpus", "1"}});
  CHECK(is_for_other_gpus(Evidence(amd), "cuda"));
  CHECK(!is_for_other_gpus(Evidence(amd), "opencl"));
  CHECK(!is_for_other_gpus(Evidence(without_devices(sound_nvidia)), "cuda"));
  CHECK(!is_for_other_gpus(Evidence(without_devices({})), "cuda"));
}

TEST_CASE("advice on an error fits the platform") {
  const auto advice = [](int code, const Facts& facts) {
    auto record = discovery_error(code);
    record.node.facts = facts;
    return first_text(record);
  };
  CHECK(contains(advice(999, sound_nvidia), "nvidia_uvm"));
  CHECK(!contains(advice(999, {{"tegra", "nvgpu"}}), "uvm"));
  CHECK(contains(advice(803, {{"container", "docker"}}), "If the image has"));
  CHECK(!contains(advice(803, sound_nvidia), "image"));
}

TEST_CASE("in a container, a fix that needs root is said to be for the host") {
  CHECK(contains(first_text(without_devices({{"nvidia_pci_gpus", "1"}, {"container", "docker"}})),
                 "the host's administrator"));
  CHECK(!contains(first_text(without_devices({{"nvidia_pci_gpus", "1"}})), "host"));
}

}  // namespace gpulife::testing::made_up
