"""Each package and each way to install, away from the checkout and without root."""

import json
import os
import re
import shutil
import subprocess
import tempfile
import zipfile
from pathlib import Path

import pytest
import reuse_object
from sandbox import BUILD, DRIVERS, SOURCE, Node, median, need

pytestmark = pytest.mark.package

NOBODY = 65534
ORDINARY = {"user": NOBODY, "group": NOBODY, "extra_groups": []} if os.geteuid() == 0 else {}
GLIBC = ["libc.so.6", "libm.so.6", "libdl.so.2", "libpthread.so.0", "librt.so.1"]
BUNDLE = "lib/gpulife/libraries"
LOADER = "ld-linux-x86-64.so.2"
TOOLS = Path(os.environ.get("GPULIFE_CONDA_PREFIX", SOURCE / "build/deps/portable"))
VERSION = re.search(r"gpulife VERSION (\S+)", (SOURCE / "CMakeLists.txt").read_text())[1]
DEB_BUILD = Path(os.environ.get("GPULIFE_DEB_BUILD", SOURCE / "build"))


def output_of(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def hand_over(directory):
    if ORDINARY:
        output_of("chown", "-Rh", f"{NOBODY}:{NOBODY}", directory)


def elf_files(tree):
    files = (path for path in tree.rglob("*") if path.is_file() and not path.is_symlink())
    return sorted(path for path in files if path.read_bytes().startswith(b"\x7fELF"))


@pytest.fixture(scope="module")
def place():
    """Unlike pytest's own directories, one that another user can enter."""
    with tempfile.TemporaryDirectory() as directory:
        os.chmod(directory, 0o755)
        yield Path(directory)


@pytest.fixture(scope="module")
def deb(place):
    need(shutil.which("dpkg-shlibdeps"), "Debian's packaging tools")
    settings = DEB_BUILD / "CPackConfig.cmake"
    output_of("cpack", "--config", settings, "-B", place / "deb", umask=0o077)
    (package,) = (place / "deb").glob("*.deb")
    return package


@pytest.fixture(scope="module")
def from_deb(place, deb):
    output_of("dpkg-deb", "--extract", deb, place / "root")
    return place / "root/usr"


def package(kind, place):
    built = Path(output_of(SOURCE / "scripts/package", kind).removesuffix("\n"))
    assert built.parent == BUILD and f"gpulife-{VERSION}-" in built.name
    return Path(shutil.copy(built, place))


@pytest.fixture(scope="module")
def from_tarball(place):
    tarball = package("tarball", place)
    output_of("tar", "-xf", tarball, "-C", place)
    return (place / tarball.name.removesuffix(".tar.gz")).rename(place / "moved here")


@pytest.fixture(scope="module")
def from_cmake(place):
    output_of(TOOLS / "bin/cmake", "--install", BUILD, "--prefix", place / "local")
    return place / "local"


@pytest.fixture(scope="module")
def tools(place):
    """The conda environment, where another user can reach it."""
    link = ["--link"] if TOOLS.stat().st_dev == place.stat().st_dev else []
    output_of("cp", "--archive", *link, TOOLS.resolve(), place / "tools")
    return place / "tools"


class User:
    """An ordinary user with an empty home directory, who downloads nothing."""

    def __init__(self, place):
        self.home = Path(tempfile.mkdtemp(dir=place))
        self.env = {"HOME": str(self.home), "PATH": "/usr/bin:/bin", "PIP_NO_INDEX": "1"}
        hand_over(self.home)

    def run(self, *command):
        return output_of(*command, cwd=self.home, env=self.env, **ORDINARY)

    def new_venv(self, tools):
        """It uses the environment's pip and scikit-build-core."""
        options = ["--without-pip", "--system-site-packages"]
        self.run(tools / "bin/python", "-m", "venv", *options, "venv")
        return self.home / "venv"


@pytest.fixture(scope="module")
def wheel(place):
    return package("wheel", place)


@pytest.fixture(scope="module")
def from_pip(place, tools, wheel):
    user = User(place)
    venv = user.new_venv(tools)
    user.run(venv / "bin/python", "-m", "pip", "install", wheel)
    return venv


@pytest.fixture(scope="module")
def from_uv(place, tools, wheel):
    user = User(place)
    user.run(tools / "bin/uv", "tool", "install", "--offline", "--python=/usr/bin/python3", wheel)
    assert (user.home / ".local/bin/gpulife").is_symlink()
    return user.home / ".local"


@pytest.fixture(scope="module")
def micromamba(place):
    need(shutil.which("micromamba"), "micromamba")
    return shutil.copy(shutil.which("micromamba"), place)


@pytest.fixture(scope="module")
def from_conda(place, micromamba):
    user = User(place)
    user.run(micromamba, "create", "-y", "--offline", "-p", "./env", package("conda", place))
    prefix = user.home / "env"
    assert [path.name for path in (prefix / "lib").iterdir()] == ["gpulife"]
    # Other packages' libraries. Loading any of these would fail.
    for name in ["libOpenCL.so.1", "libgcc_s.so.1", *os.listdir(prefix / BUNDLE)]:
        (prefix / "lib" / name).write_text("not gpulife's")
    return prefix


@pytest.fixture(scope="module")
def from_git(place, tools, micromamba):
    """pip clones, configures, links and installs. Only the objects are the portable build's."""
    user = User(place)
    clone = user.home / "clone"
    files = output_of("git", "ls-files", "-z", "-co", "--exclude-standard", cwd=SOURCE)
    for name in files.split("\0"):
        if (SOURCE / name).is_file():
            (clone / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(SOURCE / name, clone / name)
    reuse_object.keep_objects(BUILD, user.home / "objects")
    hand_over(user.home)
    git = ["git", "-C", clone, "-c", "user.name=test", "-c", "user.email=test@localhost"]
    for arguments in (["init"], ["add", "."], ["commit", "-m", "The working tree"]):
        user.run(*git, *arguments)
    launcher = f"/usr/bin/python3;{clone}/tests/cli/helpers/reuse_object.py;{user.home}/objects"
    flags = re.search("CMAKE_CXX_FLAGS_RELEASE:STRING=(.*)", (BUILD / "CMakeCache.txt").read_text())
    venv = user.new_venv(tools)
    user.run(
        *(micromamba, "run", "-p", tools, venv / "bin/python", "-m", "pip", "install"),
        *("--no-build-isolation", f"git+file://{clone}"),
        f"-Ccmake.define.CMAKE_CXX_COMPILER_LAUNCHER={launcher}",
        f"-Ccmake.define.CMAKE_CXX_FLAGS_RELEASE={flags[1]}",
        f"-Ccmake.define.CUDAToolkit_ROOT={tools}",
    )
    return venv


@pytest.fixture(params=["cmake", "tarball", "deb", "pip", "uv", "conda", "git"])
def prefix(request):
    return request.getfixturevalue(f"from_{request.param}")


@pytest.fixture
def node(place):
    return Node(Path(tempfile.mkdtemp(dir=place)))


def run_as_user(node, program, *arguments):
    hand_over(node.directory)
    return output_of(program, *arguments, cwd=node.directory, env=node.env, **ORDINARY)


def test_it_is_the_native_program_and_prints_the_table_and_checks(node, prefix):
    node.cuda("devices 2")
    program = prefix / "bin/gpulife"
    assert program.read_bytes().startswith(b"\x7fELF")
    assert run_as_user(node, program, "--version") == f"gpulife {VERSION}\n"
    assert re.search(r"Setup.*Cleanup", run_as_user(node, program, "--runs=1"))
    assert run_as_user(node, program, "check").startswith("OK: CUDA, 2 GPUs")


def test_it_loads_the_nodes_icd_loader(node, prefix):
    node.opencl()
    record = json.loads(run_as_user(node, prefix / "bin/gpulife", "--runs=1", "--format=json"))
    assert [series["backend"] for series in record["series"]] == ["opencl"]
    loaders = [each["facts"]["loader"] for each in record["backends"] if each["name"] == "opencl"]
    assert loaders[0].startswith(("/usr/", "/lib"))


@pytest.mark.parametrize("prefix", ["tarball", "deb"], indirect=True)
def test_it_measures_both_apis_and_diagnoses(node, prefix):
    node.cuda("on cuInit sleep 0.05")
    node.pocl()
    program = node.directory / "gpulife"
    program.symlink_to(prefix / "bin/gpulife")
    arguments = ["--device-type=all", "--runs=1", "--format=json"]
    record = json.loads(run_as_user(node, program, *arguments))
    cuda, opencl = record["series"]
    assert median(cuda, "discovery") >= 0.05
    assert opencl["platform"] == "Portable Computing Language" and median(opencl, "build") > 0
    diagnosis = run_as_user(node, program, "doctor", "--backend=cuda", "--steps")
    assert "Where the time goes: CUDA" in diagnosis


def test_it_traces_a_program(node, prefix):
    shutil.copy(DRIVERS / "recent/libcuda.so.1", node.libraries)
    node.env.pop("CUDA_VISIBLE_DEVICES", None)
    launcher = shutil.copy(BUILD / "tests/programs/launcher-lazy", node.directory)
    arguments = ["trace", "-o", "trace.json", "--", launcher, 1, "fake"]
    run_as_user(node, prefix / "bin/gpulife", *arguments)
    assert json.loads((node.directory / "trace.json").read_text())["series"][0]["backend"] == "cuda"


def test_it_brings_its_man_page_completion_and_manual(prefix):
    prefix = (prefix / "bin/gpulife").resolve().parents[1]
    env = {"PATH": f"{prefix}/bin:/usr/bin:/bin"}
    assert output_of("man", "-w", "gpulife", env=env, **ORDINARY).startswith(str(prefix))
    assert (prefix / "share/bash-completion/completions/gpulife").exists()
    assert (prefix / "share/doc/gpulife/docs/install.md").exists()
    assert (prefix / "share/gpulife/ufo-one-gpu.tsv").exists()


@pytest.mark.parametrize("prefix", ["pip", "conda"], indirect=True)
def test_it_has_the_tarballs_programs_and_licences(prefix, from_tarball):
    def programs(tree):
        files = elf_files(tree / "lib/gpulife") + [tree / "bin/gpulife"]
        return {file.relative_to(tree): file.read_bytes() for file in files}

    assert programs(prefix) == programs(from_tarball)
    licences = prefix / "share/doc/gpulife/licenses"
    for library in os.listdir(prefix / BUNDLE):
        name = library.split(".")[0]
        assert any(licences.glob(f"*{name.removeprefix('lib')}/*")), name
    assert "GNU GENERAL PUBLIC LICENSE" in (licences / "libstdc++/COPYING3").read_text()


def test_the_wheel_is_for_any_python_and_has_nothing_grafted(wheel, from_tarball):
    assert wheel.name == f"gpulife-{VERSION}-py3-none-manylinux_2_28_x86_64.whl"
    with zipfile.ZipFile(wheel) as archive:
        files = {name for name in archive.namelist() if not re.search(r"/$|\.dist-info/", name)}
    tree = [path.relative_to(from_tarball) for path in from_tarball.rglob("*") if path.is_file()]
    assert files == {f"gpulife-{VERSION}.data/data/{path}" for path in tree}


def test_pip_installs_for_one_user_and_removes_everything(place, tools, wheel, node):
    user = User(place)
    pip = [tools / "bin/python", "-m", "pip", "--no-cache-dir"]
    user.run(*pip, "install", "--user", wheel)
    node.cuda()
    assert run_as_user(node, user.home / ".local/bin/gpulife", "check").startswith("OK: CUDA")
    user.run(*pip, "uninstall", "--yes", "gpulife")
    assert [path for path in user.home.rglob("*") if path.is_file() or "gpulife" in path.name] == []


def test_the_deb_depends_on_what_it_links_and_can_be_installed(deb):
    depends = output_of("dpkg-deb", "--field", deb, "Depends")
    linked = ("libc6", "libstdc++6", "libfmt", "libsimdjson", "libutf8proc", "libopencl1")
    assert all(name in depends for name in linked)
    assert "cuda" not in depends and "nvidia" not in depends and "numa" not in depends
    assert output_of("dpkg-deb", "--field", deb, "Recommends") == "libnuma1\n"
    assert "Inst gpulife" in output_of("apt-get", "install", "--simulate", deb)
    for line in output_of("dpkg-deb", "--contents", deb).splitlines():
        assert re.match("(drwxr-xr-x|-rwxr-xr-x|-rw-r--r--) root/root ", line)


def test_the_tarball_needs_nothing_newer_than_rhel_8(from_tarball):
    newest = {"GLIBC": (2, 28), "GCC": (7, 0, 0), "OPENCL": (1, 2)}
    files = elf_files(from_tarball)
    bundled = {file.name for file in (from_tarball / BUNDLE).iterdir()}
    libraries = {name.split(".")[0] for name in bundled}
    assert libraries == {"libfmt", "libsimdjson", "libstdc++", "libutf8proc"}
    assert [file.name for file in files if file.name not in bundled] == [
        *("gpulife", "backend-cuda.so", "backend-opencl.so", "gpulife-profiler"),
        *("gpulife-worker", "monitor-nvml.so", "tracer.so"),
    ]
    for file in files:
        dynamic = output_of("readelf", "--dynamic", "--version-info", "--wide", file)
        allowed = {*GLIBC, LOADER, "libgcc_s.so.1"}
        allowed |= {"libOpenCL.so.1"} if file.name == "backend-opencl.so" else set()
        # What loads a driver gets none of the bundled libraries.
        may_use_bundle = file.name in {"gpulife", *bundled}
        allowed |= bundled if may_use_bundle else set()
        assert set(re.findall(r"Shared library: \[(.*)\]", dynamic)) <= allowed, file
        versions = re.findall(r"Name: ([A-Z]+)_(\S+) +Flags: \S+ +Version", dynamic)
        assert versions, file
        for library, version in versions:
            if file.name in bundled and library in ("GLIBCXX", "CXXABI"):
                continue  # The bundled libstdc++ has these.
            assert tuple(map(int, version.split("."))) <= newest[library], file
        for run_path in re.findall(r"Library r(?:un)?path: \[(.*)\]", dynamic):
            assert may_use_bundle, file
            assert all(entry.startswith("$ORIGIN/") for entry in run_path.split(":")), file
        assert bytes(TOOLS.resolve()) not in file.read_bytes(), file


def test_the_tarball_keeps_its_libstdcxx_from_the_drivers(from_tarball):
    for file in set(elf_files(from_tarball)) - set((from_tarball / BUNDLE).iterdir()):
        symbols = output_of("nm", "--dynamic", "--format=just-symbols", "--defined-only", file)
        assert not re.search("^(_Z|__cxa|__gxx|_Unwind)", symbols, re.MULTILINE), file


def rewrite(file, old, new):
    file.write_bytes(file.read_bytes().replace(old.encode(), new.encode().ljust(len(old), b"\0")))


@pytest.fixture
def on_glibc_2_28(node, from_tarball):
    """gpulife on a RHEL 8 node in small, whose loader must not find this machine's libraries."""
    tree = shutil.copytree(from_tarball, node.directory / "gpulife")
    for file in elf_files(tree):
        rewrite(file, f"/lib64/{LOADER}", f"lib/{LOADER}")
    shutil.copy(TOOLS / "lib/libgcc_s.so.1", node.libraries)
    for name in [*GLIBC, LOADER]:
        shutil.copy(TOOLS / "x86_64-conda-linux-gnu/sysroot/lib64" / name, node.libraries)
    rewrite(node.libraries / LOADER, "/etc/ld.so.cache", "/nowhere")
    node.env.pop("CUDA_VISIBLE_DEVICES", None)
    return tree / "bin/gpulife"


def test_the_tarball_runs_on_glibc_2_28_and_says_that_the_icd_loader_is_missing(
    node, on_glibc_2_28
):
    shutil.copy(DRIVERS / "simulated-cuda.so", node.libraries / "libcuda.so.1")
    (node.libraries / "scenario").write_text("devices 2\non cuInit sleep 0.05")
    record = json.loads(run_as_user(node, on_glibc_2_28, "--runs=1", "--format=json"))
    assert [series["gpus"] for series in record["series"]] == [1, 2]
    assert median(record["series"][1], "discovery") >= 0.05
    assert "libOpenCL.so.1 not found; install it" in run_as_user(node, on_glibc_2_28, "list")


def test_the_tarball_traces_every_kind_of_binding_on_glibc_2_28(node, on_glibc_2_28):
    shutil.copy(DRIVERS / "recent/libcuda.so.1", node.libraries)
    for binding in ("lazy", "now", "no-plt"):
        launcher = Path(shutil.copy(BUILD / f"tests/programs/launcher-{binding}", node.directory))
        rewrite(launcher, f"/lib64/{LOADER}", f"lib/{LOADER}")
        run_as_user(
            node, on_glibc_2_28, "trace", "-o", f"{binding}.json", "--", launcher, 7, "fake"
        )
        record = json.loads((node.directory / f"{binding}.json").read_text())
        (sample,) = record["series"][0]["samples"]
        assert sample["metrics"]["launches.0"]["value"] == 7, binding
        assert "calls_not_seen" not in sample["metrics"], binding
        assert "libcuda.so.1" in [part["name"] for part in sample["startup"]], binding
