"""An unmodified llama.cpp: conda-forge's CPU build, and a mock of an asynchronous one."""
import json
import re
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from clients import Server
from support import ctx
from support.paths import READER, SANITIZED, TEST_BIN, TRACER
from support.process import run, wait_until
from support.traces import read_windows
from support.tracing import context, counts, freeze, read_json, wait_for_windows

PROMPT = 2
# This llama.cpp opens Vulkan, and a sanitized layer cannot be loaded into it.
LAUNCH = {"WTRACE_VULKAN_DISABLE": 1} if SANITIZED else {}
pytestmark = pytest.mark.usefixtures("root")


def rate(out):
    return read_json(out)["decode"]["tokens_per_second"]


def test_llama_bench(llama, model, out):
    done = run(TRACER, "-o", out, "--", llama / "llama-bench", "-m", model, "-p", 24, "-n", 48,
               "-r", 2, "-t", 1, "--no-warmup", "-o", "json", env=LAUNCH)
    windows = read_windows(out)
    assert [(window.req, window.T) for window in windows if window.flags & PROMPT] == \
        [(0, 24), (1, 24)]
    assert [(window.req, window.win) for window in windows[2:]] == \
        [(req, win) for req in (2, 3) for win in range(48)]
    assert rate(out) == pytest.approx(48e9 / json.loads(done.stdout)[1]["avg_ns"], rel=0.03)


def test_llama_completion_and_its_unknown_fields(llama, model, out):
    def timings():  # now and then it exits before its log thread has printed them
        done = run(TRACER, "-o", out, "--", llama / "llama-completion", "-m", model, "-p",
                   "a b c d e", "-n", 64, "-t", 1, "--no-warmup", "-no-cnv", "--ignore-eos",
                   "--perf", stdin=subprocess.DEVNULL, env=LAUNCH)
        return re.search(r" eval time = .*/ +(\d+) runs.* ([\d.]+) tokens per", done.stderr)

    runs, theirs = wait_until(timings, "its timings").groups()
    decoded = [window for window in read_windows(out) if not window.flags & PROMPT]
    assert len(decoded) == int(runs) and all(0 < w.commit < w.run for w in decoded)
    assert rate(out) == pytest.approx(float(theirs), rel=0.03)
    assert read_json(out)["ms_per_window"]["setup"] is None
    assert "file_reads unknown" in run(READER, out).stdout


def test_a_server_with_one_slot_and_its_idle_time(llama, spawn, trace, model, out):
    server = Server(spawn, llama, model, "-np", 1)
    tracer = trace("--pid", server.pid, "-o", out)
    timings = []
    for number, first_token in enumerate([310, 320, 320]):  # the last comes from its cache
        timings.append(server.timings(first_token))
        wait_for_windows(out, 48 * (number + 1))  # the last is written only once it is idle
    tracer.stop()
    windows = read_windows(out)
    assert [(window.req, window.win, window.flags & PROMPT) for window in windows] == \
        [(req, win, 0 if win else PROMPT) for req in range(3) for win in range(48)]
    assert sum(window.total for window in windows) == \
        pytest.approx(sum(t["prompt_ms"] + t["predicted_ms"] for t in timings), rel=0.05)
    # It counts the token that the prompt gave, but not the time for it.
    assert rate(out) == pytest.approx(3 * 47e3 / sum(t["predicted_ms"] for t in timings), rel=0.03)


def test_a_server_with_four_slots(llama, spawn, trace, model, out):
    server = Server(spawn, llama, model, "-np", 4)
    tracer = trace("--pid", server.pid, "-o", out)
    with ThreadPoolExecutor(4) as pool:
        timings = list(pool.map(server.timings, [310, 320, 330, 340], [96] * 4))
    tracer.stop()
    windows = read_windows(out)
    full = [window for window in windows if window.T == 4 and not window.flags & PROMPT]
    assert len(full) > 70 and all(window.accepted == 3 for window in full)
    assert windows[-1].req - windows[0].req <= 3 and read_json(out)["tokens"] == 4 * 96
    assert rate(out) == pytest.approx(sum(95e3 / t["predicted_ms"] for t in timings), rel=0.03)


def test_why_names_a_quota(quota, llama, spawn, trace, model, out):
    server = Server(spawn, llama, model, "-np", 1)
    quota.limit_cpus(0.2)
    quota.add(server.pid)
    tracer = trace("--pid", server.pid, "-o", out)
    server.timings(310)
    tracer.stop()
    why = read_json("why", out)
    assert why["causes"][0]["cause"] == "cpu_throttled" and "quota" in why["verdict"]


def test_run_lasts_until_the_results_are_there(puppet, trace, out):
    target = puppet(TEST_BIN / "mock_llama")
    tracer = trace("--pid", target.pid, "-o", out)
    for _ in range(3):
        target.do("step")
    tracer.stop()
    assert [(window.run >= 30, window.commit >= 10) for window in read_windows(out)] == \
        [(True, True)] * 3
    assert context(out, ctx.Capture)[0].source == "llama.cpp"


def test_a_stall_between_two_decodes_is_not_taken_for_idling(puppet, trace, out):
    target = puppet(TEST_BIN / "mock_llama")
    tracer = trace("--pid", target.pid, "-o", out)
    target.do("step")
    freeze(target.pid)
    wait_for_windows(out, 1)
    target.process.send_signal(signal.SIGCONT)
    target.do("step")
    tracer.stop()
    first, second = context(out, ctx.Span)
    assert second.start_ns == first.end_ns and second.self_ns["stopped"] > 100e6


def test_what_might_be_misread_is_refused(puppet, trace, out):
    old = puppet(TEST_BIN / "old_mock_llama")
    assert "without llama_memory_clear" in run(TRACER, "--pid", old.pid, status=1).stderr
    target = puppet(TEST_BIN / "mock_llama")
    tracer = trace("--pid", target.pid, "-o", out)
    for step in ("step", "garbled", "step"):
        target.do(step)
    assert "1 batches were not laid out as llama.h says" in tracer.stop()
    assert (counts(out).written, counts(out).lost) == (2, 1)
