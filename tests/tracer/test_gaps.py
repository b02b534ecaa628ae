"""Written + lost = fired, or the capture says where it was blind."""
import os
import signal
import subprocess

import pytest

from support import ctx
from support.paths import READER, TEST_BIN, TRACER
from support.process import run, wait_until
from support.traces import read_windows
from support.tracing import PUPPET, context, counts, freeze, read_json, stacks_of

NAMES = ["alpha", "beta"]


def shuffle(seed, steps=25):
    return [TEST_BIN / "shuffle", seed, steps,
            *(TEST_BIN / f"libplugin_{name}.so" for name in NAMES)]


def traces_of(out):
    return list(out.parent.glob("run*.bin"))


def written(out):
    """A window's position is its start."""
    assert all(counts(path).lost == 0 for path in traces_of(out))
    return sorted(window.pos for path in traces_of(out) for window in read_windows(path))


def fired(printed):
    return [(int(pid), int(start), int(end))
            for pid, _, start, end in map(str.split, printed.splitlines())]


def count_named_sleeps(out):
    """Fails if a stack has the other library's function."""
    named = 0
    for path in traces_of(out):
        windows, sleeps = read_windows(path), context(path, ctx.OffCpu)
        for span in context(path, ctx.Span):
            own = [sleep for sleep in sleeps if span.start_ns <= sleep.start_ns < span.end_ns and
                   sleep.tid == span.tid]
            found = {name for name in NAMES for stack in stacks_of(path, own)
                     if f"{name} (" in stack}
            assert all(len(name) == windows[span.number].T for name in found)
            named += len(found)
    return named


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_a_command_loses_no_window_and_no_name_whatever_it_does(root, out, seed):
    windows = fired(run(TRACER, "-o", out, "--", *shuffle(seed), input="").stdout)
    assert written(out) == sorted(start for _, start, _ in windows) and len(windows) >= 40
    assert count_named_sleeps(out) > len(windows) / 4
    assert not [gap for gap in context(out, ctx.Gap) if gap.has_loop]


@pytest.mark.parametrize("seed", [4, 5, 6])
def test_what_a_running_process_fires_unseen_is_in_a_gap(spawn, trace, out, seed):
    target = spawn(*shuffle(seed, 40), stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    tracer = trace("--pid", target.pid, "--wait", "-o", out, ready="waiting")
    target.stdin.write("go")
    target.stdin.flush()
    tracer.wait_to_say("tracing")
    windows = fired(target.communicate()[0])
    tracer.wait()
    seen, gaps = written(out), context(out, ctx.Gap)
    missing = [window for window in windows if window[1] not in seen]
    assert len(set(seen)) == len(seen) == len(windows) - len(missing) and missing
    for pid, start, end in missing:
        assert any(gap.pid in (0, pid) and gap.start_ns <= end and start <= gap.end_ns
                   for gap in gaps), (pid, start, end, [gap for gap in gaps if gap.pid == pid])
    count_named_sleeps(out)
    assert "blind for" in run(READER, out).stdout
    assert "blind for" in read_json("why", out)["verdict"]
    assert len(read_json(out)["gaps"]) == len(set(gaps))


def test_a_program_that_follows_an_exec_is_traced_from_its_first_window(root, out):
    other = TEST_BIN / "puppet_v2"
    with subprocess.Popen([TRACER, "-o", out, "--hang", "0.2", "--", PUPPET], text=True,
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                          stderr=subprocess.PIPE) as tracer:
        tracer.stdin.write(f"loop windows=3 begin exec={other}\n")
        tracer.stdin.flush()
        assert [tracer.stdout.readline() for _ in range(2)] == ["ready\n"] * 2
        said = tracer.communicate("loop windows=5 finish nap=600000\n")[1]
    assert [counts(path).written for path in sorted(traces_of(out))] == [0, 5, 3]
    assert "hang" not in said


def test_a_command_that_tires_of_waiting_for_the_tracer_has_a_gap(trace, out):
    tracer = trace("-o", out, "--", PUPPET, text=True, stdin=subprocess.PIPE,
                   stdout=subprocess.PIPE)
    program = tracer.process

    def ask(words):
        print(words, file=program.stdin, flush=True)
        return program.stdout.readline()

    assert [ask("loop windows=3"), program.stdout.readline()] == ["ready\n", "ok\n"]
    freeze(tracer.pid)
    assert [ask(f"exec={TEST_BIN}/puppet_v2"), ask("loop windows=5")] == ["ready\n", "ok\n"]
    os.kill(tracer.pid, signal.SIGCONT)
    wait_until(lambda: ask("semaphores") != "0 ok\n", "the attach")
    program.stdin.close()
    tracer.wait()
    assert counts(out).written == 3 and read_json(out)["gaps"]


def test_a_full_map_is_counted_and_said_and_empties_again(puppet, trace, out):
    target = puppet()
    tracer = trace("--pid", target.pid, "-o", out, "--hang", 1000, "--ring-kib", 262144)
    target.do("crowd=5500")
    wait_until(lambda: len(os.listdir(f"/proc/{target.pid}/task")) == 1, "the threads to end")
    target.do("loop begin nap=50000 end finish")
    assert "A table in the kernel is full" in tracer.stop() and counts(out).context_lost > 0
    assert read_json("why", out)["causes"][0]["cause"] == "sleep"
