"""Help, version, `plan`, `info` and `run`."""

import re
from pathlib import Path

import numpy as np
import pytest

from harness import (
    TILEWAVE,
    assert_refused,
    assert_transformed,
    random_array,
    run,
    succeed,
    why_no_gpu,
)

COMMANDS = ["fft", "plan", "info", "run"]


def test_version():
    assert re.fullmatch(r"tilewave \d+\.\d+\.\d+\n", succeed(TILEWAVE, "--version").stdout)


def test_help_lists_the_commands():
    assert re.findall(r"^  (\w+) ", succeed(TILEWAVE, "--help").stdout, re.M) == COMMANDS


@pytest.mark.parametrize("command", COMMANDS)
def test_help_of_each_command(command):
    assert succeed(TILEWAVE, command, "--help").stdout.startswith(f"Usage: tilewave {command}")


def test_no_arguments():
    result = run(TILEWAVE)
    assert result.returncode == 2
    assert result.stderr.startswith("Usage:")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["transform"], "unknown command 'transform'"),
        (["fft", "in.npy"], "too few arguments"),
        (["info", "--real"], "no option --real"),
        (["run", "true"], "needs -n"),
        (["run", "-n", 2], "too few arguments"),
        (["run", "-n", 2, "no-such-program"], "no-such-program: No such file"),
        (["plan", "c2c f32 8x8 ranks=2", "--ranks", 4], "conflicts"),
        (["plan", "c2c f32 8x8 layout=slab", "--layout", "brick"], "conflicts"),
        (["plan", "c2c f32 8x8", "--layout", "cube"], "slab, pencil or brick"),
    ],
    ids=str,
)
def test_bad_usage(words, cause):
    assert_refused(run(TILEWAVE, *words), cause)


def test_unwritable_standard_output():
    with Path("/dev/full").open("w") as full:
        assert_refused(run(TILEWAVE, "--version", stdout=full), "standard output")


def plan(problem, *flags):
    return succeed(TILEWAVE, "plan", problem, "--device=cpu", *flags).stdout


def test_plan_explains(device):
    text = plan("r2c f32 512x512x512", "--ranks", 4, "--device", device).lower()
    for topic in ("512x512x512", "rank 0 of 4", "pass", "scratch"):
        assert topic in text


def test_plan_sizes_a_job_of_many_ranks():
    """Each rank has 2 planes of 8192 by 1024 complex floats, and keeps 1/4096 of them."""
    text = plan("c2c f32 8192x8192x1024", "--ranks", 4096, "--device=cpu")
    assert "ranks 0 to 4095, each:" in text
    assert "arrays 128 MiB" in text
    assert "forward: sends 128 MiB in 4095 messages" in text


def test_plan_moves_to_pencils():
    """In a 64 by 64 grid a rank has 2 MiB, and twice keeps 1/64 of it."""
    text = plan("c2c f32 1024x1024x1024", "--ranks", 4096)
    assert "Z pencils to Y pencils, with no pass of its own" in text
    assert "forward: sends 3.938 MiB in 126 messages" in text
    assert text == plan("c2c f32 1024x1024x1024", "--ranks", 4096, "--layout", "pencil")


def test_plan_models_a_gpu():
    text = plan("c2c f32 512x512x512", "--ranks", 8, "--device=h100")
    assert "H100" in text
    assert "tw_fft_relay" in text
    assert "the most on any rank: 256" in text


def test_plan_groups_uneven_ranks():
    """X is cut 2, 1, 1, 1 and Y is cut 1, 1, 0, 0; a row is 64 bytes."""
    text = plan("c2c f32 5x2x8", "--ranks", 4, "--layout=slab", "--device=cpu")
    assert re.findall(r"^(ranks? [\d to]+)[:,]", text, re.M) == ["rank 0", "rank 1", "ranks 2 to 3"]
    sent = [tuple(map(int, pair)) for pair in re.findall(r"sends (\d+) \w+ in (\d+)", text)]
    assert sent == [(128, 1), (192, 3), (64, 1), (256, 3), (128, 2), (0, 0)]


def test_plan_spellings_agree():
    full = "fft c2c f64 64x64 batch=1 ranks=2 place=in layout=slab direction=forward"
    assert plan(full) == plan("c2c f64 64x64", "--ranks", 2)


def test_plan_heeds_every_word():
    problems = ["c2c f64 64x64", "r2c f64 64x64", "c2c f32 64x64", "c2c f64 64x64x2"]
    problems += [f"c2c f64 64x64 {option}" for option in ("batch=3", "ranks=2", "place=out")]
    assert len({plan(problem) for problem in problems}) == len(problems)


def test_plan_of_an_array_larger_than_memory():
    assert "8192x8192x8192" in plan("c2c f64 8192x8192x8192")


@pytest.mark.parametrize(
    ("problem", "cause"),
    [
        ("", "expected a kind"),
        ("dct f32 8", "expected a kind"),
        ("c2c f16 8", "expected a type"),
        ("c2c f32", "ends early"),
        ("c2c f32 8x0", "expected a shape"),
        ("c2c f32 8x", "expected a shape"),
        ("c2c f32 -8", "expected a shape"),
        ("c2c f32 2x2x2x2", "expected a shape"),
        ("c2c f32 99999999999999999999", "expected a shape"),
        ("c2c f32 4294967296x4294967296x2", "points"),
        ("c2c f32 8 batch=0", "positive"),
        ("c2c f32 8 threads=two", "threads"),
        ("c2c f32 8 ranks=513", "1 to 512"),
        ("c2c f32 8 place=near", "place=in or place=out"),
        ("c2c f32 8 layout=cube", "layout=slab"),
        ("r2c f32 8 direction=inverse", "no direction"),
        ("c2c f32 8 colour=red", "expected an option"),
        pytest.param("c2c f32 8" + " " * 300, "longer than", id="long"),
    ],
)
def test_bad_problem(problem, cause):
    assert_refused(run(TILEWAVE, "plan", problem, "--device=cpu"), cause)


def test_info_gives_reasons_and_settings():
    env = {"CUDA_VISIBLE_DEVICES": "", "TILEWAVE_ROUTE": "staged"}
    text = succeed(TILEWAVE, "info", env=env).stdout
    for pattern in (
        r"cpu 0: .+ GiB\n +compiler: \w",
        r"cuda: unavailable: .*(driver|GPU|CUDA)",
        r"cpu: rank 0 to rank 1 is staged through host memory: \w",
        r"TILEWAVE_ROUTE=staged",
        r"TILEWAVE_NVRTC",
    ):
        assert re.search(pattern, text)


def test_default_device_is_cuda_if_there_is_one(source, target):
    np.save(source, np.ones(8))
    expected = "cpu" if why_no_gpu() else "cuda"
    assert f" on {expected} " in succeed(TILEWAVE, "fft", source, target).stderr


def test_run_passes_arguments_through():
    assert succeed(TILEWAVE, "run", "-n", 3, "echo", "-n", "--help,").stdout == "--help," * 3


def test_run_ends_the_others_and_returns_the_first_failure(tmp_path):
    script = "if mkdir chosen; then exit 7; fi; exec sleep 600"
    assert run(TILEWAVE, "run", "-n", 3, "sh", "-c", script, cwd=tmp_path).returncode == 7


def test_closed_standard_streams_leave_the_output_whole(source, target):
    array = random_array((6, 8), "c16")
    np.save(source, array)
    succeed("sh", "-c", '"$0" fft "$1" "$2" <&- >&- 2>&-', TILEWAVE, source, target)
    assert_transformed(np.load(target), array)
