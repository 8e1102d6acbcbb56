#include <doctest/doctest.h>

#include "linux/system_root.hpp"
#include "made_up_records.hpp"
#include "measure/node/node_facts.hpp"

namespace gpulife::testing::made_up {
namespace {

// A node's /proc, /sys and /dev, with one sound card, from which the real readers take the facts.
class StagedNode {
 public:
  explicit StagedNode(const char* id = "0x2684", const char* release = "570.144") {
    add_card(card, "0x10de", id, "nvidia");
    put("/sys/module/nvidia/version", release);
    put("/proc/sys/kernel/osrelease", "6.8.0");
    for (const std::string name : {"ctl", "-uvm", "0"}) put("/dev/nvidia" + name, "");
  }

  void add_card(const std::string& folder, const char* vendor, const char* id,
                const std::string& driver) const {
    put(folder + "/vendor", vendor);
    put(folder + "/device", id);
    put(folder + "/class", "0x030000");
    put(folder + "/uevent", "DRIVER=" + driver);
    put("/sys/module/" + driver + "/refcnt", "0");
  }

  void put(const Path& path, const std::string& text) const {
    write_atomically(cleared(path), text);
  }
  void link(const Path& path, const Path& target) const {
    std::filesystem::create_symlink(target, cleared(path));
  }
  void install(const std::string& library, const std::string& release) const {
    put("/usr/lib64/" + library + ".so." + release, "");
    link("/usr/lib64/" + library + ".so.1", library + ".so." + release);
  }
  Path cleared(const Path& path) const {
    auto file = root_.locate(path);
    std::filesystem::remove_all(file);
    std::filesystem::create_directories(file.parent_path());
    return file;
  }

  std::string advice(Record record, const Facts& more = {}) const {
    record.node.facts = describe_node(root_).facts;
    for (const auto& [name, value] : more) record.node.facts[name] = value;
    return whole_text(findings_of(record).at(0));
  }
  std::string on_error(int code) const { return advice(discovery_error(code)); }
  std::string on_no_gpu() const {
    auto record = unlisted(failed(status::absent, "discovery"));
    record.backends[0].facts["library"] = "/lib/libcuda.so.1";
    record.backends.push_back(
        {.name = "opencl",
         .drivers = {{.library = "libamdocl64.so"}, {.library = "libigdrcl.so"}}});
    return advice(record);
  }

  const std::string card = "/sys/bus/pci/devices/0000:10:00.0";

 private:
  ScratchDirectory scratch_;
  SystemRoot root_{scratch_.new_subdirectory()};
};

}  // namespace

TEST_CASE("a card's generation is checked against the module's kind and branch") {
  struct Row {
    const char* id;
    const char* release;
    const char* taint;
    const char* says;
  };
  constexpr const char* fits = "Ruled out: a driver that does not fit";
  for (const Row& row :
       {Row{"0x2b85", "570.144", "POE", "needs NVIDIA's open kernel modules"},
        Row{"0x2b85", "570.144", "OE", fits}, Row{"0x2684", "570.144", "POE", fits},
        Row{"0x2b85", "550.120", "OE", "too old for this Blackwell"},
        Row{"0x1db4", "570.144", "OE", "needs NVIDIA's proprietary"},
        Row{"0x1b06", "590.48.01", "OE", "branch 580, with the proprietary"},
        Row{"0x1b06", "580.95.05", "POE", fits},
        Row{"0x102d", "535.183.01", "POE", "too new for this Kepler"},
        Row{"0x7777", "570.144", "POE", "Could not be checked"}}) {
    INFO(row.id, " ", row.release, " ", row.taint);
    const StagedNode node(row.id, row.release);
    node.put("/sys/module/nvidia/taint", row.taint);
    CHECK(contains(node.on_no_gpu(), row.says));
    CHECK(contains(node.on_error(3), row.says));
  }
}

TEST_CASE("an old card for the console is not blamed for the failure of another") {
  const StagedNode node;
  node.add_card("/sys/bus/pci/devices/0000:01:00.0", "0x10de", "0x128b", "nvidia");
  CHECK(!contains(node.on_error(999), "Kepler"));
}

TEST_CASE("a device file's number is checked against /proc/devices") {
  const StagedNode node;
  node.link("/dev/nvidia-uvm", "/dev/null");
  node.put("/proc/devices", "Character devices:\n  1 nvidia-uvm\n");
  CHECK(contains(node.on_error(999), "nvidia_uvm not loaded; an old device number"));
  node.put("/proc/devices", "Character devices:\n509 nvidia-uvm\n");
  CHECK(contains(node.on_error(999), "major number 1, but /proc/devices gives 509"));
  CHECK(contains(node.on_error(999), "nvidia-modprobe -u"));
  node.put("/.dockerenv", "");
  CHECK(contains(node.on_error(999), "nvidia-ctk cdi generate"));
  CHECK(!contains(node.on_error(999), "modprobe"));
  node.put("/proc/devices", "Character devices:\n195 nvidiactl\n");
  CHECK(contains(node.on_error(999), "nvidia_uvm, which is not loaded"));
}

TEST_CASE("a module is unloaded only after a suspend, and never from a container") {
  const StagedNode node;
  CHECK(!contains(node.on_error(999), "rmmod"));
  node.put("/sys/power/suspend_stats/success", "0");
  CHECK(!contains(node.on_error(999), "stuck"));
  node.put("/sys/power/suspend_stats/success", "2");
  CHECK(contains(node.on_error(999), "rmmod nvidia_uvm"));
  node.put("/.dockerenv", "");
  CHECK(!contains(node.on_error(999), "rmmod"));
}

TEST_CASE("no module is unloaded while one GPU of two is off the bus") {
  const StagedNode node;
  node.add_card("/sys/bus/pci/devices/0000:11:00.0", "0x10de", "0x2684", "nvidia");
  node.put("/sys/power/suspend_stats/success", "2");
  node.put(node.card + "/config", std::string(64, '\xff'));
  CHECK(contains(node.on_error(999), "has fallen off"));
  CHECK(!contains(node.on_error(999), "rmmod"));
}

TEST_CASE("the bus tells of a GPU that is gone, and of one without memory") {
  const StagedNode node;
  const std::string region = "0xf0000000 0xf0ffffff 0x40200\n";
  const std::string empty = "0x0 0x0 0x0\n";
  node.put(node.card + "/config", std::string(4, '\xff') + std::string(60, '\1'));
  node.put(node.card + "/resource", region + region + empty + region + empty + empty);
  CHECK(contains(node.on_no_gpu(), "Ruled out: a GPU off the bus; unassigned PCI memory"));
  CHECK(!contains(node.on_no_gpu(), "BIOS"));
  node.put(node.card + "/resource", region + empty + empty + region + empty + empty);
  CHECK(contains(node.on_no_gpu(), "got no addresses"));
  node.put(node.card + "/config", std::string(64, '\xff'));
  CHECK(contains(node.on_error(999), "has fallen off"));
  CHECK(contains(node.advice(unlisted(failed(status::timeout, "discovery"))), "has fallen off"));
  node.put(node.card + "/power/runtime_status", "suspended");
  CHECK(!contains(node.on_error(999), "has fallen off"));
}

TEST_CASE("a module that is not on disk for this kernel is not to be loaded") {
  const StagedNode node;
  node.cleared("/sys/module/nvidia");
  node.put("/lib/modules/6.5.0/modules.dep", "updates/dkms/nvidia.ko.zst:");
  node.put("/lib/modules/6.8.0/modules.dep", "kernel/drivers/i2c/i2c-nvidia-gpu.ko.zst:");
  CHECK(contains(node.on_no_gpu(), "has the module for 6.5.0"));
  CHECK(!contains(node.on_no_gpu(), "modprobe"));
  node.put("/lib/modules/6.8.0/modules.dep", "updates/dkms/nvidia.ko.zst:");
  node.put("/etc/modprobe.d/a.conf", "blacklist nvidiafb\n");
  CHECK(contains(node.on_no_gpu(), "modprobe nvidia"));
  CHECK(!contains(node.on_no_gpu(), "blacklist"));
  node.put("/etc/modprobe.d/b.conf", "blacklist nvidia\n");
  CHECK(contains(node.on_no_gpu(), "b.conf blacklists it"));
}

TEST_CASE("a reboot is advised for a mismatch only if it would load another module") {
  const StagedNode node;
  node.install("libcuda", "570.86.16");
  CHECK(!contains(node.on_error(803), "Reboot"));
  node.install("libcuda", "580.95.05");
  CHECK(contains(node.on_error(803), "Reboot"));
  node.link("/var/lib/dkms/nvidia/kernel-6.8.0-x86_64", "570.144/6.8.0/x86_64");
  CHECK(contains(node.on_error(803), "would load the same module"));
  node.install("libcuda", "570.144");
  auto record = discovery_error(803);
  record.backends[0].facts = {{"library", "/old/libcuda.so.1"}, {"library_version", "535.1"}};
  CHECK(contains(node.advice(record), "/old/libcuda.so.1 does not belong"));
}

TEST_CASE("a compatibility libcuda that works is not blamed for NVML's mismatch") {
  const StagedNode node;
  auto record = working();
  record.backends[0].facts["library"] = "/usr/local/cuda/compat/libcuda.so.590.48.01";
  const auto text = node.advice(
      record,
      {{"nvml_problem", "failed (18)"}, {"nvml_error_code", "18"}, {"nvml_release", "580.95.05"}});
  CHECK(!contains(text, "compat"));
  CHECK(contains(text, "Reboot"));
}

TEST_CASE("no error code alone leads to a reboot, a new installation or an unloaded module") {
  const StagedNode node;
  for (const int code : {2, 3, 46, 101, 221, 304, 700, 801, 999, -5, -6, -11, -9999}) {
    const auto text =
        lower(node.advice(unlisted(failed(status::error, "discovery", code, error_class::fault),
                                   code < 0 ? "opencl" : "cuda")));
    INFO(text);
    for (const char* word : {"reboot", "reinstall", "reload", "rmmod"})
      CHECK(!contains(text, word));
  }
}

TEST_CASE("a hang leads to a reboot only if the process is stuck in the kernel") {
  const StagedNode node;
  auto hang = failed(status::timeout, "discovery");
  hang.failure->process_state = "S (sleeping)";
  CHECK(!contains(node.advice(unlisted(hang)), "reboot"));
  hang.failure->process_state = "D (disk sleep)";
  CHECK(contains(node.advice(unlisted(hang)), "reboot"));
}

TEST_CASE("a crash is checked against the installed releases") {
  const StagedNode node;
  const auto crash = unlisted(failed(status::crash, "discovery"));
  node.install("libcuda", "570.144");
  CHECK(contains(node.advice(crash), "Ruled out: an unfinished driver update"));
  node.install("libcuda", "580.95.05");
  CHECK(contains(node.advice(crash), "the same release"));
}

TEST_CASE("advice that a fact contradicts is left out") {
  const StagedNode node;
  node.put("/proc/self/status", "Seccomp:\t2\n");
  CHECK(contains(node.on_error(304), "system call filter"));
  node.put("/proc/self/status", "Seccomp:\t0\n");
  CHECK(!contains(node.on_error(304), "system call filter"));

  node.put("/sys/module/nvidia_uvm/parameters/uvm_disable_hmm", "N");
  CHECK(contains(node.on_error(3), "uvm_disable_hmm=1"));
  node.put("/sys/module/nvidia/taint", "POE");
  CHECK(!contains(node.on_error(3), "uvm_disable_hmm=1"));

  CHECK(contains(node.advice(discovery_error(802), {{"nvswitches", "4"}}), "systemctl enable"));
  node.put("/proc/9/comm", "nv-fabricmanage");
  CHECK(!contains(node.advice(discovery_error(802), {{"nvswitches", "4"}}), "systemctl enable"));
}

TEST_CASE("the leads of AMD and Intel are checked against the model") {
  const StagedNode node;
  node.cleared("/sys/module/nvidia");
  for (const std::string name : {"ctl", "-uvm", "0"}) node.cleared("/dev/nvidia" + name);
  node.add_card(node.card, "0x1002", "0x73ff", "amdgpu");
  node.put("/dev/kfd", "");
  node.put("/sys/class/kfd/kfd/topology/nodes/0/properties", "simd_count 0\n");
  CHECK(contains(node.on_no_gpu(), "(kfd) has not accepted"));
  const auto* gpu = "/sys/class/kfd/kfd/topology/nodes/1/properties";
  node.put(gpu, "simd_count 64\ngfx_target_version 100302\n");
  CHECK(contains(node.on_no_gpu(), "gfx1032"));
  CHECK(!contains(node.on_no_gpu(), "PRE_VEGA"));
  node.put(gpu, "simd_count 64\ngfx_target_version 80003\n");
  CHECK(contains(node.on_no_gpu(), "export ROC_ENABLE_PRE_VEGA=1"));

  node.cleared("/sys/module/amdgpu");
  node.add_card(node.card, "0x8086", "0x3e92", "i915");
  CHECK(contains(node.on_no_gpu(), "legacy1"));
  node.add_card(node.card, "0x8086", "0x56a0", "i915");
  CHECK(!contains(node.on_no_gpu(), "legacy1"));

  node.put("/proc/cmdline", "quiet nomodeset");
  CHECK(!contains(node.on_no_gpu(), "nomodeset"));
  node.cleared("/sys/module/i915");
  CHECK(contains(node.on_no_gpu(), "nomodeset turns off"));
}

TEST_CASE("device files that only this process lacks are not made anew") {
  const StagedNode node;
  node.cleared("/dev/nvidiactl");
  const std::string own = "30 1 0:5 / /dev rw - devtmpfs udev rw\n";
  node.put("/proc/self/mountinfo", own + "31 30 0:6 / /dev/shm rw - tmpfs tmpfs rw");
  node.put("/proc/self/cgroup", "0::/system.slice/a.service");
  CHECK(contains(node.on_no_gpu(), "nvidia-modprobe"));
  node.put("/proc/self/mountinfo", own + "31 30 0:6 / /dev ro - tmpfs tmpfs rw");
  CHECK(contains(node.on_no_gpu(), "PrivateDevices=no"));
  CHECK(!contains(node.on_no_gpu(), "nvidia-modprobe"));
  node.put("/proc/self/cgroup", "0::/user.slice/a.scope");
  CHECK(contains(node.on_no_gpu(), "Have the sandbox pass in"));
  node.put("/.dockerenv", "");
  CHECK(contains(node.on_no_gpu(), "Start the container with --gpus"));
}

TEST_CASE("a driver's library is looked for in the directory of each release") {
  const StagedNode node;
  node.add_card(node.card, "0x1002", "0x744c", "amdgpu");
  node.cleared("/sys/module/nvidia");
  node.cleared("/dev");
  node.put("/opt/rocm-6.1.0/lib/libamdocl64.so", "");
  auto record = unlisted(failed(status::absent, "discovery"), "opencl");
  record.backends[0].drivers = {
      {"/etc/a.icd", "libamdocl64.so", "", "libamdocl64.so: No such file or directory", true}};
  CHECK(contains(node.advice(record), "echo /opt/rocm-6.1.0/lib/libamdocl64.so | tee"));
}

TEST_CASE("a wrong libcuda is taken off the path that leads to it") {
  const StagedNode node;
  node.install("libcuda", "570.144");
  auto record = discovery_error(803);
  record.backends[0].facts["library"] = "/opt/compat/libcuda.so.550.1";
  CHECK(contains(node.advice(record), R"($LD_LIBRARY_PATH:}"/usr/lib64)"));
  CHECK(!contains(node.advice(record), "out of LD_LIBRARY_PATH"));
  record.backends[0].facts["library_path_entry"] = "/opt/compat";
  CHECK(contains(node.advice(record), "Take /opt/compat out of LD_LIBRARY_PATH"));
}

TEST_CASE("an error with one meaning has no list of leads, and HMM is only one lead") {
  const StagedNode node;
  CHECK(!contains(node.on_error(214), "Could not be checked"));
  CHECK(!contains(node.on_error(214), "Ruled out"));
  node.put("/sys/module/nvidia_uvm/parameters/uvm_disable_hmm", "N");
  CHECK(node.on_error(3).starts_with("The CUDA driver failed to initialise."));
  CHECK(contains(node.on_error(3), "A possible cause"));
  CHECK(!contains(node.on_error(3), "rmmod"));
}

TEST_CASE("the fix for the caller's environment speaks only of the cause at hand") {
  auto record = discovery_error(2, error_class::out_of_memory);
  record.settings = {{setting_key::caller_memory_limit, "ulimit -v is 9"},
                     {setting_key::caller_home, "HOME cannot be written"}};
  record.clean_starts = {
      {.backend = "cuda", .symptom = status::error, .result = clean_result::same}};
  CHECK(contains(findings_of(record).at(0).fix, "As it is a hard limit, only root"));
  CHECK(!contains(findings_of(record).at(0).fix, "HOME"));
  record.node.facts["scheduler"] = "slurm";
  CHECK(contains(findings_of(record).at(0).fix, "the scheduler's administrator"));
}

TEST_CASE("a busy GPU's summary says whether another process was seen on it") {
  const auto summary = [](const char* kind, const Facts& facts) {
    auto record = working();
    record.series[0].samples = {failed(status::error, "context", 2, kind)};
    record.series[0].devices[0].facts = facts;
    return findings_of(record).at(0).summary;
  };
  CHECK(contains(
      summary(error_class::busy, {{"other_processes", "1"}, {"compute_mode", "exclusive"}}),
      "another process has it, and it is in exclusive"));
  CHECK(
      contains(summary(error_class::out_of_memory, {{"other_processes", "1"}}), "another process"));
  CHECK(!contains(summary(error_class::out_of_memory, {}), "another process"));
}

}  // namespace gpulife::testing::made_up
