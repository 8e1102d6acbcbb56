import getpass
import json
import re
import socket
import subprocess

import jsonschema
import pytest
from sandbox import uuid
from schema import SCHEMA, closed

pytestmark = pytest.mark.sanitize("none")

# Only for tests of a lack of time: on a busy machine, little else fits in it.
BRIEF = ("doctor", "--budget", "1s")


def trials_in(record):
    return {series["trial"] for series in record["series"]}


@pytest.mark.parametrize(
    "action, explanation",
    [
        ("spin 0.2", "random.. in libc.so.6, called from libcuda.so.999.1"),
        ("sleep 0.3", "% sleeping"),
        (
            "thread 0.2",
            "% waiting on a lock or for another thread.*other threads: random.. in libc",
        ),
    ],
)
def test_a_slow_step_is_explained(node, action, explanation):
    node.cuda(f"on cuMemAlloc {action}")
    result = node.run("doctor", "--steps")
    assert re.search(explanation, result.words.split("Where the time goes")[1])
    assert "user " in result.out and "waiting " in result.out


@pytest.mark.sanitize("first")
def test_requests_are_timed_by_device_file_and_only_in_samples_of_their_own(node):
    node.cuda("on cuMemAlloc ioctl 0.1 file=nvidia-uvm request=0x25")
    record = node.record("doctor")
    jsonschema.validate(record, closed(SCHEMA))
    entries = [
        e for s in record["series"] for each in s["samples"] for e in each.get("profile", [])
    ]
    assert not any("gpulife" in entry.get("caller", "") for entry in entries)
    profiled = [s for s in record["series"] if any("profile" in each for each in s["samples"])]
    assert [series["trial"] for series in profiled] == ["attribution"]
    (entry,) = (e for e in profiled[0]["samples"][0]["profile"] if e.get("request") == 0x25)
    assert entry["where"].endswith("/nvidia-uvm") and entry["calls"] > 100


def test_a_healthy_node_gets_no_finding_and_no_pointless_trial(node):
    node.cuda()
    node.opencl()
    assert node.run("doctor", "-o", "r.json").out.startswith("No problem found.")
    assert "icd-alone" not in trials_in(node.record("show", "r.json"))
    assert "processes" not in trials_in(node.record("show", "r.json"))


def test_a_short_budget_runs_the_most_telling_trial_and_lists_the_rest(node):
    node.cuda("persistence 0\non cuInit sleep 0.3 held=no")
    result = node.run(*BRIEF)
    assert "Skipped for lack of time: CUDA with 4 processes at once" in result.words
    assert "persistence-off, confirmed" in result.out and "(3 pairs)" in result.words


def test_it_stays_on_the_jobs_gpus_and_leaves_only_the_drivers_cache(node):
    driver = node.cuda("devices 4\non cuInit sleep 0.03 per=visible\non compile sleep 0.02")
    node.env |= {"CUDA_VISIBLE_DEVICES": "3,1", "CUDA_MODULE_LOADING": "LAZY"}
    record = node.record("doctor", "--budget", 12)
    assert "one-visible" in trials_in(record) and record["clean_starts"][0]["starts"] > 0
    assert {gpu for entry in driver.journal for gpu in entry["visible"]} == {1, 3}
    assert not list((node.directory / "tmp").iterdir())
    assert [path.name for path in (node.directory / "home").iterdir()] == [".nv"]


def test_show_prints_the_diagnosis_again_and_keeps_trials_out_of_tables(node):
    node.cuda("on compile sleep 0.1")
    node.env["CUDA_CACHE_DISABLE"] = "1"
    printed = node.run("doctor", "-o", "r.json").out
    node.cuda("devices 0")
    assert node.run("show", "r.json").out == printed
    assert len(node.run("show", "r.json", "--format", "csv").rows) == 1
    assert node.run("show", "r.json", "r.json").out.count("[warning] cache-disabled") == 2


@pytest.mark.sanitize("first")
def test_findings_as_csv(node):
    node.cuda("on cuInit error 802")
    node.system_file("/sys/bus/pci/devices/0000:05:00.0/vendor", "0x10de")
    node.system_file("/sys/bus/pci/devices/0000:05:00.0/class", "0x068000")
    (row,) = node.run("doctor", "--format", "csv", status=1).rows
    assert (row["id"], row["severity"], row["needs_root"]) == ("fabric-manager", "critical", "true")


def test_redaction_leaves_no_name_home_or_uuid_in_the_report_or_the_file(node):
    home = node.directory / "home" / "gwendolyn"
    home.mkdir()
    node.cuda(f'devices 2\non result wrong device=1\non cuInit print "gwendolyn at {home}"')
    node.env |= {"HOME": str(home), "USER": "gwendolyn", "SLURMD_NODENAME": "secret7.lab.example"}
    node.env |= {"CUDA_VISIBLE_DEVICES": f"{uuid(0)},{uuid(1)}", "CUDA_X": "/scratch/gwendolyn/a"}
    result = node.run("doctor", "--redact", "--label", "secret7 test", "-o", "out/", status=1)
    (file,) = (node.directory / "out").iterdir()
    node.run("doctor", "-o", "plain.json", status=1)
    node.env = {}
    elsewhere = node.run("show", "plain.json", "--redact", "--format", "json").out
    for text in (result.out + result.err + file.name + file.read_text(), elsewhere):
        for private in ("gwendolyn", "secret7", "5e5e", f"/{getpass.getuser()}/", str(home)):
            assert private not in text
        assert f'"{socket.gethostname()}"' not in text
    environment = json.loads(file.read_text())["node"]["environment"]
    assert environment["CUDA_VISIBLE_DEVICES"] == "GPU-uuid0,GPU-uuid1"


def test_on_pocl_a_disabled_cache_is_confirmed(node):
    node.pocl()
    node.env["POCL_KERNEL_CACHE"] = "0"
    top = node.record("doctor", "--budget", "1s")["findings"][0]
    assert (top["id"], top["confirmed"]) == ("cache-disabled", True)


def test_a_wrong_result_in_a_trial_is_critical(node):
    node.cuda("on cuMemAlloc sleep 0.01\non result wrong unless=CUDA_X")
    node.env["CUDA_X"] = "1"
    finding = node.record("doctor", status=1)["findings"][0]
    assert finding["id"] == "wrong-result" and "(with clean surroundings)" in finding["evidence"][0]


def test_the_printed_way_around_a_sick_gpu_works_when_pasted(node):
    node.cuda("devices 4\non result wrong device=3")
    (export,) = re.findall("^    export .*", node.run("doctor", status=1).out, re.MULTILINE)
    script = f'{export}\n"$0" check --backend cuda'
    done = subprocess.run(["sh", "-c", script, node.program], env=node.env, capture_output=True)
    assert done.stdout.startswith(b"OK: CUDA, 3 GPUs")


def test_the_headline_admits_what_was_not_checked(node):
    node.cuda()
    (node.libraries / "libnvidia-ml.so.1").write_text("")
    result = node.run("doctor")
    assert "not everything was checked" in result.out and "Not checked: persistence" in result.out
