"""Each refusal is one line that names the cause and the cure."""
import shutil
import subprocess

import pytest

from support.paths import TEST_BIN, TRACER
from support.process import run, wait_until
from support.traces import read_windows
from support.tracing import PUPPET, state_of


def refusal(*arguments, before=()):
    [line] = run(*before, TRACER, *arguments, status=1).stderr.splitlines()
    return line


def hiding(folder):
    return ["unshare", "-m", "sh", "-c", 'mount -t tmpfs none "$0" && exec "$@"', folder]


def test_no_such_process(root):
    assert "no process 4194305; `wtrace-bpf --list`" in refusal("--pid", 4194305)
    assert "no process is named 'no-such-name'" in refusal("--pid", "no-such-name")


def test_a_process_that_has_ended(root, spawn):
    zombie = spawn("true")
    wait_until(lambda: state_of(zombie.pid) == "Z", "its end")
    assert "has ended" in refusal("--pid", zombie.pid)


def test_no_probes(root, puppet):
    line = refusal("--pid", puppet(TEST_BIN / "host", "unopened").pid)
    assert "no wtrace probes" in line and str(TEST_BIN / "host") in line and "--wait" in line


def test_another_probe_abi(root, puppet):
    line = refusal("--pid", puppet(TEST_BIN / "future_liar").pid)
    assert "probe ABI 2" in line and "upgrade wtrace" in line


def test_a_kernel_without_uprobes(root, puppet):
    hide = hiding("/sys/bus/event_source")
    assert "CONFIG_UPROBE_EVENTS" in refusal("--pid", puppet().pid, before=hide)


def test_a_kernel_without_btf_loses_only_the_kernels_causes(puppet, trace, out):
    hide = hiding("/sys/kernel/btf")
    target = puppet()
    tracer = trace("--pid", target.pid, "-o", out, before=hide)
    target.do("loop request windows=2")
    assert "CONFIG_DEBUG_INFO_BTF" in tracer.stop()
    assert len(read_windows(out)) == 2


def test_an_output_that_cannot_be_made(root, puppet, tmp_path):
    assert "No such file" in refusal("--pid", puppet().pid, "-o", tmp_path / "missing/run.bin")
    assert "is a folder" in refusal("--pid", puppet().pid, "-o", tmp_path)


def test_a_command_that_cannot_run_or_has_no_probes(root):
    assert "cannot run no-such-program: No such file" in refusal("--", "no-such-program")
    assert "true ended without loading wtrace probes" in refusal("--", "true")


def test_a_command_that_fails_fails_the_capture(root, out):
    said = run(TRACER, "-o", out, "--", PUPPET, input="loop request windows=1 nonsense\n", status=1)
    assert "exited with status 3" in said.stderr and len(read_windows(out)) == 1


@pytest.mark.parametrize("arguments", [
    "", "--pid 1 -- true", "1234", "--pid 1 --duration -1", "--pid 1 --ring-kib lots",
    "--pid 1 --slow-ms nan", "--pid 1 --flight", "--pid 1 --threshold 0.5x", "--nonsense"])
def test_wrong_usage_is_status_2(arguments):
    assert "--help" in run(TRACER, *arguments.split(), status=2).stderr


def test_a_name_stands_for_the_one_process_that_has_it(puppet, trace, out, tmp_path):
    program = shutil.copy(PUPPET, tmp_path / "a-name-longer-than-comm")
    first = puppet(program)
    assert f"tracing {first.pid} " in trace("--pid", "a-name-longer-than-comm", "-o", out).stop()
    second = puppet(program)
    low, high = sorted([first.pid, second.pid])  # pids wrap around
    assert f"({low}, {high})" in refusal("--pid", "a-name-longer-than-comm")


def test_the_list_shows_who_can_be_traced_and_how(root, spawn, puppet, tmp_path):
    hostile = puppet(shutil.copy(PUPPET, tmp_path / "a\x1b[2Jb"))
    llama, future = puppet(TEST_BIN / "mock_llama"), puppet(TEST_BIN / "future_liar")
    plain = spawn("cat", stdin=subprocess.PIPE)
    listing = run(TRACER, "--list").stdout
    lines = {int(line.split()[0]): line for line in listing.splitlines()[1:]}
    assert "windows, frames" in lines[hostile.pid] and "a\\x1b[2Jb" in lines[hostile.pid]
    assert "llama.cpp's API" in lines[llama.pid] and "probe ABI 2" in lines[future.pid]
    assert plain.pid not in lines and "\x1b" not in listing
