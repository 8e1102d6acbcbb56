"""Nodes staged after public bug reports, and what the doctor must say on each.

The drivers' errors are scripted, so this tests gpulife's reasoning and not any driver. Each
docstring names the report, and says "Silent" if the doctor does not single out its cause.
tests/unit has the near misses."""

import json
import shutil

import pytest
from sandbox import DRIVERS, need_plugin
from staged_nodes import (
    AMD,
    amd,
    card,
    docker,
    findings_of,
    mps_daemon,
    nvidia,
    only_for_group,
    usable_amd,
    usable_intel,
    wsl,
)

RETAIN = "on cuDevicePrimaryCtxRetain"
NO_PLATFORM = "on clGetPlatformIDs error -1001"
REPORTS = {}


def report(finding, says, never=(), flags=()):
    """`finding` is the id that must come first, or None where gpulife cannot see the cause."""

    def register(stage):
        REPORTS[stage.__name__] = (stage, finding, says, never, flags)

    return register


@report("driver-error", "uvm_disable_hmm=1")
def hmm_on_blackwell(node):
    """ollama/ollama 11593: error 3, until HMM was turned off."""
    node.cuda("on cuInit error 3")
    nvidia(node)
    node.system_file("/sys/module/nvidia_uvm/parameters/uvm_disable_hmm", "N")


@report("fabric-manager", "modprobe ib_umad", never=["virtual machine", "hmm"])
def b200_without_ib_umad(node):
    """spectrocloud/CanvOS 700: Fabric Manager did not start on an HGX B200."""
    node.cuda("on cuInit error 802")
    nvidia(node, gpus=8)
    node.system_file("/sys/module/nvidia_uvm/parameters/uvm_disable_hmm", "N")


@report("driver-missing", "nouveau", never=["modprobe nvidia"])
def nouveau_until_the_reboot(node):
    """compiler-explorer/infra 1519: the driver was installed, and the node not yet rebooted."""
    node.cuda("devices 0")
    card(node, "0x10de", "nouveau")


@report("driver-missing", "Secure Boot is on")
def secure_boot(node):
    """gridhead/nvidia-auto-installer-for-fedora-linux 64: the module was refused."""
    node.cuda("devices 0")
    card(node, "0x10de", None)
    variable = "SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c"
    node.system_file(f"/sys/firmware/efi/efivars/{variable}", "\6\0\0\0\1")


@report("device-denied", "nvidia-modprobe -u -c 0")
def no_uvm_file(node):
    """pytorch/pytorch 49081: an unknown error, since /dev/nvidia-uvm was missing."""
    node.cuda("on cuInit error 999")
    nvidia(node, files=("ctl", "0"))


@report("driver-error", "rmmod nvidia_uvm")
def after_a_suspend(node):
    """pop-os/default-settings 64: an unknown error until nvidia_uvm was loaded again."""
    node.cuda("on cuInit error 999")
    nvidia(node)
    node.system_file("/sys/power/suspend_stats/success", "1")


@report("device-denied", "nvidia-ctk cdi generate", never=["rmmod", "modprobe"])
def container_with_an_old_device_number(node):
    """NVIDIA/nvidia-container-toolkit 1934: a CDI file had another major number for nvidia-uvm."""
    node.cuda("on cuInit error 999")
    nvidia(node, files=("ctl", "0"))
    docker(node)
    node.system_file("/proc/devices", "Character devices:\n  1 mem\n509 nvidia-uvm\n")
    (node.root / "dev/nvidia-uvm").symlink_to("/dev/null")


@report("device-denied", "usermod -a -G video", never=["nvidia-modprobe"])
def opensuse_video_group(node):
    """NVIDIA/nvidia-docker 284 and 1608: only root could use the GPU; the files are video's."""
    node.cuda("devices 0")
    nvidia(node, files=("-uvm",))
    only_for_group(node, "video", "/dev/nvidiactl", "/dev/nvidia0")


@report("driver-missing", "compute,utility", never=["Install"])
def container_without_compute(node):
    """AbdBarho/stable-diffusion-webui-docker 348: the container was given no libcuda."""
    need_plugin("backend-cuda")
    nvidia(node)
    docker(node)
    node.env["NVIDIA_DRIVER_CAPABILITIES"] = "utility"


@report("device-denied", "--group-add", never=["nvidia-uvm", "usermod"])
def jetson_container_user(node):
    """NVIDIA/nvidia-docker 1449: error 100 on a Xavier, in a container, for all but root."""
    node.cuda("on cuInit error 100", "1.1")
    docker(node)
    node.system_file("/sys/module/nvgpu/refcnt", "1")
    only_for_group(node, "video", "/dev/nvmap", "/dev/nvhost-ctrl-gpu")


@report("wrong-library", "/usr/lib/wsl/lib", never=["modprobe"])
def linux_driver_in_wsl(node):
    """Genesis-Embodied-AI/genesis-world 114: a Linux driver's libcuda stood before Windows's."""
    node.cuda("devices 0", "535.183.01")
    wsl(node)
    node.system_file("/usr/lib/wsl/lib/libcuda.so.1", "")


@report("no-device", "comes from Windows")
def wsl_lost_libcuda(node):
    """microsoft/WSL 5604: libcuda was gone until the driver was installed again in Windows."""
    wsl(node)


@report("driver-error", "Update the driver in Windows", never=["dmesg", "busy, not"])
def wsl_after_an_update(node):
    """microsoft/WSL 6014: every GPU was "busy or unavailable" after an update of Windows."""
    node.cuda(f"{RETAIN} error 46", "1.1")
    wsl(node)


@report("gpu-hang", "MPS daemon of user 2001", never=["reset", "reboot"], flags=("--timeout", 1))
def mps_of_another_user(node):
    """NVIDIA/nvidia-container-toolkit 831: a container's user waited for the host's daemon."""
    node.cuda("on cuInit hang unless=CUDA_MPS_PIPE_DIRECTORY")
    nvidia(node)
    mps_daemon(node, 2001)


@report("gpu-hang", "libvgpu.so", never=["reset"], flags=("--timeout", 1))
def system_preload_hangs(node):
    """Project-HAMi/HAMi 1834: the first CUDA call hung in a library of /etc/ld.so.preload."""
    node.cuda("on cuInit hang")
    node.system_file("/etc/ld.so.preload", "/usr/local/vgpu/libvgpu.so\n")


@report("driver-error", "libm.so.6 in LD_PRELOAD makes CUDA crash", never=["reinst"])
def preload_crashes(node):
    """Project-HAMi/HAMi-core 61: a segmentation fault with libvgpu.so in LD_PRELOAD."""
    node.cuda(f"{RETAIN} crash if=LD_PRELOAD")
    node.env["LD_PRELOAD"] = "libm.so.6"
    node.env["ASAN_OPTIONS"] += ":verify_asan_link_order=0"


@report("driver-error", "without a licence", never=["reboot"])
def vgpu_refuses_work(node):
    """DDMAL/Rodan 1332 and Azure/AKS 4870: "busy or unavailable" on an idle vGPU."""
    node.cuda(f"virtualization 2\nlicensed 0\n{RETAIN} error 46")


@report("vgpu-unlicensed", "nvidia-gridd", flags=("--budget", 1))
def vgpu_slows_down(node):
    """NVIDIA/gpu-operator 220: allocations became slow some minutes after the start."""
    node.cuda("virtualization 2\nlicensed 0\non cuMemAlloc sleep 0.05")


@report("device-denied", "--group-add", never=["nvidia"])
def rocm_container_lacks_render(node):
    """ROCm/ROCm-docker 116: the container's user was in video, and /dev/kfd is render's."""
    node.opencl(AMD + "devices 0")
    amd(node)
    docker(node)
    only_for_group(node, "render", "/dev/kfd", "/dev/dri/renderD128")


@report("device-denied", "--device /dev/kfd", never=["nvidia", "--gpus"])
def rocm_container_lacks_kfd(node):
    """ROCm/legacy-rocm-build 1798: /dev/kfd was not passed into the container."""
    node.opencl(AMD + "devices 0")
    amd(node)
    docker(node)


@report("device-denied", "udev rule", never=["usermod"])
def kfd_only_for_root(node):
    """ROCm/ROCT-Thunk-Interface 36: /dev/kfd had mode 600."""
    node.opencl(AMD + "devices 0")
    amd(node)
    node.system_file("/dev/dri/renderD128", "")
    only_for_group(node, "", "/dev/kfd")


@report("device-denied", "usermod -a -G render", never=["nvidia"])
def intel_render_group(node):
    """intel/compute-runtime 350: no platform, until the user joined render."""
    node.opencl(NO_PLATFORM, "igdrcl")
    card(node, "0x8086", "i915", "renderD128")
    only_for_group(node, "render", "/dev/dri/renderD128")


@report("driver-missing", "is not bound to the GPU")
def i915_did_not_start(node):
    """intel/compute-runtime 422: no render node, since i915 had not set the GPU up."""
    node.opencl(NO_PLATFORM, "igdrcl")
    card(node, "0x8086", None)
    node.system_file("/sys/module/i915/refcnt", "0")


@report("gpu-hang", "dcgm-exporter", flags=("--timeout", 1))
def exporter_and_gsp(node):
    """bottlerocket-os/bottlerocket 3817. Silent: it names the exporter, not the GSP firmware."""
    node.cuda("on cuInit hang")
    nvidia(node)
    node.system_file("/proc/77/comm", "dcgm-exporter\n")


@report("no-device", "offers no AMD GPU", never=["usermod", "udev"])
def kfd_refuses_to_open(node):
    """ROCm/legacy-rocm-build 4043. Silent: gpulife does not see that opening /dev/kfd fails."""
    node.opencl(AMD + "devices 0")
    usable_amd(node)


@report(None, "")
def hip_reads_cudas_variable(node):
    """Parsl/parsl 3858. Silent: two variables together hide the GPU from HIP, not from OpenCL."""
    node.opencl(AMD + "devices 2")
    node.env |= {"ROCR_VISIBLE_DEVICES": "1", "CUDA_VISIBLE_DEVICES": "1"}


@report("driver-error", "update Docker Desktop or the NVIDIA Container Toolkit", never=["dmesg"])
def wsl_container_lacks_a_new_library(node):
    """NVIDIA/nvidia-container-toolkit 520: error 500, until the toolkit was updated."""
    node.cuda("on cuInit error 500", "1.1")
    wsl(node)
    docker(node)


@report("fabric-manager", "runs on its host", never=["hmm", "ib_umad"])
def one_gpu_of_a_switched_board(node):
    """huggingface/huggingface_hub 4134: error 802 on a rented H200, whose fabric was not ready."""
    node.cuda("on cuInit error 802")
    nvidia(node)
    node.system_file("/sys/module/nvidia_uvm/parameters/uvm_disable_hmm", "N")
    node.env["KUBERNETES_SERVICE_HOST"] = "localhost"


@report("driver-error", "export CUDA_VISIBLE_DEVICES=0", never=["ulimit", "Free some"])
def wsl_with_four_gpus(node):
    """microsoft/WSL 10269: "out of memory" with all four GPUs visible, and not with fewer."""
    node.cuda("devices 4\non cuInit error 2 if=CUDA_VISIBLE_DEVICES=0,1,2,3", "1.1")
    wsl(node)
    node.env["CUDA_VISIBLE_DEVICES"] = "0,1,2,3"


@report("device-denied", "--device /dev/dxg", never=[".off", "has no GPU"])
def intel_in_a_wsl_container(node):
    """intel/compute-runtime 625: only the CPU, in a container that was given just /dev/dri."""
    node.opencl("type cpu", "cpu")
    node.opencl(NO_PLATFORM, "igdrcl")
    wsl(node)
    docker(node)
    (node.root / "dev/dxg").unlink()


@report("driver-missing", "none for a Jetson or for WSL", flags=("--backend", "opencl"))
def no_opencl_under_wsl(node):
    """microsoft/WSL 6951: CUDA works in a container, and OpenCL has no platform."""
    node.cuda("", "1.1")
    wsl(node)
    docker(node)


@report("persistence-off", "nvidia-smi -pm 1 -i", flags=("--budget", 2))
def slow_without_persistence(node):
    """gunrock/gunrock 88: tests took ten times as long while persistence mode was off."""
    node.cuda("persistence 0\non cuInit sleep 0.55 held=no only=once")


@report("no-device", "Above 4G Decoding")
def adapter_does_not_start(node):
    """NVIDIA/open-gpu-kernel-modules 862. Silent: the BIOS is only a lead."""
    node.cuda("devices 0")
    nvidia(node)


@report("no-device", "ROC_ENABLE_PRE_VEGA=1")
def polaris_is_turned_off(node):
    """ROCm/legacy-rocm-build 1864. Silent: the variable that cured it is only one of the leads."""
    node.opencl(AMD + "devices 0")
    usable_amd(node)


@report("gpu-missing", "1 of the node's 2 AMD GPUs", flags=("--budget", 1))
def one_of_two_polaris_cards(node):
    """ROCm/legacy-rocm-build 412. Silent on why one is missing: its slot had no PCIe atomics."""
    node.opencl(AMD)
    amd(node)
    card(node, "0x1002", "amdgpu", "renderD129", "0000:11:00.0")
    for name in ("kfd", "dri/renderD128", "dri/renderD129"):
        node.system_file(f"/dev/{name}", "")


@report("driver-error", "system call filter", never=["reboot"])
def sandbox_refuses_a_call(node):
    """NVIDIA/OpenShell 1696 and NVIDIA/NemoClaw 4016: error 304 under seccomp, and Landlock."""
    node.cuda("on cuInit error 304")
    nvidia(node)
    docker(node)


@report("driver-mismatch", "newer CUDA than the driver's", never=["Reboot"])
def image_is_newer_than_the_driver(node):
    """oobabooga/textgen 4407: error 804, since the image's CUDA was too new for the host."""
    node.cuda("on cuInit error 804", "999.2")
    nvidia(node)
    docker(node)


@report("fabric-manager", "attestation", never=["Fabric Manager", "its host"])
def confidential_gpu_is_not_ready(node):
    """NVIDIA/nvtrust 56: CUDA failed in a confidential machine until the GPU was marked ready."""
    node.cuda("on cuInit error 802")
    nvidia(node)
    node.system_file("/dev/sev-guest", "")


@report("icd-broken", "export OCL_ICD_VENDORS=", never=["mkdir", "Install"])
def two_directories_of_icd_files(node):
    """aerynOS/recipes 1924: OCL_ICD_VENDORS was a list, and OpenCL had no platform."""
    node.opencl(name="igdrcl")
    usable_intel(node)
    node.env["OCL_ICD_VENDORS"] = f"{node.vendors}:{node.root}"


@report("icd-ignored", "set OCL_ICD_VENDORS", never=["BIOS"], flags=("--backend", "opencl"))
def loader_looks_elsewhere(node):
    """ComputeCanada/software-stack 139: the site's own loader did not read the system's entries."""
    node.cuda("vendor NVIDIA Corporation")
    nvidia(node)
    shutil.copy(DRIVERS / "simulated-icd.so", node.libraries / "libnvidia-opencl.so.1")
    (node.vendors / "nvidia.icd").write_text("libnvidia-opencl.so.1\n")
    node.use_toolkit_loader()
    node.env["OCL_ICD_VENDORS"] = str(node.vendors)  # That loader needs the final slash.


@report("driver-missing", "export RUSTICL_ENABLE=radeonsi")
def rusticl_is_not_turned_on(node):
    """psygreg/linuxtoys 92 and ilya-zlobintsev/LACT 952: the variable takes a driver's name."""
    node.opencl("platform rusticl\nvendor Mesa/X.org\ndevices 0")
    usable_amd(node)
    node.env["RUSTICL_ENABLE"] = "1"


@report("no-device", "and this kernel", never=[".off"])
def intel_on_a_new_kernel(node):
    """intel/compute-runtime 710. Silent: the kernel's release is only a lead."""
    node.opencl(NO_PLATFORM, "igdrcl")
    usable_intel(node)


@report("driver-error", "libnvidia-nvvm", never=["reinstall"], flags=("--budget", 1))
def apptainer_lacks_the_compiler(node):
    """apptainer/apptainer 1752: no kernel could be built, since --nv left a library out."""
    node.opencl("vendor NVIDIA Corporation\nvendor-id 0x10de\non clBuildProgram error -11")
    node.system_file("/.singularity.d/runscript", "")


@report("driver-error", "libnvidia-ptxjitcompiler", flags=("--budget", 1))
def jetson_lacks_the_compiler(node):
    """anduril/jetpack-nixos 184: error 221, since another package had that library."""
    node.cuda("on cuModuleLoadDataEx error 221", "1.1")
    for path in ("/sys/module/nvgpu/refcnt", "/dev/nvmap", "/dev/nvgpu/igpu0/ctrl"):
        node.system_file(path, "1")


@report("driver-error", "each works alone", never=["reinstall"], flags=("--budget", 1))
def two_drivers_with_llvm(node):
    """OCL-dev/ocl-icd 24: Mesa's and ROCm's drivers aborted when both were registered."""
    node.opencl(AMD, "amdocl64")
    node.opencl(f"on clGetPlatformIDs crash if=OCL_ICD_VENDORS={node.vendors}/", "MesaOpenCL")


@report("driver-error", "send its vendor a report", never=["einstall"])
def old_loader_comes_first(node):
    """intel/compute-runtime 421. Silent: it does not say that the loader is another one."""
    node.opencl("on clGetPlatformIDs crash", "igdrcl")
    usable_intel(node)


@report("driver-missing", "modprobe amdgpu")
def amdgpu_is_not_loaded(node):
    """ROCm/legacy-rocm-build 1888: the module no longer loaded after ROCm was installed."""
    node.opencl(AMD + "devices 0")
    card(node, "0x1002", None)


@report("no-device", "its maker's runtime", never=["modprobe"])
def rocm_under_wsl(node):
    """ROCm/legacy-rocm-build 1794. Silent: that release of ROCm did not work under WSL at all."""
    node.opencl(AMD + "devices 0")
    wsl(node)


@pytest.mark.parametrize(
    ("stage", "finding", "says", "never", "flags"), REPORTS.values(), ids=REPORTS
)
def test_the_doctor_names_the_cause_and_nothing_else(node, stage, finding, says, never, flags):
    need_plugin("monitor-nvml")
    stage(node)
    problems = [each for each in findings_of(node, *flags) if each["severity"] != "info"]
    causes = [each["id"] for each in problems if each["id"] != "cpu-device"]
    assert causes == ([finding] if finding else [])
    text = json.dumps(problems)
    assert says in text
    assert [words for words in (*never, "Run on a node") if words in text] == []
