"""Real causes, planted on the real engine and renderer, must come first in `wtrace why`."""
import os
import re
import signal
import subprocess
import threading
import time
from pathlib import Path

import pytest

from support import ctx
from support.paths import ENGINE, READER, RENDERER, TEST_BIN, TRACER
from support.process import run, wait_until
from support.traces import read_frames
from support.tracing import (check_nothing_is_at_fault, context, freeze, keep_apart, read_json,
                             stacks_of, wait_for_windows)

CPU = str(min(os.sched_getaffinity(0)))
PINNED = ["taskset", "-c", CPU]
PLANTED = {"run_queue", "cpu_throttled", "disk", "page_fault", "lock", "stopped", "shader_compile",
           "compile_queue"}


class Engine:
    """Warm and idle, so that a capture holds exactly the requests that a test makes."""

    def __init__(self, spawn, model, *options, before=(), env=None):
        self.process = spawn(*before, ENGINE, "--model", model, "--prompts", "-", "-n", 150,
                             *options, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL,
                             stderr=subprocess.PIPE, text=True,
                             env={"STRATA_DECODE_TIMING": 1, **(env or {})})
        self.pid = self.process.pid

    def ask(self):
        self.process.stdin.write("a\n")
        self.process.stdin.flush()

    def await_answer(self):
        """Returns what else it said meanwhile."""
        said = ""
        while "decode timing" not in (line := self.process.stderr.readline()):
            assert line, said
            said += line
        return said

    def serve(self):
        self.ask()
        self.await_answer()
        return self


def causes_of(out):
    why = read_json("why", out)
    causes = {entry["cause"]: entry["ms"] for entry in why["causes"]}
    assert sum(causes.values()) == pytest.approx(why["wall_ms"], rel=1e-3)
    assert causes.get("unexplained", 0) < 0.05 * why["wall_ms"]
    return why, causes


def blames(out, cause, planted_ms=None):
    """Returns the text of `wtrace why`."""
    why, causes = causes_of(out)
    assert [name for name in causes if name != "on_cpu"][0] == cause, causes
    assert planted_ms is None or causes[cause] == pytest.approx(planted_ms, rel=0.15)
    assert not why["healthy"]
    return run(READER, "why", out).stdout


def cpu_ms(pid):
    return int(Path(f"/proc/{pid}/schedstat").read_text().split()[0]) / 1e6


def disk_bytes(pid):
    return int(re.search(r"read_bytes: (\d+)", Path(f"/proc/{pid}/io").read_text())[1])


def drop_from_cache(path):
    with open(path, "rb") as file:
        os.fsync(file.fileno())
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def test_a_quiet_engine_has_no_fault(spawn, trace, model, out):
    engine = Engine(spawn, model, "--threads", 1).serve()
    tracer = trace("--pid", engine.pid, "-o", out)
    keep_apart(engine, tracer)
    engine.serve()
    tracer.stop()
    why, causes = causes_of(out)
    check_nothing_is_at_fault(why)
    assert all(causes.get(cause, 0) < 0.1 * why["wall_ms"] for cause in PLANTED)


@pytest.mark.parametrize("later_us, advice", [(8000, "the CPU did less"), (16000, "cheaper")])
def test_work_that_is_only_somewhat_slower_may_be_the_cpus_doing(puppet, trace, out, later_us,
                                                                 advice):
    target = puppet()
    tracer = trace("--pid", target.pid, "-o", out)
    target.do("loop" + " begin spin=5000 end" * 70 + f" begin spin={later_us} end" * 50 + " finish")
    tracer.stop()
    why = read_json("why", out)
    assert why["shape"] == "step" and advice in why["verdict"], why["verdict"]


def test_minor_faults_are_counted_and_their_time_is_told(puppet, trace, out):
    def faults():
        return int(Path(f"/proc/{target.pid}/stat").read_text().split()[9])

    target = puppet()
    tracer = trace("--pid", target.pid, "-o", out)
    before = faults()
    target.do("loop" + " begin touch=10000 spin=5000 end" * 40 + " finish")
    tracer.stop()
    why, causes = causes_of(out)
    assert why["io"]["minor_faults"] == pytest.approx(faults() - before, rel=0.02)
    assert why["cause"] == "page_fault" and why["fault_files"][0]["path"] is None
    assert causes["on_cpu"] >= 40 * 5 * 0.8


def test_a_neighbour_is_named_after_thousands_of_others(spawn, puppet, trace, out):
    target = puppet(*PINNED, TEST_BIN / "puppet")
    tracer = trace("--pid", target.pid, "-o", out)
    others = spawn(*PINNED, "sh", "-c", "for i in $(seq 1500); do env true; done")
    while others.poll() is None:
        target.do("spin=100000")
    neighbour = spawn(*PINNED, "sha256sum", "/dev/zero")
    target.do("loop" + " begin spin=20000 end" * 30 + " finish")
    tracer.stop()
    assert f"sha256sum, pid {neighbour.pid}" in read_json("why", out)["verdict"]


def test_a_busy_neighbour(spawn, trace, model, out):
    engine = Engine(spawn, model, "--threads", 1, before=PINNED).serve()
    tracer = trace("--pid", engine.pid, "-o", out)
    neighbour = spawn(*PINNED, "sha256sum", "/dev/zero")
    before = cpu_ms(neighbour.pid)
    engine.serve()
    taken = cpu_ms(neighbour.pid) - before
    tracer.stop()
    assert "sha256sum" in blames(out, "run_queue", taken)
    assert context(out, ctx.Limits)[-1].affinity == CPU


def test_too_many_threads(spawn, trace, model, out):
    engine = Engine(spawn, model, "--threads", 8, before=PINNED).serve()
    tracer = trace("--pid", engine.pid, "-o", out)
    engine.serve()
    tracer.stop()
    assert "threads" in blames(out, "run_queue")
    assert max(context(out, ctx.Rival), key=lambda rival: rival.others_ns).own
    assert len({thread.tid for thread in context(out, ctx.Thread)}) >= 8


@pytest.mark.parametrize("threads, before", [(1, PINNED), (1, []), (4, [])],
                         ids=["pinned", "free", "four threads"])
def test_a_cpu_quota(quota, spawn, trace, model, out, threads, before):
    engine = Engine(spawn, model, "--threads", threads, before=before).serve()
    quota.limit_cpus(0.4)
    quota.add(engine.pid)
    tracer = trace("--pid", engine.pid, "-o", out)
    engine.serve()
    throttled = quota.throttled_ms()  # a sum over CPUs, so it is the wall time only when pinned
    tracer.stop()
    assert "0.4" in blames(out, "cpu_throttled", throttled if before else None)
    assert context(out, ctx.Limits)[-1][1:3] == (40000, 100000)


@pytest.mark.parametrize("threads", [1, 2])
def test_a_dropped_page_cache(spawn, trace, model, out, threads):
    engine = Engine(spawn, model, "--threads", threads, "--ram-mib", 0, "-n", 30).serve()
    tracer = trace("--pid", engine.pid, "-o", out)
    before = disk_bytes(engine.pid)
    serving = threading.Thread(target=engine.serve)
    serving.start()
    while serving.is_alive():
        drop_from_cache(model)
        serving.join(0.02)
    tracer.stop()
    blames(out, "disk")
    assert sum(span.disk_bytes for span in context(out, ctx.Span)) == \
        pytest.approx(disk_bytes(engine.pid) - before, rel=0.15)


def test_a_cold_mapping(spawn, trace, model, out):
    engine = Engine(spawn, model, "--threads", 1, "--mmap", "-n", 4)
    tracer = trace("--pid", engine.pid, "-o", out, "--wait")
    drop_from_cache(model)
    engine.serve()
    tracer.stop()
    why, _ = causes_of(out)
    prompt = [row["cause"] for row in why["prompt"]["causes"]]  # it is what reads the model in
    assert [name for name in prompt if name != "on_cpu"][0] == "page_fault" and not why["healthy"]
    assert model.name in run(READER, "why", out).stdout
    faults = [file for file in context(out, ctx.FaultFile) if file.path == str(model)]
    assert sum(file.major for file in faults) > 0 and sum(file.disk_bytes for file in faults) > 1e6


def test_a_held_lock(spawn, trace, model, out):
    engine = Engine(spawn, model, "--threads", 1, "-n", 400,
                    env={"LD_PRELOAD": TEST_BIN / "liblock_holder.so"})
    tracer = trace("--pid", engine.pid, "-o", out, "--wait")
    engine.ask()
    wait_for_windows(out, 10)
    engine.process.send_signal(signal.SIGUSR2)
    held_ms = float(re.search(r"held ([\d.]+)", engine.await_answer())[1])
    tracer.stop()
    assert "(wtrace-engine)" in blames(out, "lock", held_ms)  # the stack of the wait


def test_sigstop(spawn, trace, model, out):
    engine = Engine(spawn, model, "--threads", 2, "-n", 400).serve()
    tracer = trace("--pid", engine.pid, "-o", out, "--hang", 0.6)
    engine.ask()
    wait_for_windows(out, 10)
    freeze(engine.pid)
    since = time.monotonic()
    tracer.wait_to_say("is in state stopped")
    engine.process.send_signal(signal.SIGCONT)
    stopped_ms = (time.monotonic() - since) * 1e3
    engine.await_answer()
    tracer.stop()
    blames(out, "stopped", stopped_ms)


def test_a_slow_window_on_the_cpu_has_its_sampled_stack(puppet, trace, out):
    target = puppet()
    tracer = trace("--pid", target.pid, "-o", out)
    target.do("loop request " + "begin spin=2000 end " * 200 + "begin spin=300000 end finish")
    tracer.stop()
    slow = context(out, ctx.Span)[-1]
    samples = [sample for sample in context(out, ctx.Sample) if sample.time_ns > slow.start_ns]
    assert len(samples) > 15 and len(context(out, ctx.Sample)) < len(samples) + 10
    assert all("puppet_serve (puppet)" in stack for stack in stacks_of(out, samples))
    assert "puppet_spin" in run(READER, "why", out).stdout


def test_spinning_in_a_gpu_driver_is_gpu_wait(puppet, trace, out):
    target = puppet(env={"LD_PRELOAD": TEST_BIN / "libcuda.so.1"})
    tracer = trace("--pid", target.pid, "-o", out)
    target.do("loop request " + "begin spin=3000 driver=20000 end " * 70 + "finish")
    tracer.stop()
    assert causes_of(out)[1]["gpu_wait"] == pytest.approx(70 * 20, rel=0.15)


def test_the_context_grows_with_windows_and_not_with_switches(puppet, trace, out):
    target = puppet()
    tracer = trace("--pid", target.pid, "-o", out)
    target.do("loop request begin " + "nap=1 " * 5000 + "end finish")
    tracer.stop()
    assert context(out, ctx.Span)[-1].self_ns["sleep"] > 5000 * 1000
    assert len(ctx.read_ctx(f"{out}.ctx")) < 200


@pytest.fixture
def render(root, tmp_path_factory, out):
    """Captures a small scene, for which the driver's own cache is already warm."""
    def capture(*options, before=()):
        command = [RENDERER, "--width", 64, "--height", 32, *options]
        env = {"XDG_CACHE_HOME": tmp_path_factory.getbasetemp(), "LP_NUM_THREADS": 1}
        run(*command, env=env)
        run(TRACER, "-o", out, "--slow-ms", 0, "--", *before, *command, env=env)
        return [event for frame in read_frames(out) for event in frame.events if event.type == 1]

    return capture


def test_a_slow_compile(render, out):
    required = render("--hybrid", "off", "--library", 6000, "--draws", 4, "--new-every", 1,
                      "--custom-every", 0, "--frames", 10)
    blames(out, "shader_compile", sum(job.c - job.b for job in required) / 1e3)


def test_a_compile_stuck_in_the_queue(render, out):
    required = render("--fifo", "--workers", 1, "--library", 3000, "--draws", 11, "--new-every", 1,
                      "--custom-every", 8, "--frames", 40)
    blames(out, "compile_queue", sum(job.b - job.a for job in required) / 1e3)


def test_a_quiet_renderer_with_a_frame_limiter_is_healthy(render, out, tmp_path):
    render("--hybrid", "off", "--new-every", 0, "--draws", 3, "--fps", 60, "--frames", 100,
           "--cache-dir", tmp_path / "shaders")
    why, causes = causes_of(out)
    assert why["healthy"], why["verdict"]
    assert next(iter(causes)) == "pacing" and causes.get("sleep", 0) < 0.02 * why["wall_ms"]


def test_a_renderer_beside_a_busy_neighbour_is_not_shaders(spawn, trace, out, tmp_path):
    renderer = spawn(*PINNED, RENDERER, "--frames", 0, "--new-every", 0, "--draws", 200,
                     env={"XDG_CACHE_HOME": tmp_path})
    warm = tmp_path / "warm.csv"
    tracer = trace("--pid", renderer.pid, "-o", warm, "--wait", "--slow-ms", 0)
    wait_until(lambda: warm.read_text().count("frame,") > 20, "the first compiles to be over")
    tracer.stop()
    for _ in range(3):
        spawn(*PINNED, "sha256sum", "/dev/zero")
    trace("--pid", renderer.pid, "-o", out, "--duration", 2).wait()
    assert re.search("not shaders.*sha256sum|sha256sum.*not shaders", blames(out, "run_queue"),
                     re.I | re.S)


def test_a_neighbour_that_comes_is_named_though_own_threads_queue_too(spawn, trace, model, out):
    both = ["taskset", "-c", ",".join(map(str, sorted(os.sched_getaffinity(0))[:2]))]
    engine = Engine(spawn, model, "--threads", 3, before=both).serve()
    tracer = trace("--pid", engine.pid, "-o", out)
    engine.serve()
    for _ in range(2):
        spawn(*both, "sha256sum", "/dev/zero")
    engine.serve()
    tracer.stop()
    assert "a neighbour had it: sha256sum" in read_json("why", out)["verdict"]
