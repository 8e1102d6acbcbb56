"""The doctor's findings from end to end: a node that raises each, and a near miss that does not.

tests/unit has a near miss for every rule. Those that take long are only there."""

import inspect
import shutil
from dataclasses import dataclass

import pytest
from sandbox import need_plugin, uuid

RETAIN = "on cuDevicePrimaryCtxRetain"
RELEASE = "on cuDevicePrimaryCtxRelease"
CASES = {}
NEAR_MISSES = {}


@dataclass(eq=False)
class Case:
    """Decorates a function that sets the node up, and if it takes `faulty`, the near miss too."""

    finding: str
    severity: str | None
    confirmed: bool | None = True
    says: str = ""
    near_miss: str | None = None  # The severity with which the finding may still appear then.
    tried: str | None = None  # The trial that must have cleared the near miss.
    flags: tuple = ()
    status: int | None = None  # Where other findings or failures decide it.

    def __call__(self, arrange):
        self.arrange = arrange
        CASES[arrange.__name__] = self
        if "faulty" in inspect.signature(arrange).parameters:
            NEAR_MISSES[arrange.__name__] = self


def nvidia_hardware(node, gpus=1, module="999.1", files=("ctl", "-uvm", "0")):
    for gpu in range(gpus):
        node.system_file(f"/sys/bus/pci/devices/0000:{0x10 + gpu:x}:00.0/vendor", "0x10de\n")
        node.system_file(f"/sys/bus/pci/devices/0000:{0x10 + gpu:x}:00.0/class", "0x030200\n")
    if module:
        node.system_file("/sys/module/nvidia/version", module)
    for name in files:
        node.system_file(f"/dev/nvidia{name}", "")


@Case("stub-library", "critical", says="libcuda.so.999.1")
def stub(node, faulty):
    node.cuda(f"on cuInit error {34 if faulty else 3}")


@Case("driver-mismatch", "critical", says="kernel module is 550.1")
def mismatch(node, faulty):
    node.cuda("on cuInit error 803" if faulty else "")  # A compatibility library that works.
    nvidia_hardware(node, module="550.1")


@Case("driver-mismatch", "warning", confirmed=False, says="version mismatch")
def nvml_mismatch(node, faulty):
    node.cuda(f"on nvmlInit error {18 if faulty else 999}")


@Case("fabric-manager", "critical", says="NVSwitches on the PCI bus: 1")
def fabric(node, faulty):
    node.cuda("on cuInit error 802" if faulty else "")
    node.system_file("/sys/bus/pci/devices/0000:05:00.0/vendor", "0x10de")
    node.system_file("/sys/bus/pci/devices/0000:05:00.0/class", "0x068000")


@Case("device-denied", "critical", confirmed=False, says="/dev/nvidia-uvm: No such file")
def device_files(node, faulty):
    node.cuda("on cuInit error 999" if faulty else "")
    nvidia_hardware(node, gpus=2, files=("ctl", "0"))


@Case("driver-missing", "critical", confirmed=False, says="module is not loaded")
def no_module(node, faulty):
    node.cuda("devices 0")
    nvidia_hardware(node, module=None if faulty else "999.1")


@Case("no-device", "critical", says="CUDA_VISIBLE_DEVICES is ''")
def nothing_visible(node, faulty):
    node.cuda()
    node.env["CUDA_VISIBLE_DEVICES"] = "" if faulty else "0"


@Case("gpu-missing", "warning", confirmed=False, says="CUDA shows 1 of the node's 2")
def fallen_off_the_bus(node, faulty):
    node.cuda()
    nvidia_hardware(node, gpus=2, files=("ctl", "-uvm", "0", "1")[: 4 if faulty else 3])


@Case("gpu-hang", "critical", says=f"VISIBLE_DEVICES={uuid(0)},{uuid(2)}", flags=("--timeout", 2))
def one_gpu_hangs(node, faulty):
    node.cuda(f"devices 3\n{RETAIN} hang device=1")
    if not faulty:
        node.env["CUDA_VISIBLE_DEVICES"] = "0,2"  # The sick one is another job's.


@Case("gpu-hang", "critical", says="CUDA_VISIBLE_DEVICES=0,2", flags=("--timeout", 2))
def one_gpu_stops_discovery(node, faulty):
    node.cuda(f"devices 3\non cuInit {'hang' if faulty else 'sleep 0.01'} visible=1")


@Case("wrong-result", "critical", says="GPU 1 (0000:11:00.0) gave a wrong result")
def miscomputes(node, faulty):
    node.cuda("devices 2\non result wrong device=1" if faulty else "devices 2")


@Case("driver-error", "critical", says="nvidia-uvm is not loaded")
def unknown_error(node, faulty):
    node.cuda(f"on cuInit error {999 if faulty else 802}")


@Case("driver-error", "critical", says="cannot get host memory")
def opencl_error(node, faulty):
    node.opencl("on clCreateContext error -6" if faulty else "on clCreateContext print hello")


@Case("gpu-busy", "warning", says="used by process 4242", near_miss="info", status=3)
def exclusive(node, faulty):
    node.cuda("processes 1" + (f"\ncompute-mode 3\n{RETAIN} error 46" if faulty else ""))


@Case("icd-broken", "warning", says="libgone.so: cannot open")
def missing_library(node, faulty):
    node.opencl()
    node.opencl("on clGetPlatformIDs error -1001", "idle")  # Its hardware is elsewhere.
    if faulty:
        (node.vendors / "gone.icd").write_text("libgone.so\n")


@Case("icd-broken", "critical", says="bad.icd, alone: crashed in discovery")
def crashing_icd(node, faulty):
    node.opencl()
    node.opencl("platform Bad\n" + ("on clGetPlatformIDs crash" if faulty else "devices 0"), "bad")


@Case("icd-ignored", "warning", says="offers 'Simulated OpenCL' when tried alone", status=1)
def loader_needs_a_slash(node, faulty):
    node.opencl()
    node.use_toolkit_loader()
    node.env["OCL_ICD_VENDORS"] = str(node.vendors) + ("" if faulty else "/")


@Case("icd-duplicate", None, confirmed=None, says="both lead to")
def registered_twice(node, faulty):
    node.opencl()
    if faulty:
        shutil.copy(node.vendors / "sim.icd", node.vendors / "again.icd")
    else:
        node.opencl("", "again")


@Case("icd-slow", "warning", says="slow.icd", flags=("--budget", 12))
def slow_icd(node):
    node.opencl()
    node.opencl("platform Slow\ndevices 0\non clGetPlatformIDs sleep 0.6 only=once", "slow")


@Case("first-build-fails", "critical", says="in a first build, crashed in build")
def broken_compiler(node, faulty):
    node.cuda("on compile crash if=CUDA_CACHE_PATH" if faulty else "")


@Case("cache-disabled", "warning", says="unset CUDA_CACHE_DISABLE")
def cache_off(node, faulty):
    node.opencl("on compile sleep 0.1")
    node.env["CUDA_CACHE_DISABLE"] = "1" if faulty else "0"


@Case("cache-unusable", "warning", says="is not a directory")
def cache_unwritable(node, faulty):
    node.cuda("on compile sleep 0.1")
    (node.directory / "file").write_text("")
    node.env["CUDA_CACHE_PATH"] = str(node.directory / ("file/cache" if faulty else "new/cache"))


@Case("cache-unusable", "warning", says="unset CUDA_CACHE_MAXSIZE", tried="private-cache")
def cache_thrown_away(node, faulty):
    node.cuda("on compile sleep 0.1" if faulty else "on cuModuleLoadDataEx sleep 0.02")
    node.env["CUDA_CACHE_MAXSIZE"] = "1"


@Case("cache-on-network", "warning", says="is on lustre", near_miss="info")
def network_cache(node, faulty):
    node.cuda("on cuModuleLoadDataEx sleep 0.15 unless=CUDA_CACHE_PATH" if faulty else "")
    node.system_file("/proc/self/mounts", f"a / ext4 rw 0 0\nb {node.env['HOME']} lustre rw 0 0\n")


@Case("connections-high", "warning", says="less concurrency")
def many_connections(node, faulty):
    node.cuda(f"{RETAIN} sleep 0.1 if=CUDA_DEVICE_MAX_CONNECTIONS=32")
    node.env["CUDA_DEVICE_MAX_CONNECTIONS"] = "32" if faulty else "8"


@Case("fewer-connections", "info", says="CUDA_DEVICE_MAX_CONNECTIONS=1")
def one_connection_helps(node):
    node.cuda(f"{RETAIN} sleep 0.1 unless=CUDA_DEVICE_MAX_CONNECTIONS")


@Case("environment-slow", "warning", says="=EAGER slows")
def costly_variable(node, faulty):
    node.cuda("on cuMemAlloc sleep 0.1 if=CUDA_MODULE_LOADING=EAGER")
    node.env |= {"CUDA_MODULE_LOADING": "EAGER" if faulty else "LAZY", "CUDA_LAUNCH_BLOCKING": "1"}


@Case("persistence-off", "warning", says="nvidia-smi -pm 1")
def no_persistence(node):
    node.cuda("persistence 0\non cuInit sleep 0.3 held=no")


@Case("keep-gpu-open", "info", says="Persistence mode is already on")
def holding_helps(node):
    node.cuda("on cuInit sleep 0.1 held=no")


@Case("gpu-slow", "warning", says="GPU 2 (0000:12:00.0) is much slower")
def one_slow_gpu(node):
    node.cuda("devices 3\non cuMemAlloc sleep 0.2 device=2")


@Case("scales-with-gpus", "info", says=uuid(0))
def cost_per_gpu(node):
    node.cuda("devices 2\non cuInit sleep 0.05 per=visible")


@Case("startup-serialised", "info", says="4 processes at once")
def ranks_queue(node):
    node.cuda(f"{RETAIN} queue 0.1")


@Case("slow-unknown", "warning", confirmed=False, says="% of it sleeping", flags=("--budget", 9))
def slow_for_no_reason(node):
    node.cuda(f"{RETAIN} sleep 1.1")


@Case("teardown-slow", "warning", confirmed=False, says="release takes", flags=("--budget", 6))
def lingers(node):
    node.cuda(f"{RELEASE} sleep 1.1")


@Case("cpu-device", "warning", says="run on the CPU", near_miss="info")
def only_a_cpu(node, faulty):
    node.opencl("type cpu")
    node.cuda("devices 0" if faulty else "")


@Case("device-order", "info", says="CUDA_DEVICE_ORDER=PCI_BUS_ID")
def other_order(node, faulty):
    node.cuda("devices 2\nnvml-index.0 1\nnvml-index.1 0" if faulty else "devices 2")


def diagnose(node, case, faulty):
    need_plugin("monitor-nvml")
    case.arrange(node, *([faulty] if case in NEAR_MISSES.values() else []))
    result = node.run("doctor", "--format", "json", *case.flags, status="any")
    return result, [each for each in result.json["findings"] if each["id"] == case.finding]


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_the_finding_is_raised(node, case):
    result, (found,) = diagnose(node, case, True)
    assert case.severity in (None, found["severity"])
    assert case.confirmed in (None, found["confirmed"])
    assert case.says in str(found) and found["evidence"] and found["fix"]
    assert result.status == (case.status or int(case.severity == "critical"))
    if case.status is None and case.severity != "info":
        first, *others = result.json["findings"]
        assert first == found
        assert [each["id"] for each in others if each["severity"] != "info"] == []


@pytest.mark.parametrize("case", NEAR_MISSES.values(), ids=NEAR_MISSES)
def test_the_near_miss_is_not(node, case):
    result, found = diagnose(node, case, False)
    assert [each["severity"] for each in found] in ([], [case.near_miss])
    # Without its trial a finding is missing for want of evidence, which proves nothing.
    assert "Skipped" not in str(result.json.get("notes"))
    if case.tried:
        trials = [series for series in result.json["series"] if series["trial"] == case.tried]
        assert trials and all(len(series["samples"]) >= 4 for series in trials)


@pytest.mark.sanitize("none")
def test_no_second_context_is_tried_on_a_gpu_in_exclusive_mode(node):
    need_plugin("monitor-nvml")
    node.cuda("compute-mode 3\non cuInit sleep 0.05")
    record = node.record("doctor")
    assert not {"held-open", "processes"} & {series["trial"] for series in record["series"]}
    assert "Skipped" not in str(record.get("notes"))
