import signal
from collections import Counter

import pytest
from sandbox import SANITIZED, Node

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


# Slow under the sanitizers, which see the same code of ours in other tests.
NOT_SANITIZED = (
    "test_manual.py",
    "test_alerts.py",
    "test_the_function_that_a_new_driver_spins_in_is_named",
    "test_real_records_fit_the_schema_and_open_whole[vm-",
    "test_real_records_fit_the_schema_and_open_whole[epyc-vm-",
    "test_real_records_fit_the_schema_and_open_whole[run-",
    "test_slurm.py",
    "test_on_pocl_a_disabled_cache_is_confirmed",
    "test_a_cold_build_is_slower_than_a_cached_one_every_time",
    "test_one_to_four_devices_compute_the_right_result",
    "test_equal_sides_are_the_same",
    "test_findings.py",
    "test_trace_opencl.py",
    "test_of_a_group_of_variables",
    "test_managed_memory",
    "test_the_deep_doctor",
    "test_pocl_gives_every_operation",
    "test_the_printed_way_around_a_sick_gpu",
    "test_the_users_program_gets_its_options",
    "test_the_tracers_call_slots",
    "test_released_numbers.py",
    "test_a_slow_driver_that_the_program_does_not_use_is_left_out",
    "test_bytecode_is_kept_beside_sources_that_can_be_written",
    "test_saved_settings.py",
    "test_on_pocl_a_planted_cause_is_cured_by_the_saved_file",
    "test_a_fleets_history_is_one_screen",
)


# The cases of one test mostly take the same way through our code, except in these files.
SANITIZED_CASES = 2
ALL_CASES_SANITIZED = ("test_streams.py", "test_tables.py", "test_released.py")


def pytest_collection_modifyitems(config, items):
    cases = Counter()

    def is_left_out(item):
        cases[item.function] += item.path.name not in ALL_CASES_SANITIZED
        is_slow = any(name in item.nodeid for name in NOT_SANITIZED)
        return is_slow or cases[item.function] > SANITIZED_CASES

    if SANITIZED:
        left_out = list(filter(is_left_out, items))
        config.hook.pytest_deselected(items=left_out)
        items[:] = [item for item in items if item not in left_out]
