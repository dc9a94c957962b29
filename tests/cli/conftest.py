"""Fixtures for the tests of the command. `-k cuda` selects those that need a GPU."""

import numpy as np
import pytest

pytest.register_assert_rewrite("harness")

from harness import FLAGS, TILEWAVE, assert_transformed, succeed, why_no_gpu  # noqa: E402


@pytest.fixture(params=["cpu", "cuda"])
def device(request):
    if request.param == "cuda" and why_no_gpu():
        pytest.skip(why_no_gpu())
    return request.param


@pytest.fixture
def source(tmp_path):
    return tmp_path / "in.npy"


@pytest.fixture
def target(tmp_path):
    return tmp_path / "out.npy"


@pytest.fixture
def check_file(source, target):
    """Transforms the source file, and compares the result with NumPy's."""

    def check(function="fftn", ranks=1, device="cpu", layout="auto", **options):
        flags = [*FLAGS[function], "--ranks", ranks, "--device", device, "--layout", layout]
        result = succeed(TILEWAVE, "fft", source, target, *flags, **options)
        assert f" ms on {device} " in result.stderr
        assert f", {ranks} rank" in result.stderr
        assert_transformed(np.load(target), np.load(source), function)

    return check


@pytest.fixture
def check(source, check_file):
    """The same for an array."""

    def save_and_check(array, *arguments, **options):
        np.save(source, array)
        check_file(*arguments, **options)

    return save_and_check
