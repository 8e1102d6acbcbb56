"""The doctor's saved file on other nodes and disks, with a real Slurm."""

import importlib.util
import os
import shutil
import subprocess
import sys

import pytest
from cluster import launch, slurm
from remedies import source
from sandbox import need
from tracing import MORE_KERNELS, PYOPENCL

pytestmark = pytest.mark.sanitize("none")

# A stand-in with the one file by which JAX is known. It keeps its cache as JAX's manual says: all
# processes read it, and only the first one writes.
JAX_COMPILER = """
import os, time
def compile_once():
    directory = os.getenv("JAX_COMPILATION_CACHE_DIR")
    if directory and os.path.exists(directory + "/entry"):
        return "cached"
    ends = time.monotonic() + 0.4
    while time.monotonic() < ends:
        pass
    if directory and os.getenv("SLURM_PROCID", "0") == "0":
        os.makedirs(directory, exist_ok=True)
        open(directory + "/entry", "w").close()
    return "compiled"
"""
JAX_JOB = (
    "from jax._src.compiler import *; state = compile_once(); os.getenv('TELL') and print(state)"
)
SHOW_CACHE = "echo ${POCL_CACHE_DIR-none}"


def with_own_var_tmp(mount):
    """Words that start a command on a node with a /var/tmp of its own."""
    return ["unshare", "-rm", "sh", "-c", f'mount {mount} /var/tmp && exec "$@"', "sh"]


NOEXEC = with_own_var_tmp("-t tmpfs -o noexec none")
FRESH = with_own_var_tmp("-t tmpfs none")


@pytest.fixture
def namespaces():
    if subprocess.run([*FRESH, "true"], capture_output=True).returncode != 0:
        pytest.skip("needs mount namespaces")


def tune_pocl(node):
    need(importlib.util.find_spec("pyopencl"), "PyOpenCL")
    node.pocl()
    node.env["POCL_KERNEL_CACHE"] = "0"
    # A file blocks the usual place, so that the cache needs a directory of its own.
    (node.directory / "home/.cache/pocl").mkdir(parents=True, exist_ok=True)
    (node.directory / "home/.cache/pocl/kcache").touch()
    (node.directory / "job.py").write_text(PYOPENCL + MORE_KERNELS)
    node.run("doctor", "--save-env", "fast.sh", "--", sys.executable, "job.py")
    assert "POCL_CACHE_DIR" in (node.directory / "fast.sh").read_text()


def batch_job(node, line):
    """The lines that a script of two nodes prints, after it has read the file on the first."""
    return launch(node, "salloc", "-Q", "-N2", "sh", "-ec", ". ./fast.sh; " + line)


def test_the_file_is_right_on_every_node_of_a_job(node, namespaces):
    (node.directory / "jax/_src").mkdir(parents=True)
    (node.directory / "jax/_src/compiler.py").write_text(JAX_COMPILER)
    (node.directory / "jax.sh").write_text(f'exec {sys.executable} -Sc "{JAX_JOB}"')
    (node.directory / "noexec.sh").write_text(
        'exec unshare -rm sh -c \'mount -t tmpfs -o noexec none /var/tmp && exec "$@"\' sh "$@"'
    )
    tune_pocl(node)
    node.run("doctor", "--save-env", "fast.sh", "--", "sh", "jax.sh")
    on_other_nodes = "srun -N2 sh noexec.sh"
    total = str(sum(range(7, 1007)))

    with slurm(node, "true"):
        # No node has seen the file, and none of them can run anything from /var/tmp.
        lose_caches = 'rm -r "$HOME"/.cache/gpulife-*'
        done = batch_job(node, f"{lose_caches}; {on_other_nodes} {sys.executable} job.py")
        assert done.out.split() == [total, total]

        node.env |= {"TELL": "1", "GPULIFE_CACHE_PARENT": "/var/tmp"}
        batch_job(node, f"{on_other_nodes} sh jax.sh")
        done = batch_job(node, f"{on_other_nodes} sh jax.sh; {SHOW_CACHE}")
        assert done.out.split() == ["cached", "cached", "none"]
        assert "Read this file in each task" in done.err
        assert source(node, SHOW_CACHE).stdout == "none\n"  # On the login node.

        in_each_task = ["sh", "-c", ". ./fast.sh; " + SHOW_CACHE]
        done = launch(node, "srun", "-N2", *FRESH, *in_each_task)
        assert done.out.split() == ["/var/tmp/gpulife-pocl-cache-dir-0"] * 2

    del node.env["SLURM_CONF"]
    check_unfit_directories(node, total)


def check_unfit_directories(node, total):
    done = source(node, f"{SHOW_CACHE}; {sys.executable} job.py", NOEXEC)
    assert done.stdout.split() == ["none", total] and "noexec" in done.stderr

    private = node.directory / "scratch/4242/.4242/_var_tmp"
    private.mkdir(parents=True)
    job = ["env", "SLURM_JOB_ID=4242", *with_own_var_tmp(f"--bind {private}")]
    done = source(node, SHOW_CACHE, job)
    assert done.stdout == "none\n" and "ends with this job" in done.stderr

    del node.env["GPULIFE_CACHE_PARENT"]
    cache = source(node, SHOW_CACHE).stdout.strip()
    assert os.stat(cache).st_mode & 0o777 == 0o700
    shutil.rmtree(cache)
    os.symlink(node.directory / "tmp", cache)
    done = source(node, SHOW_CACHE)
    assert done.stdout == "none\n" and "not a directory of yours" in done.stderr
