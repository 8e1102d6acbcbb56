"""Fixes for a node's set-up, which are run where they can be."""

import shutil
import subprocess

import pytest
from sandbox import DRIVERS, need_plugin
from staged_nodes import AMD, findings_of, mps_daemon, nvidia

pytestmark = pytest.mark.sanitize("none")


@pytest.mark.sanitize("first")
def test_a_number_beyond_the_gpus_is_named_even_where_the_cpu_works(node):
    need_plugin("monitor-nvml")
    node.cuda()
    node.opencl("type cpu\nobeys NOTHING")
    nvidia(node)
    node.env["CUDA_VISIBLE_DEVICES"] = "1"
    first = findings_of(node)[0]
    assert first["summary"] == "CUDA_VISIBLE_DEVICES hides every NVIDIA GPU from programs."
    assert first["commands"] == ["export CUDA_VISIBLE_DEVICES=0"]


@pytest.mark.sanitize("first")
def test_the_fix_for_a_missing_icd_file_makes_opencl_work(node):
    node.cuda("vendor NVIDIA Corporation")
    nvidia(node)
    shutil.copy(DRIVERS / "simulated-icd.so", node.libraries / "libnvidia-opencl.so.1")
    (finding,) = findings_of(node, "--backend", "opencl")
    assert (finding["id"], finding["severity"]) == ("icd-missing", "critical")
    subprocess.run(["sh", "-c", "\n".join(finding["commands"])], check=True, capture_output=True)
    assert node.run("check", "--backend", "opencl").out.startswith("OK")


def test_a_slow_mps_daemon_is_proven_and_is_a_fact_for_diff(node):
    node.cuda("on cuInit sleep 0.1 unless=CUDA_MPS_PIPE_DIRECTORY\ncompute-mode 0\nprocesses 1")
    nvidia(node)
    node.run("--runs", 1, "-o", "before.json")
    mps_daemon(node, 2001)
    first = findings_of(node)[0]
    assert (first["id"], first["confirmed"]) == ("mps-slow", True)
    node.run("--runs", 1, "-o", "after.json")
    words = node.run("diff", "before.json", "after.json", status="any").words
    assert "MPS daemon" in words and "user 2001" in words


def test_the_fix_for_intels_cache_creates_its_directory_first(node):
    node.opencl("vendor Intel(R) Corporation\nvendor-id 0x8086\nplatform Intel(R) Graphics")
    node.env["NEO_CACHE_DIR"] = str(node.directory / "gone")
    (finding,) = (each for each in findings_of(node) if each["id"] == "cache-unusable")
    script = "\n".join([*finding["commands"], 'ls -ld "$NEO_CACHE_DIR"'])
    script = script.replace("/var/tmp", str(node.directory))
    assert subprocess.check_output(["sh", "-c", script], text=True).startswith("drwx------")


def test_amds_cache_switch_is_named(node):
    node.opencl(AMD)
    node.env["AMD_COMGR_CACHE"] = "0"
    (finding,) = (each for each in findings_of(node) if each["id"] == "cache-disabled")
    assert finding["commands"] == ["unset AMD_COMGR_CACHE"]
