import pytest
from sandbox import Node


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
