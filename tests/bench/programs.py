"""What tracing costs whole programs: the engine, the renderer and a bystander."""
from __future__ import annotations

import os
import re
import statistics
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

from results import Figure, Row, median_interval, row
from rig import WORK_CPU, Rig, Tracer, Workload, ask, pinned

ROUNDS = 50


def off_on_off(what: str, unit: str, measure: Callable[[bool], float], percent: float = 0.2,
               within_spread: bool = True) -> Row:
    """`measure` takes whether to trace, and gives a time. Each traced run is set against the mean
    of the untraced runs on its two sides."""
    measure(False)
    off, on = [measure(False)], []
    for _ in range(ROUNDS):
        on.append(measure(True))
        off.append(measure(False))
    sides = list(zip(off, off[1:]))
    changes = [100 * (2 * traced / (a + b) - 1) for traced, (a, b) in zip(on, sides)]
    spread = statistics.median(200 * abs(a - b) / (a + b) for a, b in sides)
    change = statistics.median(changes)
    low, high = median_interval(changes)
    measured = (f"{statistics.median(off):.2f} {unit} off; on {change:+.1f}% (95%: {low:+.1f} to "
                f"{high:+.1f}); two off runs differ by {spread:.1f}%")
    return Row(what, measured, f"{percent}%" + ", or that spread" * within_spread,
               change <= max(percent, spread * within_spread), changes)


def traced(rig: Rig, pid: int, work: Callable[[], float]) -> Callable[[bool], float]:
    def measure(on: bool) -> float:
        tracer = Tracer(rig, pid) if on else None
        result = work()
        assert not tracer or tracer.stop()[1] == 0
        return result

    return measure


def engine(rig: Rig) -> list[Row]:
    model = rig.path(".gguf")
    subprocess.run([rig.program("wtrace-engine"), "make-model", "-o", model, "--size-mib", "160",
                    "--experts-used", "16"], check=True, capture_output=True)

    def bench(what: str, unit: str, prompt: str, tokens: int) -> Row:
        process = rig.start(*pinned(WORK_CPU), rig.program("wtrace-engine"), "--model", model,
                            "--prompts", "-", "-n", tokens, "--threads", 1, stdin=subprocess.PIPE,
                            stdout=subprocess.DEVNULL, stderr=subprocess.PIPE,
                            env={"STRATA_DECODE_TIMING": "1"})

        def request() -> float:
            began = time.monotonic()
            ask(process, prompt)
            assert process.stderr
            window_ms = float(re.findall(r"([\d.]+) ms/window", process.stderr.readline())[0])
            return window_ms if tokens > 1 else (time.monotonic() - began) * 1e3 - window_ms

        return off_on_off(what, unit, traced(rig, process.pid, request))

    return [bench("the engine's decoding, with the kernel's causes", "ms a window", "a", 10),
            bench("its prompt", "ms", "once upon a time", 1)]


def renderer(rig: Rig) -> list[Row]:
    command = [rig.program("wtrace-renderer"), "--frames", "80", "--draws", "3000",
               "--new-every", "0", "--hybrid", "off", "--cache-dir", str(rig.path())]

    def frames(on: bool) -> float:
        tracer = [rig.program("wtrace-bpf"), "-o", str(rig.path(".csv")), "--"] * on
        process = rig.start(*tracer, *command, env={"XDG_CACHE_HOME": str(rig.scratch)},
                            stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        said = process.communicate()[0]
        return float(re.findall(r"p50 ([\d.]+)", said)[0])

    return [off_on_off("the renderer's median frame, with the kernel's causes", "ms", frames)]


def llama(rig: Rig) -> list[Row]:
    """Nearly all of the adapter's traps lie between two decodes, which llama.cpp times apart."""
    program = Path(os.environ.get("WTRACE_LLAMA", "")) / "bin/llama-completion"
    what, tokens, model = "added to a token of llama.cpp, between decodes", 256, rig.path(".gguf")
    if not program.exists():
        return [Row(what, "not measured: no llama.cpp in `WTRACE_LLAMA`")]
    subprocess.run([rig.program("wtrace-engine"), "make-model", "-o", model, "--size-mib", "24"],
                   check=True, capture_output=True)

    def between(*tracer: object) -> float:
        said = rig.start(*tracer, program, "-m", model, "-p", "a", "-n", tokens, "-t", 1,
                         "-no-cnv", "--ignore-eos", "--perf", stdin=subprocess.DEVNULL,
                         stdout=subprocess.DEVNULL, stderr=subprocess.PIPE).communicate()[1]
        parts = re.findall(r"(?:sampling|unaccounted) time = +([\d.]+) ms", said)
        if len(parts) < 2:  # now and then it exits before its log thread has printed them
            assert "n_predict" in said, said
            return between(*tracer)
        return 1e3 * sum(map(float, parts)) / tokens

    added = [between(rig.program("wtrace-bpf"), "-o", rig.path(".bin"), "--") - between()
             for _ in range(11)]
    return [row(what, Figure(added, "µs"))]


def bystander(rig: Rig) -> list[Row]:
    workload = Workload(rig)

    def ping_pong() -> float:
        workload.time("window", 1)  # the scheduler's program starts work at the first probe
        said = subprocess.run([*pinned(WORK_CPU), "perf", "bench", "sched", "pipe", "-l", "20000"],
                              check=True, capture_output=True, text=True).stdout
        return float(re.findall(r"([\d.]+) usecs/op", said)[0])

    return [off_on_off("`perf bench sched pipe`, while another process is traced", "µs",
                       traced(rig, workload.pid, ping_pong), 4, False)]


def kernel_events(rig: Rig) -> list[Row]:
    """What the kernel's causes add to each fault and switch, in the target and in a bystander."""
    target, other = Workload(rig), Workload(rig)
    rows = []
    for what, job in (("a minor page fault", "page_fault"),
                      ("a round trip between two threads", "round_trip")):
        off, added, added_to_other = [], [], []
        for _ in range(15):
            before = [each.time(job, 2560) for each in (target, other)]
            tracer = Tracer(rig, target.pid)
            during = [each.time(job, 2560) for each in (target, other)]
            tracer.stop()
            off.append(before[0])
            added.append(during[0] - before[0])
            added_to_other.append(during[1] - before[1])
        rows.append(row(f"added to {what} in the target", Figure(added, "ns"),
                        f"to a bystander's, {Figure(added_to_other, 'ns')}; untraced it takes "
                        f"{Figure(off, 'ns')}"))
    return rows
