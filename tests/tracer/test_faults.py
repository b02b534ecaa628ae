"""When something goes wrong, the target lives and written + lost is what it fired."""
import os
import pty
import re
import signal
import subprocess

import pytest

from support import ctx
from support.paths import TRACER
from support.process import PATIENCE, run, wait_until
from support.traces import read_windows
from support.tracing import PUPPET, child_of, counts, freeze, read_json, state_of, wait_for_windows


def told(said):
    return [int(n) for n in re.search(r"wrote (\d+) windows to .*, lost (\d+)", said).groups()]


def test_a_tiny_ring_and_a_stopped_tracer_lose_nothing_silently(puppet, trace, out):
    target = puppet()
    tracer = trace("--pid", target.pid, "-o", out, "--ring-kib", 4)
    freeze(tracer.process.pid)
    target.do("loop request windows=500")  # the target does not wait for the tracer
    tracer.process.send_signal(signal.SIGCONT)
    wait_for_windows(out, 1)
    target.do("windows=1")
    written, lost = told(tracer.stop())
    windows = read_windows(out)
    assert lost > 400 and written + lost == 501 == windows[-1].win - windows[0].win + 1
    assert len(windows) == written and counts(out)[1:5] == (501, written, 0, lost)
    assert read_json(out)["lost"] == lost


def test_one_of_two_tracers_is_killed(puppet, trace, out, tmp_path):
    target = puppet()
    survivor = trace("--pid", target.pid, "-o", out)
    alone = target.semaphores()
    victim = trace("--pid", target.pid, "-o", tmp_path / "cut.bin")
    target.do("loop request windows=3")
    wait_for_windows(tmp_path / "cut.bin", 3)
    victim.process.kill()
    victim.wait(-signal.SIGKILL)
    wait_until(lambda: target.semaphores() > 0, "the other's semaphores")
    target.do("windows=4")
    survivor.stop()
    assert alone > 0 and len(read_windows(out)) == 7
    assert read_json(tmp_path / "cut.bin")["windows"] == 3
    wait_until(lambda: target.semaphores() == 0, "nothing to stay attached")


def test_a_command_outlives_a_killed_tracer(trace, out):
    tracer = trace("-o", out, "--", PUPPET, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    tracer.process.kill()
    answers, _ = tracer.process.communicate(b"loop request windows=2\n", PATIENCE)
    assert answers == b"ready\nok\n"


def test_a_lost_terminal_ends_the_capture_cleanly(root, spawn, puppet, out):
    target = puppet()
    screen, line = pty.openpty()
    tracer = spawn("setsid", "--ctty", TRACER, "--pid", target.pid, "-o", out, stdin=line,
                   stdout=line, stderr=line)
    assert b"tracing " in os.read(screen, 4096)
    target.do("loop request windows=3")
    os.close(screen)
    assert tracer.wait(PATIENCE) == 0
    assert (counts(out).written, counts(out).end) == (3, ctx.END_SIGNAL)
    assert target.semaphores() == 0


def test_a_target_killed_in_mid_window(puppet, trace, out):
    target = puppet()
    tracer = trace("--pid", target.pid, "-o", out)
    target.do("loop request windows=3 begin")
    target.process.kill()
    assert told(tracer.wait()) == [3, 0] and counts(out).end == ctx.END_TARGET_EXIT


@pytest.fixture
def small_disk(root, tmp_path):
    folder = tmp_path / "small"
    folder.mkdir()
    run("mount", "-t", "tmpfs", "-o", "size=128k", "none", folder)
    yield folder
    run("umount", "--lazy", folder)


def test_a_full_disk(small_disk, puppet, trace):
    out = small_disk / "run.bin"
    target = puppet()
    tracer = trace("--pid", target.pid, "-o", out)
    target.do("loop request windows=10")
    wait_for_windows(out, 10)
    freeze(tracer.process.pid)
    target.do("windows=990")
    tracer.process.send_signal(signal.SIGCONT)
    said = tracer.wait(1)
    written, lost = told(said)
    assert "No space left" in said and written + lost == 1000 and lost > 0
    assert out.stat().st_size == 16 + 216 * written
    assert (counts(out).lost, counts(out).end) == (lost, ctx.END_WRITE_ERROR)
    assert read_json(out)["windows"] == written and target.semaphores() == 0


def test_a_pipe_that_closes(puppet, trace):
    target = puppet()
    tracer = trace("--pid", target.pid, "-o", "-", stdout=subprocess.PIPE)
    target.do("loop request windows=2")
    assert len(tracer.process.stdout.read(16 + 2 * 216)) == 16 + 2 * 216
    tracer.process.stdout.close()
    target.do("windows=1")
    said = tracer.wait(1)
    assert "Broken pipe" in said and told(said) == [2, 1] and target.semaphores() == 0


def test_a_pipe_that_nobody_reads_does_not_outlast_ctrl_c(puppet, trace):
    target = puppet()
    tracer = trace("--pid", target.pid, "-o", "-", "--no-kernel", stdout=subprocess.PIPE)
    target.do("loop request windows=2000")
    assert sum(told(tracer.stop(1))) == 2000 and target.semaphores() == 0


def test_the_end_of_a_capture_ends_the_command_that_it_started(trace, out):
    tracer = trace("-o", out, "--", PUPPET, stdin=subprocess.PIPE)
    command = child_of(tracer.process.pid)
    tracer.stop()
    with pytest.raises(FileNotFoundError):
        state_of(command)
