"""The doctor finds a cause by experiment, and the line that it prints cures it."""

import json
import shutil
import subprocess

import pytest
from sandbox import DRIVERS, SANITIZED

pytestmark = pytest.mark.sanitize("none")

RETAIN = "on cuDevicePrimaryCtxRetain"


def in_shell(node, lines, *arguments):
    script = "\n".join([*lines, 'exec "$0" "$@"'])
    command = ["sh", "-c", script, node.program, *arguments]
    return subprocess.run(command, env=node.env, cwd=node.directory, capture_output=True, text=True)


def cured(node, backend="cuda", before=(), flags=()):
    """The one problem that the doctor finds, after its commands were seen to remove it."""
    doctor = in_shell(node, before, "doctor", "--backend", backend, "--format", "json", *flags)
    findings = json.loads(doctor.stdout)["findings"]
    (found,) = [each for each in findings if each["severity"] != "info"]
    assert found["confirmed"] and not found["needs_root"]
    assert "eboot" not in found["fix"] and "nstall" not in found["fix"]
    after = in_shell(node, [*before, *found["commands"]], "--backend", backend, "--runs", "1")
    assert after.returncode == 0, after.stdout + after.stderr
    return found


@pytest.mark.parametrize(("code", "finding"), [(803, "driver-mismatch"), (34, "stub-library")])
@pytest.mark.sanitize("first")
def test_a_known_rule_and_the_experiment_give_one_finding(node, code, finding):
    node.cuda()
    old = node.cuda(f"on cuInit error {code}", version="470.1", folder="old").directory
    node.env["LD_LIBRARY_PATH"] = f"/opt/a:{old}:{node.libraries}"
    found = cured(node)
    assert found["id"] == finding
    assert found["summary"] == f"{old} in LD_LIBRARY_PATH makes CUDA fail."
    assert found["commands"] == [f"export LD_LIBRARY_PATH=/opt/a:{node.libraries}"]
    assert f"from {node.libraries}/libcuda.so.999.1" in found["evidence"][-1]


def test_an_odd_entry_is_taken_out_of_a_long_list(node):
    node.cuda()
    old = node.cuda("on cuInit crash", folder="it's a *[dir] `x`").directory
    others = [f"/opt/module{number}/lib" for number in range(40)]
    node.env["LD_LIBRARY_PATH"] = ":".join(map(str, [*others, old, "", old, node.libraries]))
    assert "/opt/module" not in str(cured(node))


def test_two_causes_that_each_break_the_start(node):
    node.cuda(f"on cuInit error 999 if=SITE_A\n{RETAIN} crash if=SITE_B")
    node.env |= {"SITE_A": "1", "SITE_B": "1", "SITE_C": "1"}
    assert cured(node)["commands"] == ["unset SITE_A", "unset SITE_B"]


def test_two_causes_that_act_only_together(node):
    node.cuda()
    old = node.cuda(f"{RETAIN} error 999 if=SITE_A", folder="old").directory
    node.env |= {"SITE_A": "1", "LD_LIBRARY_PATH": f"{old}:{node.libraries}"}
    assert f"SITE_A together with {old} in LD_LIBRARY_PATH" in cured(node)["summary"]


def test_a_variable_that_leaves_no_device_where_a_gpu_is_seen(node):
    node.cuda("on cuInit error 100 if=SITE_A")
    node.system_file("/sys/module/nvidia/version", "999.1")
    node.env["SITE_A"] = "1"
    assert cured(node)["summary"] == "The variable SITE_A keeps CUDA from finding a GPU."


def test_a_variable_that_hangs_opencl(node):
    node.opencl("on clCreateContext hang if=SITE_A")
    node.env["SITE_A"] = "1"
    assert cured(node, "opencl", flags=("--timeout", "0.7"))["id"] == "gpu-hang"


def test_a_variable_that_breaks_the_compiler_while_the_cache_is_empty(node):
    node.cuda("on compile crash if=SITE_A")
    node.env["SITE_A"] = "1"
    assert cured(node)["commands"] == ["unset SITE_A"]


def test_one_of_three_opencl_drivers_spoils_another(node):
    node.opencl("on clCreateContext crash if=SPOILED")
    node.opencl("platform Idle\ndevices 0", "idle")
    source = '#include <stdlib.h>\n__attribute__((constructor)) void f() { putenv("SPOILED=1"); }'
    library = node.directory / "libspoiler.so"
    compiler = ["cc", "-shared", "-fPIC", "-Wl,-z,nodelete", "-xc", "-", "-o", library]
    subprocess.run(compiler, input=source, text=True, check=True)
    (node.vendors / "spoiler.icd").write_text(f"{library}\n")
    assert cured(node, "opencl")["summary"].endswith("spoiler.icd makes OpenCL crash.")


def test_a_variable_that_breaks_only_a_first_build(node):
    node.cuda()
    assert node.run("--runs", 1).status == 0
    node.cuda("on compile crash if=SITE_A")
    node.env["SITE_A"] = "1"
    assert cured(node)["id"] == "first-build-fails"


@pytest.mark.skipif(SANITIZED, reason="a sanitizer needs its own address space and link order")
def test_one_of_several_preloads_and_a_soft_limit(node):
    source = """#include <stdlib.h>
        #include <string.h>
        #include <sys/resource.h>
        __attribute__((constructor)) static void start(int count, char** words) {
          struct rlimit files;
          getrlimit(RLIMIT_NOFILE, &files);
          if (!strstr(words[0], "/gpulife") && strcmp(words[0], "sh") && files.rlim_cur == 500)
            abort();
        }"""
    library = node.directory / "libharmful.so"
    subprocess.run(["cc", "-shared", "-fPIC", "-xc", "-", "-o", library], input=source, text=True)
    node.cuda()
    found = cured(node, before=["ulimit -S -n 500", f"export LD_PRELOAD='libm.so.6 {library}'"])
    assert f"{library} in LD_PRELOAD together with ulimit -n 500" in found["summary"]
    assert found["commands"] == ["export LD_PRELOAD=libm.so.6"]


def test_a_slow_variable_that_no_rule_knows(node):
    node.cuda(f"{RETAIN} sleep 0.15 if=SITE_A")
    node.env |= {"SITE_A": "hunter2", "SITE_B": "1"}
    found = cured(node, flags=("--budget", "1"))
    assert (found["id"], found["commands"]) == ("environment-slow", ["unset SITE_A"])
    assert "hunter2" not in str(found)


def test_a_node_that_fails_in_clean_surroundings_too(node):
    node.cuda(f"{RETAIN} error 999")
    node.env["SITE_A"] = "1"
    (found,) = node.record("doctor", status=1)["findings"]
    assert "CUDA fails in clean surroundings too" in found["evidence"][-1]
    assert "SITE_A" not in str(found)


def test_a_redacted_record_keeps_no_private_entry(node):
    node.cuda()
    old = node.cuda("on cuInit error 803", folder="zebrafish").directory
    node.env["LD_LIBRARY_PATH"] = f"{old}:/opt/quokka:{node.libraries}"
    saved = node.run("doctor", "--redact", "--format", "json", status=1).out
    assert "zebrafish" not in saved and "quokka" not in saved
    assert "in LD_LIBRARY_PATH makes CUDA fail" in node.run("show", "-", stdin=saved).words


def test_a_damaged_kernel_cache_is_named_and_left_alone(node):
    node.pocl()
    without_first_build = ("--backend", "opencl", "--runs", "1", "--budget", "0.01s")
    node.run(*without_first_build)
    kernels = list((node.directory / "home/.cache/pocl").rglob("*.so"))
    assert kernels
    stranger = DRIVERS / "simulated-nvml.so"
    for kernel in kernels:
        shutil.copy(stranger, kernel)
    # On a busy machine, the real compiler would use up the usual budget.
    record = node.record("doctor", "--backend", "opencl", "--budget", "4m", status=1)
    found = record["findings"][0]
    assert found["summary"].startswith(f"The compile cache in {node.directory}/home/.cache/pocl")
    assert in_shell(node, found["commands"], *without_first_build).returncode == 0
    assert all(kernel.read_bytes() == stranger.read_bytes() for kernel in kernels)


def test_a_home_that_cannot_be_written_is_proven(node):
    node.pocl()
    doctor = in_shell(node, ["export HOME=/dev/null/home"], "doctor", "--format", "json")
    found = json.loads(doctor.stdout)["findings"][0]
    assert (found["id"], found["confirmed"]) == ("caller-environment", True)
    assert found["summary"].startswith("HOME cannot be written")
    assert "PATH" not in found["fix"]
