"""Whichever process is killed, the command ends, fails and leaves the folder as it was.

faults.c holds every rank once it has written its part, which is when there is most to clean up.
"""

import os
import signal
import time

import numpy as np
import pytest

from harness import TILEWAVE, contents, faults, finish, random_array, start

RANKS = 3


@pytest.fixture
def interrupt(tmp_path, source, target):
    """Calls `strike(command, pids of the ranks)` at the hold, and returns standard error."""
    np.save(source, random_array((24, 20, 18), "F"))
    target.write_bytes(b"an earlier result")
    before = contents(tmp_path)
    hold = tmp_path / "hold"
    hold.mkdir()

    def run_and_strike(strike, nfs=False, device="cpu"):
        words = [source, target, "--ranks", RANKS, "--device", device]
        env = faults(hold=hold, nfs=nfs)
        command = start(TILEWAVE, "fft", *words, env=env, start_new_session=True)
        try:
            deadline = time.monotonic() + 60
            while len(markers := list(hold.iterdir())) < RANKS:
                assert command.poll() is None, command.stderr.read()
                assert time.monotonic() < deadline
                time.sleep(0.005)
            assert not nfs or len(contents(tmp_path)) == len(before) + 1, "the draft has a name"
            strike(command, sorted(int(marker.name) for marker in markers))
            # If the parent is dead, the ranks stay held: they must die with it.
            if command.poll() is None:
                for marker in markers:
                    marker.unlink()
            result = finish(command, timeout=20)
        finally:
            command.kill()
        assert result.returncode != 0
        assert contents(tmp_path) == before
        return result.stderr

    return run_and_strike


def kill_rank(rank):
    return lambda _, pids: os.kill(pids[rank], signal.SIGKILL)


on_both_file_systems = pytest.mark.parametrize("nfs", [False, True], ids=["local", "nfs"])


@on_both_file_systems
@pytest.mark.parametrize("rank", range(RANKS))
def test_killed_rank(interrupt, rank, nfs):
    assert "killed by signal 9" in interrupt(kill_rank(rank), nfs)


def test_killed_rank_on_each_device(interrupt, device):
    assert "killed by signal 9" in interrupt(kill_rank(1), device=device)


@on_both_file_systems
@pytest.mark.parametrize("send", [os.kill, os.killpg], ids=["parent", "group"])
@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL], ids=["term", "kill"])
def test_killed_command(interrupt, send, number, nfs):
    def strike(command, _):
        send(command.pid, number)
        command.wait(timeout=20)

    assert "transformed" not in interrupt(strike, nfs)
