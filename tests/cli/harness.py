"""Runs the built programs, and judges their results with NumPy.

TILEWAVE_BUILD names the build folder, which is `build` by default.
"""

import functools
import os
import subprocess
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("TILEWAVE_BUILD", ROOT / "build")).resolve()
TILEWAVE = BUILD / "tilewave"

# Keeps Open MPI on this machine, and lets it run as root and on few cores.
LOCAL_MPI = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_oob_tcp_if_include": "lo",
}

FLAGS = {
    "fftn": [],
    "ifftn": ["--inverse"],
    "rfftn": ["--real"],
    "irfftn": ["--inverse", "--real"],
    "irfftn-odd": ["--inverse", "--real", "--odd"],
}


def start(*words, env=None, **options):
    return subprocess.Popen(
        [str(word) for word in words],
        env=os.environ | (env or {}),
        text=True,
        errors="replace",
        **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options,
    )


def finish(process, timeout=300):
    """Waits until the process, and all that share its output, are gone. A hang is a failure."""
    try:
        stdout, stderr = process.communicate(timeout=timeout)
    finally:
        process.kill()
    return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)


def run(*words, **options):
    return finish(start(*words, **options))


def succeed(*words, **options):
    result = run(*words, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result


def assert_refused(result, cause):
    """The command failed, and said why in exactly one line."""
    assert result.returncode in (1, 2), result.stderr
    assert len(result.stderr.splitlines()) == 1, result.stderr
    assert result.stderr.startswith("tilewave: ")
    assert cause in result.stderr


def faults(**settings):
    """The environment in which faults.c takes effect."""
    preload = {"LD_PRELOAD": str(BUILD / "tests/cli/libfaults.so")}
    return preload | {f"FAULT_{name.upper()}": str(v) for name, v in settings.items() if v}


@functools.cache
def why_no_gpu():
    """What `tilewave info` says against CUDA, or None if it lists a GPU."""
    devices = succeed(TILEWAVE, "info").stdout.partition("Transports")[0]
    lines = [line.strip() for line in devices.splitlines() if line.startswith("  cuda")]
    return lines[0] if "unavailable" in lines[0] else None


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def random_array(shape, dtype):
    """Seeded values that use the whole width of an integer type."""
    rng, dtype = np.random.default_rng(1), np.dtype(dtype)
    if dtype.kind == "b":
        return rng.random(shape) < 0.5
    if dtype.kind in "iu":
        limits = np.iinfo(dtype)
        return rng.integers(limits.min, limits.max, shape, dtype.newbyteorder("=")).astype(dtype)
    values = rng.standard_normal(shape)
    return (values + 1j * rng.standard_normal(shape) if dtype.kind == "c" else values).astype(dtype)


def assert_transformed(result, array, function="fftn"):
    """Compares with NumPy's result, within the library's tolerance."""
    # The tolerance for few points leaves no room for the oracle's own error; for many it does.
    wide = array.astype(np.result_type(array, np.longdouble if array.size < 10**5 else np.double))
    if function == "irfftn-odd":
        shape = (*array.shape[:-1], 2 * array.shape[-1] - 1)
        expected = np.fft.irfftn(wide, shape, range(array.ndim))
    else:
        expected = getattr(np.fft, function)(wide)

    single = array.dtype.char in "efF"
    precision = np.float32 if single else np.float64
    assert result.dtype == (
        np.result_type(precision, 1j) if np.iscomplexobj(expected) else precision
    )
    assert result.shape == expected.shape
    stages = np.log2(max(array.size, expected.size))
    tolerance = 2e-7 + 4e-8 * stages if single else 4e-16 + 8e-17 * stages
    assert np.linalg.norm(result - expected) <= tolerance * np.linalg.norm(expected)
