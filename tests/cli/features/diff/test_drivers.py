"""`gpulife ab --driver`, on simulated drivers that are unpacked as packages leave them."""

import json
import shlex
import shutil
import subprocess
import sys

import jsonschema
import pytest
from sandbox import DRIVERS, Driver, need_plugin
from schema import SCHEMA, closed

pytestmark = pytest.mark.sanitize("none")

# The planted delays are far above this, and the noise of a busy machine is below it.
QUICK = ("--runs", 5, "--min-delta", "100ms")
SLOW_CONTEXT = "on cuDevicePrimaryCtxRetain spin 0.2"
CUDA_PROGRAM = (sys.executable, "-S", "-c", "import ctypes; ctypes.CDLL('libcuda.so.1').cuInit(0)")


def compat(node, version, scenario="", library="simulated-cuda.so"):
    """As in a package, which leaves the link libcuda.so.1 to ldconfig."""
    need_plugin("backend-cuda")
    node.env.pop("CUDA_VISIBLE_DEVICES", None)
    tree = node.directory / f"compat {version}"
    (tree / "usr/local/cuda").mkdir(parents=True)
    driver = Driver(tree / "usr/local/cuda/compat", scenario)
    shutil.copy(DRIVERS / library, driver.directory / f"libcuda.so.{version}")
    return tree


def package(node, version, scenario="", registered="libsim.so.1"):
    need_plugin("backend-opencl")
    tree = node.directory / f"sim {version}"
    (tree / "etc/OpenCL/vendors").mkdir(parents=True)
    (tree / "etc/OpenCL/vendors/sim.icd").write_text(f"{registered}\n")
    driver = Driver(tree / "lib", f"driver {version}\n{scenario}")
    shutil.copy(DRIVERS / "simulated-icd.so", driver.directory / "libsim.so.1.0")
    return tree


def flags(*drivers):
    return [word for driver in drivers for word in ("--driver", driver)]


def names(result):
    return [driver["name"] for driver in result["drivers"]]


def test_the_first_slower_version_is_named_with_what_grew_and_the_record_repeats_it(node):
    node.cuda(version="580.1")
    trees = compat(node, "590.1"), compat(node, "595.1", SLOW_CONTEXT)
    result = node.run("ab", *flags("installed", *trees), *QUICK, "-o", "ab.json", status=1)
    assert result.out.startswith("595.1 is the first version that is slower: context takes")
    assert "In context: " in result.words and "random" in result.words
    rows = [line.split()[0] for line in result.out.splitlines() if line[:1].isdigit()]
    assert rows[1:4] == ["580.1", "590.1", "595.1"]
    assert node.run("diff", "ab.json", status=1).out == result.out
    jsonschema.validate(json.loads((node.directory / "ab.json").read_text()), closed(SCHEMA))
    assert not list((node.directory / "tmp").iterdir())
    assert not list((node.directory / "home").iterdir())

    ticket = node.run("diff", "ab.json", "--format", "markdown", status=1).out
    command = shlex.split(next(line for line in ticket.splitlines() if "gpulife ab" in line))
    again = node.record(*command[1:], "--runs", 3, status=1)
    assert names(again) == ["580.1", "595.1"]
    table = node.run("diff", "ab.json", "--format", "csv", status=1).rows
    assert {row["new_driver"] for row in table if row["verdict"] == "slower"} == {"595.1"}
    assert "595.1" in node.run("diff", "ab.json", "--format", "html", status=1).out
    assert {each["driver"] for each in node.record("show", "ab.json:c")["series"]} == {"595.1"}
    hidden = node.run("diff", "ab.json", "--redact", "--format", "markdown", status=1).out
    assert node.directory.name not in hidden and "595.1 is the first" in hidden
    assert "--driver installed --driver" in hidden


def test_a_slower_first_build_is_found_though_the_other_side_has_built_the_program(node):
    node.cuda(version="580.1")
    tree = compat(node, "590.1", "on compile spin 0.2")
    result = node.run("ab", "--driver", tree, *QUICK, status=1)
    assert result.out.startswith("590.1 is slower than 580.1: a first build takes")
    assert "In a first build: " in result.words and "random" in result.words


def test_a_driver_that_cannot_run_is_a_row_and_no_regression(node):
    node.cuda(version="580.1")
    old, new = compat(node, "575.1", "on cuInit error 803"), compat(node, "590.1")
    result = node.run("ab", *flags(old, "installed", new), *QUICK, status=3)
    assert "575.1 cannot run here: failed in discovery" in result.words
    assert "(803). NVIDIA's kernel module and libcuda are of different" in result.words
    assert "This compares 590.1 with 580.1" in result.words and "Regression" not in result.words
    alone = node.record("ab", "--driver", old, *QUICK, "--strict", status=3)
    assert alone["answer"] == "inconclusive" and "803" in alone["drivers"][1]["cannot_run"]


def test_a_driver_that_starts_and_then_crashes_is_a_regression(node):
    node.cuda(version="580.1")
    result = node.run(
        "ab", "--driver", compat(node, "590.1", "on cuMemAlloc crash"), *QUICK, status=1
    )
    assert "works with 580.1 and fails with 590.1: crashed" in result.words


def test_a_build_that_crashes_without_the_drivers_own_compiler_is_no_regression(node):
    node.cuda(version="580.1")
    tree = compat(node, "590.1", "on cuModuleLoadDataEx crash")
    assert "lack libnvidia-ptxjit" in node.run("ab", "--driver", tree, *QUICK, status=3).words
    compiler = tree / "usr/local/cuda/compat/libnvidia-ptxjitcompiler.so.1"
    shutil.copy(DRIVERS / "simulated-nvrtc.so", compiler)
    assert "fails with 590.1" in node.run("ab", "--driver", tree, *QUICK, status=1).words


def test_of_several_drivers_each_that_fails_is_named_first(node):
    node.cuda(version="580.1")
    trees = [compat(node, version, "on cuMemAlloc crash") for version in ("590.1", "595.1")]
    words = node.run("ab", *flags("installed", *trees), *QUICK, status=1).words
    assert words.startswith("590.1 fails: crashed in buffer") and "Only 580.1 works." in words


# conda gives its libcuda the first of these. With the installed compiler, that libcuda crashes.
@pytest.mark.parametrize("search_path", ["$ORIGIN/../lib", "$ORIGIN"])
def test_a_driver_with_a_search_path_gets_its_own_compiler(node, search_path):
    installed = node.cuda(version="580.1")
    tree, seen = node.directory / "conda/cuda-compat", node.directory / "seen"
    tree.mkdir(parents=True)

    def build(library, source, *options):
        command = ["cc", "-shared", "-fPIC", "-xc", "-", "-o", library, *options]
        subprocess.run(command, input=source, text=True, check=True)

    for directory, version in ((installed.directory, "580.1"), (tree, "590.1")):
        source = f"""#include <stdio.h>
            __attribute__((constructor)) void say(void) {{
              FILE* file = fopen("{seen}", "w"); fputs("{version}", file); fclose(file); }}"""
        build(directory / "libnvidia-ptxjitcompiler.so.1", source)
    source = """#include <dlfcn.h>
        __attribute__((constructor)) void start(void) {
          dlopen("libnvidia-ptxjitcompiler.so.1", RTLD_NOW); }"""
    build(tree / "libcuda.so.590.1", source, f"-Wl,-rpath,{search_path}", "-ldl")
    node.run("ab", "--driver", tree.parent, *QUICK, status=3)
    assert seen.read_text() == "590.1"


def test_the_same_driver_twice_on_several_gpus(node):
    tree = compat(node, "590.1", "devices 2")
    result = node.record("ab", *flags(tree, tree), "--gpus", "1,2", *QUICK)
    assert names(result) == ["590.1 (A)", "590.1 (B)"]
    assert [each["gpus"] for each in result["drivers"][1]["comparison"]["series"]] == [1, 2]


def test_a_source_is_built_by_each_driver(node):
    (node.directory / "mine.cl").write_text("kernel void mine(global int* a) { *a = 1; }")
    drivers = flags(package(node, "1"), package(node, "2", "on compile sleep 0.2"))
    result = node.run("ab", *drivers, "--source", "mine.cl", *QUICK, status=1)
    assert result.out.startswith("2 is slower than 1: a first build takes")
    assert "source mine.cl" in result.words


def test_strict_fails_what_is_not_settled(node):
    node.cuda(version="580.1")
    arguments = ("ab", "--driver", compat(node, "590.1"), "--runs", 1, "-o", "ab.json")
    assert node.record(*arguments)["answer"] == "inconclusive"
    node.run("diff", "ab.json", "--strict", status=1)


@pytest.mark.parametrize("toolkit_loader", [False, True])
@pytest.mark.sanitize("first")
def test_each_icd_is_found_in_its_own_tree_and_measured_alone(node, toolkit_loader):
    installed = node.opencl("driver 1")
    other = node.opencl("platform Other\ndriver 9", "other")
    node.env["OCL_ICD_FILENAMES"] = str(other.directory / "libother.so")
    if toolkit_loader:
        node.use_toolkit_loader()
    bare = package(node, "2")
    shutil.copy(installed.directory / "libsim.so", installed.directory / "libsim.so.1.0")
    install_location = package(node, "3", registered=installed.directory / "libsim.so.1.0")
    absolute_link = package(node, "4")
    (absolute_link / "lib/libsim.so.1").symlink_to("/lib/libsim.so.1.0")
    given = (
        "installed",
        bare,
        install_location / "etc/OpenCL/vendors/sim.icd",
        absolute_link / "lib/libsim.so.1",
        package(node, "5") / "lib",
    )
    result = node.record("ab", *flags(*given), "--runs", 1)
    assert names(result) == ["1", "2", "3", "4", "5"]
    assert result["drivers"][2]["library"] == str(install_location / "lib/libsim.so.1.0")
    assert other.journal == []


@pytest.mark.sanitize("first")
def test_a_wrong_path_is_wrong_usage(node):
    node.cuda()
    node.opencl()

    def refusal(*drivers):
        return node.run("ab", *flags(*drivers), status=2).words

    assert "no such file or directory" in refusal("nowhere")
    assert "holds no driver" in refusal("home")
    assert "this file is not a driver" in refusal("lib/scenario")
    assert "Add --backend" in refusal("installed")
    cuda, opencl = compat(node, "590.1"), package(node, "2")
    assert "Compare those of one API" in refusal(cuda, opencl)
    folder = cuda / "usr/local/cuda/compat"
    shutil.copy(folder / "libcuda.so.590.1", folder / "libcuda.so.595.1")
    assert "holds 2 drivers" in refusal(cuda)
    (opencl / "lib/libsim.so.1.0").unlink()
    assert "no such library" in refusal(opencl)
    assert "Leave --b out" in node.run("ab", "--driver", cuda, "--b", "X=1", status=2).err


def test_a_library_that_the_dynamic_loader_passes_over_is_not_taken_for_the_installed_one(node):
    node.cuda(version="580.1")
    library = compat(node, "590.1") / "usr/local/cuda/compat/libcuda.so.590.1"
    content = bytearray(library.read_bytes())
    content[18] = 21  # Its machine is now PowerPC.
    library.write_bytes(content)
    assert (
        "libcuda.so.580.1 was loaded instead" in node.run("ab", "--driver", library, status=2).words
    )


def test_a_program_is_timed_with_each_driver_and_must_load_it(node):
    recent = "recent/libcuda.so.1"
    trees = [
        compat(node, "580.1", "", recent),
        compat(node, "575.1", "on cuInit error 803", recent),
        compat(node, "590.1", "on cuInit sleep 0.3", recent),
    ]
    result = node.run(
        "ab", *flags(*trees), *QUICK, "--format", "markdown", "--", *CUDA_PROGRAM, status=1
    )
    assert result.out.startswith("**590.1 is slower than 580.1:")
    assert "575.1 cannot run here" in result.words and "cuInit" in result.out
    assert f"--driver '{trees[2]}' --min-delta 100ms -- {sys.executable} -S -c" in result.out
    refused = node.run("ab", *flags(trees[0], trees[2]), "--", "true", status=2)
    assert "the program was not seen to load" in refused.words


def test_rows_share_their_rounds_and_a_small_proven_change_hides_no_large_doubt(node):
    slow = "on cuDevicePrimaryCtxRetain sleep 0.15"
    trees = compat(node, "580.1"), compat(node, "590.1"), compat(node, "595.1", slow)
    node.run("ab", *flags(*trees), *QUICK, "-o", "ab.json", status=1)
    record = json.loads((node.directory / "ab.json").read_text())
    first, second, third = record["series"][:3]
    # The machine became slow after the third had its answer.
    for series in (first, second):
        late = series["samples"][-1] | {"seconds": series["samples"][-1]["seconds"] | {"exit": 7}}
        series["samples"] += [late | {"round": n} for n in range(6, 20)]
    third["first_build"]["samples"] = third["first_build"]["samples"][:1]
    third["first_build"]["samples"][0]["seconds"]["build"] = 2
    (node.directory / "ab.json").write_text(json.dumps(record))
    result = node.run("diff", "ab.json", status=1)
    assert "7.00 s" not in result.out
    assert "not proven: with 595.1, a first build takes 2.00 s instead of" in result.words


def test_the_row_of_a_program_says_how_it_failed(node):
    trees = [compat(node, version, "", "recent/libcuda.so.1") for version in ("580.1", "590.1")]
    script = CUDA_PROGRAM[-1] + "; raise SystemExit('so.580' in open('/proc/self/maps').read())"
    result = node.run("ab", *flags(*trees), *QUICK, "--", *CUDA_PROGRAM[:-1], script, status=3)
    assert "fails with 580.1 and works with 590.1" in result.words
    assert "580.1 - 0 exit status 1" in result.words
