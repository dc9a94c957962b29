"""The examples run and verify themselves, and NAS FT prints the published checksums."""

import re
import shutil

import pytest

from harness import BUILD, LOCAL_MPI, TILEWAVE, run, succeed

EXAMPLES = BUILD / "examples"

# Class: the number of steps, and the last one's published checksum.
PUBLISHED = {
    "S": (6, 554.2683411902 + 493.2597244941j),
    "W": (6, 550.4159734538 + 523.9212247086j),
    "A": (6, 509.1487099959 + 510.7917842803j),
    "B": (20, 512.4146770029 + 511.5744692211j),
}


def check_nas_ft(name, ranks, device):
    launcher = [TILEWAVE, "run", "-n", ranks] if ranks > 1 else []
    text = succeed(*launcher, EXAMPLES / "nas_ft", name, "--device", device).stdout
    printed = re.findall(r"checksum (\d{3}\.\d{10}) (\d{3}\.\d{10})$", text, re.M)
    steps, last = PUBLISHED[name]
    assert len(printed) == steps
    assert complex(*map(float, printed[-1])) == pytest.approx(last, rel=1e-12)
    assert text.endswith(": verified\n")


@pytest.mark.parametrize(("name", "ranks"), [("S", 3), ("A", 1)])
def test_nas_ft(device, name, ranks):
    check_nas_ft(name, ranks, device)


@pytest.mark.parametrize(("name", "ranks"), [("W", 33), ("B", 2)])
def test_nas_ft_other_classes(name, ranks):
    check_nas_ft(name, ranks, "cpu")


@pytest.mark.parametrize("words", [[], ["Z"], ["S", "--device", "tpu"]], ids=str)
def test_nas_ft_usage(words):
    result = run(EXAMPLES / "nas_ft", *words)
    assert result.returncode == 2
    assert "usage" in result.stderr


def test_first_program(device):
    env = {"CUDA_VISIBLE_DEVICES": ""} if device == "cpu" else {}
    assert succeed(EXAMPLES / "first", env=env).stdout.startswith("verified on ")


def test_with_mpi():
    if not (EXAMPLES / "with_mpi").exists() or not shutil.which("mpiexec"):
        pytest.skip("MPI is not installed")
    result = succeed("mpiexec", "-n", 3, EXAMPLES / "with_mpi", env=LOCAL_MPI)
    assert result.stdout == "verified on 3 MPI processes\n"
