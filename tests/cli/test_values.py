"""`tilewave fft` gives NumPy's values, for any shape and number of ranks."""

import gzip
import os
import struct
from pathlib import Path

import numpy as np
import pytest

from harness import FLAGS, TILEWAVE, assert_transformed, random_array, succeed

CH2 = Path(os.environ.get("TILEWAVE_CH2", "/usr/share/mricron/templates/ch2.nii.gz"))


def input_for(function, shape, precision):
    return random_array(shape, precision if function == "rfftn" else precision.upper())


# A GPU process takes a second to start, so these few cases are the ones that run on both devices.
@pytest.mark.parametrize(
    ("function", "shape", "precision", "ranks"),
    [
        ("fftn", (24, 20, 18), "f", 1),
        ("ifftn", (2, 7, 13), "d", 3),
        ("rfftn", (30, 131), "d", 2),
        ("irfftn", (8, 6, 9), "f", 2),
        ("irfftn-odd", (50,), "d", 1),
    ],
    ids=str,
)
def test_each_function(check, device, function, shape, precision, ranks):
    check(input_for(function, shape, precision), function, ranks, device)


@pytest.mark.parametrize("function", FLAGS)
@pytest.mark.parametrize("precision", "fd")
@pytest.mark.parametrize(
    ("shape", "ranks"),
    [
        ((2,), 1),
        ((4099,), 1),
        ((524,), 3),
        ((10002,), 3),
        ((97, 101), 2),
        ((5, 7, 4), 3),
        ((17, 19, 23), 4),
        ((3, 3, 3), 8),
        ((2, 2, 16384), 2),
        ((1, 12, 10), 2),
        ((1, 5, 1, 6, 1, 7), 2),
    ],
    ids=str,
)
def test_shapes(check, function, precision, shape, ranks):
    check(input_for(function, shape, precision), function, ranks)


@pytest.mark.parametrize("function", FLAGS)
@pytest.mark.parametrize("layout", ["slab", "pencil", "brick"])
@pytest.mark.parametrize(("shape", "ranks"), [((9, 10, 11), 8), ((3, 14), 4)], ids=str)
def test_layouts(check, function, layout, shape, ranks):
    check(input_for(function, shape, "d"), function, ranks, layout=layout)


@pytest.mark.parametrize("function", ["fftn", "ifftn", "rfftn", "irfftn-odd"])
@pytest.mark.parametrize("shape", [(1,), (1, 1, 1, 1), (98, 1), (8, 8, 1)], ids=str)
@pytest.mark.parametrize("ranks", [1, 4])
def test_last_axis_of_one(check, function, shape, ranks):
    check(input_for(function, shape, "d"), function, ranks)


def test_real_input_with_a_fourth_axis_of_one(check):
    check(random_array((4, 5, 6, 1), "f"), "rfftn", 2)


@pytest.mark.parametrize("function", ["fftn", "ifftn", "irfftn", "irfftn-odd"])
def test_real_input_where_complex_is_usual(check, function):
    check(random_array((6, 5, 4), "f"), function, 2)


@pytest.mark.parametrize("seed", range(20))
def test_random_problems(check, seed):
    rng = np.random.default_rng(seed)
    function = str(rng.choice(list(FLAGS)))
    array = input_for(function, rng.integers(2, 70, rng.integers(1, 4)), rng.choice(["f", "d"]))
    check(np.asarray(array, order=rng.choice(["C", "F"])), function, rng.integers(1, 6))


@pytest.mark.parametrize("flags", [[], ["--ranks", 3]], ids=str)
def test_joins_the_processes_of_run(source, target, flags):
    array = random_array((9, 10, 11), "D")
    np.save(source, array)
    result = succeed(
        TILEWAVE, "run", "-n", 3, TILEWAVE, "fft", source, target, "--device=cpu", *flags
    )
    assert len(result.stderr.splitlines()) == 1
    assert "3 ranks" in result.stderr
    assert_transformed(np.load(target), array)


def test_staged_route(check, device):
    check(random_array((24, 20, 18), "F"), "fftn", 2, device, env={"TILEWAVE_ROUTE": "staged"})


@pytest.fixture(scope="module")
def mri_volume():
    """The ch2 volume. NIfTI-1 keeps its shape, type and data offset at fixed places."""
    if not CH2.exists():
        pytest.skip("no MRI volume: install mricron-data, or set TILEWAVE_CH2 to ch2.nii.gz")
    data = gzip.decompress(CH2.read_bytes())
    assert struct.unpack_from("<4h", data, 40) == (3, 181, 217, 181)
    assert struct.unpack_from("<h", data, 70) == (2,), "unsigned bytes"
    offset = int(struct.unpack_from("<f", data, 108)[0])
    return np.ndarray((181, 217, 181), np.uint8, data, offset, order="F")


@pytest.mark.parametrize(("ranks", "dtype"), [(1, "u1"), (3, "f4")])
def test_mri_volume(check, device, mri_volume, ranks, dtype):
    check(mri_volume.astype(dtype), "rfftn", ranks, device)
