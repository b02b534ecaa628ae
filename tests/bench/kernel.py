"""What the kernel's causes add to a switch and a fault, beside the tools that people use today."""
from __future__ import annotations

import signal
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from pathlib import Path

from results import Change, Figure, Row, judge, row, worst
from rig import TRACER_CPU, Rig, Tracer, Workload, hooks, pinned, tracing

ROUNDS = 31
Contender = Callable[[], AbstractContextManager[object]]


@contextmanager
def peer(rig: Rig, is_ready: Callable[[int], bool], *command: object) -> Iterator[None]:
    process = rig.start(*pinned(TRACER_CPU), *command, stdout=subprocess.DEVNULL,
                        stderr=subprocess.PIPE)
    while not is_ready(process.pid):
        assert process.poll() is None, process.communicate()[1]
        time.sleep(0.02)
    yield
    process.send_signal(signal.SIGINT)
    process.communicate()


def offcputime(rig: Rig, pid: int) -> AbstractContextManager[None]:
    def is_attached(own: int) -> bool:
        return "bpf_link" in subprocess.run(["ls", "-l", f"/proc/{own}/fd"], capture_output=True,
                                            text=True).stdout

    return peer(rig, is_attached, "offcputime", "-p", pid)


def perf(rig: Rig, pid: int) -> AbstractContextManager[None]:
    """It needs tracefs, which is mounted for it alone. It polls once it records."""
    def is_recording(own: int) -> bool:
        return "poll" in Path(f"/proc/{own}/wchan").read_text()

    return peer(rig, is_recording, "unshare", "--mount", "sh", "-c",
                'mount -t tracefs none /sys/kernel/tracing 2>/dev/null; exec "$@"', "sh",
                "perf", "record", "-q", "-N", "-B", "--no-bpf-event", "-e", "sched:sched_switch",
                "-e", "sched:sched_waking", "-g", "-p", pid, "-o", rig.scratch / "perf.data")


def changes(work: Callable[[], float], contenders: dict[str, Contender]) -> dict[str, Change]:
    """Each contender in turn, with an untraced run on each side of it."""
    def measure() -> float:
        return statistics.median(work() for _ in range(7))

    got = {name: Change() for name in contenders}
    before = measure()
    for _ in range(ROUNDS):
        for name, contender in contenders.items():
            with contender():
                traced = measure()
            after = measure()
            got[name].add(before, traced, after)
            before = after
    return got


def in_bpf(rig: Rig, workload: Workload, job: str, pid: int) -> str:
    with hooks(rig, "statistics"), tracing(rig, pid) as tracer:
        before = tracer.bpf_work()[1]
        workload.time(job, 100000)
        return f"{(tracer.bpf_work()[1] - before) / 100000:,.0f} ns in BPF"


def round_trips(rig: Rig) -> list[Row]:
    target, other = Workload(rig), Workload(rig)
    own = changes(partial(target.time, "round_trip", 2000), {
        "ours": partial(tracing, rig, target.pid),
        "`offcputime`": partial(offcputime, rig, target.pid),
        "`perf record`": partial(perf, rig, target.pid)})
    ours = own.pop("ours")
    beside = changes(partial(other.time, "round_trip", 2000), {
        "ours": partial(tracing, rig, target.pid), "empty": partial(hooks, rig, "empty")})
    over = [a - 1.2 * b for a, b in zip(beside["ours"].percents, beside["empty"].percents)]
    cheaper = [judge([a - b for a, b in zip(ours.percents, theirs.percents)], 0)
               for theirs in own.values()]
    return [Row("a round trip between two of the target's threads",
                f"{ours.of('ns')}; {in_bpf(rig, target, 'round_trip', target.pid)}",
                "+25%, and under both peers", worst(judge(ours.percents, 25), *cheaper),
                ours.percents),
            *(Row(f"… with {name}", str(theirs), samples=theirs.percents)
              for name, theirs in own.items()),
            Row("a bystander's round trip",
                f"{beside['ours']}; {in_bpf(rig, other, 'round_trip', target.pid)}",
                "1.2 × the next row", judge(over, 0), beside["ours"].percents),
            Row("… with empty programs on the same hooks", str(beside["empty"]),
                samples=beside["empty"].percents)]


def page_faults(rig: Rig) -> list[Row]:
    target, other = Workload(rig), Workload(rig)

    @contextmanager
    def faulting() -> Iterator[None]:
        with tracing(rig, target.pid):
            target.time("page_fault", 100000)
            yield

    own = changes(partial(target.time, "page_fault", 5120), {"": faulting})[""]
    beside = changes(partial(other.time, "page_fault", 5120),
                     {"calm": partial(tracing, rig, target.pid), "faulting": faulting})
    return [Row("a minor page fault in the target", own.of("ns"), "+15%", judge(own.percents, 15),
                own.percents),
            Row("a bystander's page fault", str(beside["calm"]), "nothing measurable",
                "**missed**" if beside["calm"].interval()[0] > 0 else "met",
                beside["calm"].percents),
            Row("… while the target has many too", str(beside["faulting"]),
                samples=beside["faulting"].percents)]


def context(rig: Rig) -> list[Row]:
    model, sizes, lost = rig.model(96, 8), [], 0
    for threads in (1, 1, 1, 64):
        engine = rig.start(rig.program("wtrace-engine"), "--model", model, "--prompt", "a",
                           "--repeat", 0, "--threads", threads, stdout=subprocess.PIPE)
        assert engine.stdout and engine.stdout.read(1)
        tracer = Tracer(rig, engine.pid, "--duration", 10, pin=False)
        tracer.process.wait()
        engine.kill()
        summary = rig.read(tracer.out)
        if threads == 1:
            sizes.append(Path(f"{tracer.out}.ctx").stat().st_size / summary["windows"])
        lost += summary["capture"]["context_lost"]
    return [row("`.ctx` for a window of the engine, with all evidence", Figure(sizes, "bytes"), "",
                "80", judge(sizes, 80)),
            Row("context records lost, with 64 busy threads too", str(lost), "none",
                judge([lost], 0))]
