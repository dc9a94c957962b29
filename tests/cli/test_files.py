"""`tilewave fft` reads all that numpy.save writes, and treats the output's path with care."""

import io
import stat

import numpy as np
import pytest

from harness import TILEWAVE, assert_transformed, contents, faults, random_array, succeed


@pytest.mark.parametrize("code", "?bhiqBHIQefdgFDG")
@pytest.mark.parametrize("byte_order", "<>")
@pytest.mark.parametrize("order", "CF")
def test_every_type(check, code, byte_order, order):
    array = np.asarray(random_array((5, 6, 7), byte_order + code), order=order)
    check(array, "fftn", 2)
    if array.dtype.kind != "c":
        check(array, "rfftn")


@pytest.mark.parametrize("value", [-0.0, 6e-8, -6.1e-5, 65504, np.inf, -np.inf, np.nan])
def test_extreme_halves(source, target, value):
    np.save(source, np.array([value], np.float16))
    succeed(TILEWAVE, "fft", source, target, "--device=cpu")
    np.testing.assert_array_equal(np.load(target).real, np.load(source))


@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)], ids=str)
def test_header_versions(source, check_file, version):
    with source.open("wb") as file:
        np.lib.format.write_array(file, random_array((4, 6), "d"), version)
    check_file()


@pytest.mark.filterwarnings("ignore:Reading `.npy`")
@pytest.mark.parametrize(
    "header",
    [
        b'{"shape":(2,3),"descr":"<f8","fortran_order":True}',
        b"{'descr': '<f8', 'fortran_order': False, 'shape': (2L, 3L,), }\n",
    ],
    ids=["terse", "python2"],
)
def test_headers_of_other_writers(source, check_file, header):
    preamble = b"\x93NUMPY\1\0" + len(header).to_bytes(2, "little")
    source.write_bytes(preamble + header + random_array(6, "<f8").tobytes() + b"trailing")
    check_file()


@pytest.mark.parametrize(
    "shape", [(300007,), (3, 70001), (70001, 3), (1500, 700), (90, 70, 110)], ids=str
)
@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("function", ["rfftn", "ifftn"])
def test_arrays_larger_than_a_tile(check, shape, order, function):
    check(np.asarray(random_array(shape, ">f8"), order=order), function, 2)


@pytest.mark.parametrize("shape", [(5,), (3, 1, 4)], ids=str)
def test_output_is_what_numpy_would_save(check, target, shape):
    check(random_array(shape, "f"))
    saved = io.BytesIO()
    np.save(saved, np.load(target))
    assert target.read_bytes() == saved.getvalue()


@pytest.mark.parametrize("nfs", [False, True], ids=["local", "nfs"])
@pytest.mark.parametrize("ranks", [1, 3])
def test_input_may_be_the_output(tmp_path, source, ranks, nfs):
    array = random_array((8, 9, 10), "d")
    np.save(source, array)
    words = ["in.npy", "in.npy", "--ranks", ranks, "--device=cpu"]
    succeed(TILEWAVE, "fft", *words, cwd=tmp_path, env=faults(nfs=nfs))
    assert_transformed(np.load(source), array)
    assert list(contents(tmp_path)) == ["in.npy"]


def test_new_output_follows_the_umask(check, target):
    check(random_array((4, 4), "d"), ranks=2, umask=0o027)
    assert stat.S_IMODE(target.stat().st_mode) == 0o640


def test_replaced_output_keeps_its_link_and_mode(check, tmp_path, target):
    real = tmp_path / "real.npy"
    real.write_bytes(bytes(100_000))
    real.chmod(0o600)
    target.symlink_to(real.name)
    check(random_array((4, 4), "d"))
    assert target.is_symlink()
    assert stat.S_IMODE(real.stat().st_mode) == 0o600
    assert real.stat().st_size == 128 + 16 * 16
