"""The tracer itself: how fast it comes and goes, what it keeps up with, and what it uses."""
from __future__ import annotations

import re
import time
from pathlib import Path

from results import Figure, Row, row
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
    return [row("from start to `tracing`", start, "", "0.3 s", start.median <= 0.3),
            row("from Ctrl-C to exit", stop, "", "0.7 s", stop.median <= 0.7)]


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
                   not lost and written >= rate * SUSTAIN_S and reached >= 0.99 * rate * each)

    return [bench("windows", "window", 100000, 1, "100,000"),
            bench("event rows, with `--slow-ms 0`,", "frame", 200, 10000, "2 million")]


def megabytes(pid: int) -> float:
    """Resident memory, in which the ring counts twice, and every other map's kernel memory."""
    resident = int(re.findall(r"VmRSS:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[0]) * 1024
    infos = [path.read_text() for path in Path(f"/proc/{pid}/fdinfo").iterdir()]
    maps = {re.findall(r"map_id:\s+(\d+)", info)[0]: int(re.findall(r"memlock:\s+(\d+)", info)[0])
            for info in infos if "map_id:" in info and "map_type:\t27\n" not in info}
    return (resident + sum(maps.values())) / 1e6


def footprint(rig: Rig) -> list[Row]:
    workload = Workload(rig)
    pid = Tracer(rig, workload.pid).process.pid

    def cpu_ns() -> int:
        return int(Path(f"/proc/{pid}/schedstat").read_text().split()[0])

    workload.time("window", 50 * 5, 50)
    early, before, began = megabytes(pid), cpu_ns(), time.monotonic()
    workload.time("window", 50 * 45, 50)
    percent = (cpu_ns() - before) / (time.monotonic() - began) / 1e7
    late = megabytes(pid)
    return [Row("the tracer at 50 windows a second", f"{percent:.2f}% of a core", "under 0.5%",
                percent < 0.5),
            Row("its memory with its maps, after 5 s and after 50 s",
                f"{early:.1f} MB, {late:.1f} MB",
                "under 40 MB, no growth", late < 40 and late - early < 0.1)]
