"""The tracer itself: how fast it comes and goes, what it keeps up with, and what it uses."""
from __future__ import annotations

import time

from results import Figure, Row, judge, row, worst
from rig import Rig, Tracer, Workload

SUSTAIN_S = 5


def start_and_stop(rig: Rig) -> list[Row]:
    workload = Workload(rig)
    tracers = []
    for _ in range(11):
        tracers.append(Tracer(rig, workload.pid, pin=False))
        workload.time("window", 100)
        tracers[-1].stop()
    start = Figure([tracer.start_s for tracer in tracers], "s")
    stop = Figure([tracer.stop_s for tracer in tracers], "s")
    return [row("from start to `tracing`", start, "", "0.3 s", judge(start.samples, 0.3)),
            row("from Ctrl-C to exit", stop, "", "0.7 s", judge(stop.samples, 0.7))]


def sustained(rig: Rig) -> list[Row]:
    def bench(what: str, job: str, rate: int, each: int, target: str) -> Row:
        workload = Workload(rig)
        tracer = Tracer(rig, workload.pid, "--slow-ms", 0)
        began = time.monotonic()
        workload.time(job, rate * SUSTAIN_S, rate)
        reached = rate * each * SUSTAIN_S / (time.monotonic() - began)
        written, lost = tracer.stop()
        return Row(f"{what} a second, for {SUSTAIN_S} s", f"{reached:,.0f}, with {lost} lost",
                   f"{target}, none lost",
                   worst(judge([lost + max(rate * SUSTAIN_S - written, 0)], 0),
                         judge([rate * each / reached], 1.01)))

    return [bench("windows", "window", 100000, 1, "100,000"),
            bench("event rows, with `--slow-ms 0`,", "frame", 200, 10000, "2 million")]


def footprint(rig: Rig) -> list[Row]:
    workload = Workload(rig)
    tracer = Tracer(rig, workload.pid)
    workload.time("window", 50 * 5, 50)
    early, percents = tracer.megabytes(), []
    for _ in range(9):
        before, began = tracer.cpu_ns(), time.monotonic_ns()
        workload.time("window", 50 * 5, 50)
        percents.append(100 * (tracer.cpu_ns() - before) / (time.monotonic_ns() - began))
    late = tracer.megabytes()
    return [row("the tracer at 50 windows a second", Figure(percents, "% of a core"), "", "0.5%",
                judge(percents, 0.5)),
            Row("its memory with its maps, after 5 s and after 50 s",
                f"{early:.1f} MB, {late:.1f} MB", "under 40 MB, no growth",
                worst(judge([late], 40), judge([late - early], 0.1)))]
