import signal

import pytest
from sandbox import Node

# A shell's background job ignores these, and so would every program that the tests start.
signal.signal(signal.SIGINT, signal.default_int_handler)
signal.signal(signal.SIGQUIT, signal.SIG_DFL)


@pytest.fixture
def node(tmp_path):
    return Node(tmp_path)


@pytest.fixture(params=["cuda", "opencl"])
def backend(request):
    return request.param


@pytest.fixture(params=["ocl-icd", "toolkit"])
def any_loader(request, node):
    if request.param == "toolkit":
        node.use_toolkit_loader()


@pytest.fixture
def shared_pocl_cache(node, tmp_path_factory, worker_id):
    """A kernel then costs its second of compiling once, and not in each test."""
    base = tmp_path_factory.getbasetemp()
    cache = (base if worker_id == "master" else base.parent) / "pocl-cache"
    cache.mkdir(exist_ok=True)
    (node.directory / "home/.cache").mkdir()
    (node.directory / "home/.cache/pocl").symlink_to(cache)


def pytest_addoption(parser):
    parser.addoption(
        "--share",
        choices=["sanitizer", "rest"],
        help="run only the sanitizer build's share of the tests, or only the others",
    )


def sanitizers_share(items):
    """The first case of each test, since the others mostly take the same way through our code.

    A process costs several times as much under the sanitizers, so a test or file that starts many
    has the mark sanitize("none"). One whose cases are different inputs has sanitize("all")."""
    seen = set()
    for item in items:
        (cases,) = item.get_closest_marker("sanitize", pytest.mark.sanitize("first")).args
        if {"none": False, "first": item.function not in seen, "all": True}[cases]:
            yield item
        seen.add(item.function)


# Before -k and -m, so that they move no case to the other share.
@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    if share := config.getoption("share"):
        sanitized = set(sanitizers_share(items))
        left_out = sanitized if share == "rest" else set(items) - sanitized
        config.hook.pytest_deselected(items=list(left_out))
        items[:] = [item for item in items if item not in left_out]
