"""Bad input gets one line that names the cause, and leaves every file as it was."""

import io
import os
import resource
import signal

import numpy as np
import pytest

from harness import FLAGS, TILEWAVE, assert_refused, contents, faults, random_array, run


def saved(array, save=np.save):
    file = io.BytesIO()
    save(file, array)
    return file.getvalue()


def with_header(text):
    return b"\x93NUMPY\1\0" + len(text).to_bytes(2, "little") + text.encode()


def claiming(shape="(2,)", descr="'<f8'"):
    return with_header(f"{{'descr': {descr}, 'fortran_order': False, 'shape': {shape}}}")


GOOD = saved(random_array((16, 16, 16), "d"))

BAD_FILES = {
    "empty": (b"", "not a .npy file"),
    "text": (b"1.0 2.0 3.0\n4.0 5.0 6.0\n", "not a .npy file"),
    "npz": (saved(np.ones(4), np.savez), ".npz"),
    "cut-in-preamble": (GOOD[:8], "truncated"),
    "cut-in-header": (GOOD[:40], "truncated"),
    "cut-in-data": (GOOD[:-1], "truncated"),
    "future-version": (GOOD[:6] + b"\4" + GOOD[7:], "version 4.0"),
    "huge-header": (b"\x93NUMPY\2\0\xff\xff\xff\xff{}", "absurd header"),
    "no-dictionary": (with_header("[1, 2]"), "damaged"),
    "missing-key": (with_header("{'descr': '<f8', 'shape': (2,)}"), "damaged"),
    "unknown-key": (claiming("(2,), 'extra': 1"), "damaged"),
    "open-string": (with_header("{'descr': '<f8"), "damaged"),
    "negative-length": (claiming("(-2,)"), "invalid shape"),
    "fractional-length": (claiming("(2.5,)"), "invalid shape"),
    "endless-axes": (claiming("(" + "1," * 65 + ")"), "invalid shape"),
    "absurd-length": (claiming(f"({10**15},)"), "truncated"),
    "overflowing-length": (claiming(f"({10**30},)"), "overflows"),
    "overflowing-product": (claiming(f"({2**32}, {2**32}, 2)"), "overflows"),
    "odd-width": (claiming(descr="'<f3'"), "unsupported type '<f3'"),
    "strings": (saved(np.array(["a"])), "unsupported type '<U1'"),
    "objects": (saved(np.array([None])), "unsupported type '|O'"),
    "dates": (saved(np.array(["2020"], "M8[D]")), "unsupported type '<M8[D]'"),
    "records": (saved(np.zeros(2, "f4,i4")), "structured"),
    "scalar": (saved(np.float64(1)), "0-dimensional"),
    "zero-length": (saved(np.ones((3, 0))), "length zero"),
    "four-axes": (saved(np.ones((2, 2, 2, 2))), "4 axes"),
}


@pytest.fixture(params=[1, 3], ids=["alone", "team"])
def refuse(request, tmp_path, source, target):
    """Checks that `tilewave fft` fails, with a good input and an earlier output unless changed."""
    source.write_bytes(GOOD)
    target.write_bytes(b"an earlier result")

    def check(cause, *flags, files=(source, target), **options):
        before = contents(tmp_path)
        words = ["--ranks", request.param, "--device=cpu", *files, *flags]
        assert_refused(run(TILEWAVE, "fft", *words, **options), cause)
        assert contents(tmp_path) == before

    return check


def limit(which, amount):
    return lambda: resource.setrlimit(which, (amount, amount))


@pytest.mark.parametrize(("data", "cause"), BAD_FILES.values(), ids=BAD_FILES)
def test_bad_file(refuse, source, data, cause):
    source.write_bytes(data)
    refuse(cause)


def test_input_that_is_no_file(refuse, tmp_path, target):
    os.mkfifo(tmp_path / "fifo")
    refuse("missing.npy: No such file", files=(tmp_path / "missing.npy", target))
    refuse("not a regular file", files=(tmp_path, target))
    refuse("not a regular file", files=(tmp_path / "fifo", target))


@pytest.mark.parametrize(
    ("function", "array", "cause"),
    [("rfftn", np.ones(4, "D"), "is complex"), ("irfftn", np.ones((4, 1), "D"), "length zero")],
)
def test_array_that_numpy_refuses_too(refuse, source, function, array, cause):
    np.save(source, array)
    refuse(cause, *FLAGS[function])


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--ranks", "0"], "not '0'"),
        (["--ranks", "2x"], "not '2x'"),
        (["--ranks", "99999999999999999999"], "from 1 to 512"),
        (["--ranks"], "--ranks needs a value"),
        (["--device", "tpu"], "not 'tpu'"),
        (["--odd"], "--odd needs --inverse and --real"),
        (["--fast"], "no option --fast"),
        (["-xy"], "no option -x"),
        (["third.npy"], "too many arguments"),
    ],
    ids=str,
)
def test_bad_options(refuse, flags, cause):
    refuse(cause, *flags)


def test_bad_setting(refuse):
    refuse("TILEWAVE_ROUTE=pigeon", env={"TILEWAVE_ROUTE": "pigeon"})


def test_no_gpu(refuse):
    refuse("cannot use --device cuda", "--device=cuda", env={"CUDA_VISIBLE_DEVICES": ""})


def test_unwritable_output(refuse, tmp_path, source):
    os.mkfifo(tmp_path / "fifo")
    for output, cause in [
        (tmp_path / "missing/out.npy", "No such file"),
        ("", "No such file"),
        (source / "out.npy", "Not a directory"),
        (tmp_path / ("x" * 300), "name too long"),
        (tmp_path, "not a regular file"),
        (tmp_path / "fifo", "not a regular file"),
    ]:
        # Without a GPU, so that the output is seen to be checked before any work.
        refuse(cause, "--device=cuda", files=(source, output), env={"CUDA_VISIBLE_DEVICES": ""})


@pytest.mark.skipif(os.geteuid() == 0, reason="root may write to a read-only file")
def test_read_only_output(refuse, target):
    target.chmod(0o444)
    refuse("Permission denied")


@pytest.mark.parametrize(
    ("call", "nfs"),
    [("fallocate", False), ("pwrite", False), ("pwrite", True), ("fdatasync", True)],
)
def test_full_disk(refuse, call, nfs):
    refuse("out.npy: No space left", env=faults(full=call, nfs=nfs))


def test_limit_on_file_size(refuse):
    refuse("File too large", preexec_fn=limit(resource.RLIMIT_FSIZE, 1 << 15))


@pytest.mark.parametrize(
    ("side", "address_space"), [(8192, resource.RLIM_INFINITY), (512, 1 << 29)]
)
@pytest.mark.parametrize("ranks", [1, 2])
def test_too_little_memory(tmp_path, source, target, side, address_space, ranks):
    with source.open("wb") as file:
        file.write(claiming((side,) * 3, "'|u1'"))
        file.truncate(file.tell() + side**3)
    words = [source, target, "--ranks", ranks, "--device=cpu"]
    result = run(TILEWAVE, "fft", *words, preexec_fn=limit(resource.RLIMIT_AS, address_space))
    source.unlink()
    assert_refused(result, "memory")
    assert not contents(tmp_path)


def test_array_that_fits_only_without_its_scratch(tmp_path, source, target):
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    planes = int(0.6 * memory) // (16 << 20)
    with source.open("wb") as file:
        file.write(claiming((1024, 1024, planes), "'|u1'"))
        file.truncate(file.tell() + (planes << 20))
    result = run(TILEWAVE, "fft", source, target, "--ranks", 2, "--device=cpu")
    source.unlink()
    assert_refused(result, "memory")
    assert not contents(tmp_path)


def test_failure_is_seen_with_sigchld_ignored(refuse):
    def ignore():
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)

    refuse("missing.npy", "--ranks=2", files=("missing.npy", "out.npy"), preexec_fn=ignore)


def test_ranks_that_conflict_with_run(source, target):
    result = run(TILEWAVE, "run", "-n", 2, TILEWAVE, "fft", source, target, "--ranks", 3)
    assert_refused(result, "--ranks 3 conflicts")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("other.npy out.npy", "disagree"),
        ("in.npy other.npy", "disagree"),
        ("in.npy out.npy --inverse", "disagree"),
        ("in.npy out.npy --real", "disagree"),
        ("missing.npy out.npy", "missing.npy"),
        ("in.npy out.npy --fast", "--fast"),
        ("in.npy out.npy --device=cuda", "cannot use --device cuda"),
    ],
    ids=["source", "target", "direction", "kind", "input", "option", "device"],
)
def test_one_odd_rank_fails_them_all(tmp_path, source, target, words, cause):
    source.write_bytes(GOOD)
    np.save(tmp_path / "other.npy", np.ones((16, 16, 8)))
    script = f"""if mkdir chosen 2>&-; then set -- {words}; else set -- in.npy out.npy; fi
                 "$0" fft --device=cpu "$@"; status=$?; echo $status; exit $status"""
    launch = [TILEWAVE, "run", "-n", 3, "sh", "-c", script, TILEWAVE]
    result = run(*launch, cwd=tmp_path, env={"CUDA_VISIBLE_DEVICES": ""})
    assert_refused(result, cause)
    assert result.stdout.split() == [str(result.returncode)] * 3
    assert not target.exists()
