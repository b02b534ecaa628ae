"""However a process is isolated, named or upgraded, the capture and its causes are right."""
import os
import shutil
import subprocess

import pytest

from support import ctx
from support.paths import TEST_BIN
from support.process import wait_until
from support.traces import read_windows
from support.tracing import PUPPET, child_of, context, counts, stacks_of

HOST, LIBRARY = TEST_BIN / "host", TEST_BIN / "libpuppet_library.so"
# LeakSanitizer needs ptrace and the /proc of its own pid namespace.
NO_LEAK_CHECK = {"ASAN_OPTIONS": "detect_leaks=0"}


def check(target, tracer, out):
    """Three windows, the second of which naps, must come with that nap and its stack."""
    target.do("loop request windows=1 begin nap=30000 end windows=1 finish")
    tracer.stop()
    assert [window.win for window in read_windows(out)] == [0, 1, 2] and counts(out).lost == 0
    span = [span for span in context(out, ctx.Span) if span.kind == ctx.SPAN_WINDOW][1]
    assert span.self_ns["sleep"] > 25e6
    naps = [stretch for stretch in context(out, ctx.OffCpu)
            if span.start_ns <= stretch.start_ns and stretch.end_ns <= span.end_ns]
    assert any("puppet_serve (" in stack for stack in stacks_of(out, naps))


def test_a_mount_namespace_where_the_path_means_another_file(puppet, trace, out, tmp_path):
    folder = tmp_path / "inside"
    folder.mkdir()
    shutil.copy(HOST, folder / "program")
    target = puppet("unshare", "-m", "sh", "-c",
                    'mount -t tmpfs none "$1" && cp "$2" "$1/program" && exec "$1/program"', "-",
                    folder, PUPPET)
    check(target, trace("--pid", target.pid, "-o", out), out)


@pytest.mark.parametrize("upgrade", [os.unlink, lambda path: os.rename(
    shutil.copy(HOST, f"{path}.new"), path)], ids=["deleted", "replaced"])
def test_a_binary_that_is_gone(puppet, trace, out, tmp_path, upgrade):
    program = shutil.copy(PUPPET, tmp_path / "program")
    target = puppet(program)
    upgrade(program)
    check(target, trace("--pid", target.pid, "-o", out), out)


def test_a_name_with_spaces_newlines_and_escapes(puppet, trace, out, tmp_path):
    target = puppet(shutil.copy(PUPPET, tmp_path / "a) b\n\x1b[2J (deleted)"))
    tracer = trace("--pid", target.pid, "-o", out)
    check(target, tracer, out)
    assert "\x1b" not in tracer.said()


@pytest.mark.parametrize("flags", ["--pid", "--pid --mount-proc --user --map-root-user",
                                   "--time --monotonic 86400"])
def test_a_target_in_other_namespaces(puppet, trace, out, flags):
    target = puppet("unshare", *flags.split(), "--fork", "--kill-child", PUPPET)
    check(target, trace("--pid", child_of(target.pid), "-o", out), out)


def test_tracer_and_target_in_one_pid_namespace(puppet, trace, out):
    target = puppet("unshare", "--pid", "--mount-proc", "--fork", "--kill-child", PUPPET)
    inside = ["nsenter", "--target", child_of(target.pid), "--pid", "--mount"]
    tracer = trace("--pid", 1, "-o", out, before=inside, env=NO_LEAK_CHECK)
    tracer.pid = child_of(tracer.pid)
    check(target, tracer, out)


def test_a_library_opened_before_the_attach(puppet, trace, out):
    target = puppet(HOST, LIBRARY)
    target.do("open")
    check(target, trace("--pid", target.pid, "-o", out), out)


def test_a_library_opened_while_the_tracer_waits(puppet, trace, out):
    target = puppet(HOST, LIBRARY)
    tracer = trace("--pid", target.pid, "-o", out, "--wait", ready="waiting for probes")
    assert not out.exists()
    target.do("open")
    check(target, tracer.wait_to_say("tracing "), out)


def test_a_command_that_opens_its_library_is_traced_from_the_first_window(trace, out):
    tracer = trace("-o", out, "--", HOST, LIBRARY, stdin=subprocess.PIPE, ready="")
    tracer.process.communicate(b"open\nloop request windows=4\n")
    tracer.wait()
    assert [window.win for window in read_windows(out)] == [0, 1, 2, 3]


def test_a_script_that_starts_the_program_as_its_child(trace, out):
    tracer = trace("-o", out, "--", "sh", "-c", '"$0"; true', PUPPET, stdin=subprocess.PIPE)
    tracer.process.communicate(b"loop request windows=4\n")
    assert "wrote 4 windows" in tracer.wait()


def test_a_forked_child_contributes_nothing(puppet, trace, out):
    target = puppet()
    tracer = trace("--pid", target.pid, "-o", out)
    target.do("loop request windows=2 fork=50 windows=1")
    tracer.stop()
    assert [window.win for window in read_windows(out)] == [0, 1, 2] and counts(out).lost == 0


@pytest.mark.parametrize("same_binary", [True, False])
def test_a_target_that_runs_another_program(puppet, trace, out, tmp_path, same_binary):
    target = puppet()
    tracer = trace("--pid", target.pid, "-o", out)
    attached = target.semaphores()
    target.do("loop request windows=2")
    target.do(f"exec={PUPPET if same_binary else shutil.copy(PUPPET, tmp_path / 'v2')}", "ready")
    wait_until(lambda: target.semaphores() == attached, "the tracer to follow")
    target.do("loop request windows=3")
    tracer.stop()
    assert [len(read_windows(out)), len(read_windows(tmp_path / "run.3.bin"))] == [2, 3]


def test_a_process_whose_first_thread_has_ended(puppet, trace, out):
    target = puppet()
    target.do("leave")
    check(target, trace("--pid", target.pid, "-o", out), out)


def test_a_first_thread_that_ends_during_the_capture(puppet, trace, out):
    target = puppet()
    tracer = trace("--pid", target.pid, "-o", out)
    target.do("loop request windows=1")
    target.do("leave")
    wait_until(lambda: target.do("windows=1") or len(read_windows(out)) > 1, "records again")
    tracer.stop()
    windows = read_windows(out)
    assert len({window.win for window in windows}) == len(windows)
