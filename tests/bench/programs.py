"""What tracing costs whole programs: the engine, the renderer and a bystander."""
from __future__ import annotations

import re
import statistics
import subprocess
import time
from collections.abc import Callable

from results import Row, mean_interval
from rig import WORK_CPU, Rig, Tracer, Workload, ask, pinned

ROUNDS = 30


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
    mean, half = mean_interval(changes)
    measured = (f"{statistics.median(off):.2f} {unit} off; on {change:+.2f}% (mean {mean:+.2f}% "
                f"± {half:.2f}); two off runs differ by {spread:.2f}%")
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
    subprocess.run([rig.program("wtrace-engine"), "make-model", "-o", model, "--size-mib", "320",
                    "--experts-used", "16"], check=True, capture_output=True)

    def bench(what: str, unit: str, prompt: str, tokens: int, per: int) -> Row:
        process = rig.start(*pinned(WORK_CPU), rig.program("wtrace-engine"), "--model", model,
                            "--prompts", "-", "-n", tokens, "--threads", 1, stdin=subprocess.PIPE,
                            stdout=subprocess.DEVNULL, stderr=subprocess.PIPE,
                            env={"STRATA_DECODE_TIMING": "1"})

        def request() -> float:
            began = time.monotonic()
            ask(process, prompt)
            assert process.stderr and "decode timing" in process.stderr.readline()
            return (time.monotonic() - began) * 1e3 / per

        return off_on_off(what, unit, traced(rig, process.pid, request))

    return [bench("the engine's decoding, with the kernel's causes", "ms a window", "a", 30, 30),
            bench("its prompt", "ms", "once upon a time " * 4, 1, 1)]


def renderer(rig: Rig) -> list[Row]:
    command = [rig.program("wtrace-renderer"), "--frames", "60", "--new-every", "0",
               "--hybrid", "off"]

    def frames(on: bool) -> float:
        tracer = [rig.program("wtrace-bpf"), "-o", str(rig.path(".csv")), "--"] * on
        process = rig.start(*tracer, *command, env={"XDG_CACHE_HOME": str(rig.scratch)},
                            stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        said = process.communicate()[0]
        return float(re.findall(r"p50 ([\d.]+)", said)[0])

    return [off_on_off("the renderer's median frame, with the kernel's causes", "ms", frames)]


def bystander(rig: Rig) -> list[Row]:
    workload = Workload(rig)

    def ping_pong() -> float:
        workload.time("window", 1)  # the scheduler's program starts work at the first probe
        said = subprocess.run([*pinned(WORK_CPU), "perf", "bench", "sched", "pipe", "-l", "100000"],
                              check=True, capture_output=True, text=True).stdout
        return float(re.findall(r"([\d.]+) usecs/op", said)[0])

    return [off_on_off("`perf bench sched pipe`, while another process is traced", "µs",
                       traced(rig, workload.pid, ping_pong), 4, False)]
