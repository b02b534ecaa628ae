"""What it costs to watch a cgroup, and whether that stays flat."""
from __future__ import annotations

import json
import os
import signal
import statistics
import subprocess
import sys
import time
from pathlib import Path

from results import Figure, Row, judge, row, worst
from rig import Rig, Tracer, Workload, ask, hooks

sys.path.append(str(Path(__file__).parents[1]))
from support.cgroup import Cgroup  # noqa: E402

SOAK_MINUTES = 20


def watch(rig: Rig) -> tuple[Cgroup, Tracer]:
    group = Cgroup("cpu")
    rig.callback(group.remove)
    return group, Tracer(rig, group.folder, "--metrics", "127.0.0.1:0", "--disk-mib", 4, pin=False)


def percent_of_a_core(tracer: Tracer, with_bpf: bool) -> Figure:
    def used_ns() -> int:
        return tracer.cpu_ns() + with_bpf * tracer.bpf_work()[1]

    samples = []
    for _ in range(7):
        before, began = used_ns(), time.monotonic_ns()
        time.sleep(3)
        samples.append(100 * (used_ns() - before) / (time.monotonic_ns() - began))
    return Figure(samples, "% of a core")


def many_targets(rig: Rig) -> list[Row]:
    group, tracer = watch(rig)
    with hooks(rig, "statistics"):
        time.sleep(2)
        idle = percent_of_a_core(tracer, True)
        for workload in [Workload(rig, before=group.wrapper()) for _ in range(10)]:
            ask(workload.process, "window 100000 50")
        time.sleep(20)  # the recorder's memory fills
        busy = percent_of_a_core(tracer, True)
    megabytes = tracer.megabytes()
    return [row("`--cgroup` with 10 targets at 50 windows a second, BPF included", busy,
                f"{megabytes:.0f} MB", "2% and 100 MB",
                worst(judge(busy.samples, 2), judge([megabytes], 100))),
            row("… with no target", idle, "", "0.1%", judge(idle.samples, 0.1))]


def soak(rig: Rig) -> list[Row]:
    """One target is restarted each second, and another starts and ends threads."""
    def holdings() -> tuple[float, int, int]:
        return tracer.megabytes(), len(os.listdir(f"/proc/{tracer.process.pid}/fd")), \
            tracer.map_entries()

    def start_puppet() -> subprocess.Popen[str]:
        return subprocess.Popen([*group.wrapper(), rig.build / "test-bin/puppet"], text=True,
                                stdin=subprocess.PIPE, stdout=subprocess.DEVNULL)

    group, tracer = watch(rig)
    steady, held, began = rig.enter_context(start_puppet()), [], time.monotonic()
    ask(steady, "renderer")
    for second in range(60 * SOAK_MINUTES):
        ask(steady, "compile nap=18000 flips=1 " * 50)
        with start_puppet() as brief:
            ask(brief, "loop request" + " begin nap=15000 end" * 50)
        held.append(holdings())
        time.sleep(max(began + second + 1 - time.monotonic(), 0))
    ask(steady, "nap=18000 flips=1 " * 500)
    time.sleep(5)
    steady.send_signal(signal.SIGSTOP)
    time.sleep(0.9)
    steady.send_signal(signal.SIGCONT)
    time.sleep(1)
    tracer.stop()
    incidents = [json.loads(line) for line in tracer.printed.read_text().splitlines()]
    last = [line for line in incidents if line["event"] == "incident" and line["pid"] == steady.pid]
    early, late = ([statistics.median(column) for column in zip(*part)]
                   for part in (held[240:480], held[-240:]))
    return [*(Row(f"soak: median {what} in minutes 4 to 8, and 16 to 20", f"{a:,.0f}, {b:,.0f}",
                  "flat: under 10% more", judge([b / a], 1.1))
              for what, a, b in zip(("MB", "descriptors", "entries in BPF's hash maps"), early,
                                    late)),
            Row("soak: a stop planted at the end", last[-1]["cause"], "stopped",
                judge([last[-1]["cause"] != "stopped"], 0))]
