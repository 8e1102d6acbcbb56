import pytest
from records import verdicts

SLOW_B = "on cuDevicePrimaryCtxRetain sleep 0.1 if=SLOW=yes,really"


def test_a_slower_environment_is_found_early_and_the_record_repeats_the_report(node):
    node.cuda(SLOW_B)
    result = node.run("ab", "--b", "SLOW=yes,really", "--b=OTHER=1", "-o", "ab.json", status=1)
    assert result.out.startswith("B is slower:") and "$OTHER (unset) 1" in result.words
    assert node.run("diff", "ab.json", status=1).out == result.out
    a, b = node.record("show", "ab.json")["series"]
    assert len(a["samples"]) == len(b["samples"]) < 30 and b["stopped"] == "clear"
    assert verdicts(node.record("diff", "ab.json:b", "ab.json:a"))["context"] == "faster"


@pytest.mark.sanitize("none")
def test_a_faster_b_is_good_news(node):
    node.cuda(SLOW_B)
    result = node.record("ab", "--a", "SLOW=yes,really", "--b", "", "--min-delta", "50ms")
    assert (result["answer"], result["threshold"]) == ("improvement", 0.03)


@pytest.mark.sanitize("none")
def test_equal_sides_are_the_same(node):
    node.cuda()
    assert node.record("ab", "--min-delta", "50ms")["answer"] == "same"


@pytest.mark.sanitize("none")
def test_two_icds_with_different_names_are_compared(node):
    node.opencl("platform One\ndriver 1", "one")
    node.opencl("platform Two\ndriver 2\non clCreateContext sleep 0.1", "two")
    sides = ("--a", "OCL_ICD_VENDORS=vendors/one.icd", "--b", "OCL_ICD_VENDORS=vendors/two.icd")
    result = node.record("ab", *sides, status=1)
    assert {"what": "driver", "old": "1", "new": "2"} in result["differences"]


@pytest.mark.sanitize("none")
def test_a_side_that_fails_or_finds_no_device_is_the_answer(node):
    node.cuda("on cuMemAlloc crash if=BAD")
    node.opencl("obeys NOTHING")
    quick = ("--runs", 2, "--min-delta", "1s")
    assert "fails with B: crashed" in node.run("ab", "--b", "BAD=1", *quick, status=1).words
    assert "fails with A" in node.run("ab", "--a", "BAD=1", *quick, status=3).words
    hidden = node.run("ab", "--b", "CUDA_VISIBLE_DEVICES=", *quick, status=1)
    assert "fails with B: cuInit gives CUDA_ERROR_NO_DEVICE" in hidden.words


def test_wrong_usage(node):
    node.cuda()
    assert "--a takes VAR=VALUE" in node.run("ab", "--a", "NAME", status=2).err
    refused = node.run("ab", "--b", "CUDA_CACHE_DISABLE=1", "--cache", "cold", status=2)
    assert "Leave --cache out" in refused.err


@pytest.mark.sanitize("none")
def test_a_visibility_variable_is_compared_as_given_and_within_the_jobs_gpus(node):
    node.cuda("devices 4\non cuInit sleep 0.04 per=visible")
    node.env["CUDA_VISIBLE_DEVICES"] = "0,1,2"
    result = node.record("ab", "--gpus", 1, "--b", "CUDA_VISIBLE_DEVICES=0", "--min-delta", "40ms")
    assert verdicts(result)["discovery"] == "faster"
    assert "outside this job's" in node.run("ab", "--b", "CUDA_VISIBLE_DEVICES=3", status=2).err


def test_a_secret_given_to_a_side_is_not_recorded(node):
    node.cuda()
    result = node.run("ab", "--b", "API_TOKEN=s3cret", "--runs", 1, "-o", "ab.json")
    assert "s3cret" not in result.out + (node.directory / "ab.json").read_text()


@pytest.mark.sanitize("none")
def test_one_passing_error_is_reported_and_decides_nothing(node):
    node.cuda("on cuLaunchKernel error 999 if=FLAKY time=3")
    result = node.record("ab", "--b", "FLAKY=1", "--runs", 8, "--min-delta", "1s", "--strict")
    assert result["answer"] == "same" and "0 samples failed in A and 1 in B" in result["summary"]
