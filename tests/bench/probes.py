"""What one probe costs, beside the peers that record the same data."""
from __future__ import annotations

from functools import partial

from results import Figure, Row, interleaved, judge, row, worst
from rig import Rig, Tracer, Workload, attach_bpftrace, start_lttng

ROUNDS = 21
FRAME_EVENTS = 10000

# Each keeps the latest records in a ring, as a snapshot session and our SDK do.
BPFTRACE_EVENTS = """struct event { unsigned long words[10]; };
    PROBE:event { $slot = @n; @n = ($slot + 1) & 16383;
                  @rows[$slot] = ((struct event *)LAST_ARGUMENT)->words; }
    END { clear(@rows); }"""
BPFTRACE_WINDOWS = """struct data { unsigned long words[42]; };
    PROBE:window_end { @records[arg1 & 16383] = ((struct data *)LAST_ARGUMENT)->words; }
    END { clear(@records); }"""


def per_event(workload: Workload, job: str, frames: int, rate: int = 0) -> float:
    return workload.time(job, frames, rate) / FRAME_EVENTS


def off(rig: Rig) -> list[Row]:
    idle = Workload(rig)
    got = interleaved(ROUNDS, "ns", {job: partial(per_event, idle, job, 2000)
                                     for job in ("no_probes", "frame")})
    more = Figure([a - b for a, b in zip(got["frame"].samples, got["no_probes"].samples)], "ns")
    return [row("a probe site that is off, beyond no probe", more, "", "1 ns",
                judge(more.samples, 1))]


def events(rig: Rig) -> list[Row]:
    start_lttng(rig)
    ours, lttng, bpftrace = Workload(rig), Workload(rig), Workload(rig)
    own = Workload(rig, {"XEMU_VK_HYBRID_TRACE": str(rig.path())})
    Tracer(rig, ours.pid)
    attach_bpftrace(rig, bpftrace, BPFTRACE_EVENTS)
    got = interleaved(ROUNDS, "ns", {
        "ours": partial(per_event, ours, "frame", 100),
        "own": partial(per_event, own, "frame", 100),
        "lttng": partial(per_event, lttng, "lttng_frame", 30),
        "bpftrace": partial(per_event, bpftrace, "frame", 3)})
    to_lttng = got["ours"].over(got["lttng"], "× LTTng-UST")
    to_bpftrace = got["ours"].over(got["bpftrace"], "× bpftrace")
    return [row("a per-draw event, attached, in frames of 10,000", got["ours"],
                f"{to_lttng}; {to_bpftrace}", "0.16 × and 0.04 ×",
                worst(judge(to_lttng.samples, 0.16), judge(to_bpftrace.samples, 0.04))),
            row("… through `XEMU_VK_HYBRID_TRACE`", got["own"]),
            row("… through LTTng-UST", got["lttng"]),
            row("… through bpftrace", got["bpftrace"])]


def windows(rig: Rig) -> list[Row]:
    start_lttng(rig)
    ours, bare, lttng, bpftrace = (Workload(rig) for _ in range(4))
    own = Workload(rig, {"STRATA_WINDOW_TRACE": str(rig.path())})
    tracer = Tracer(rig, ours.pid, "--no-kernel")
    attach_bpftrace(rig, bare, "PROBE:bare { }")
    attach_bpftrace(rig, bpftrace, BPFTRACE_WINDOWS)
    jobs = {"ours": (ours, "window"), "bare": (bare, "bare_trap"), "own": (own, "window"),
            "lttng": (lttng, "lttng_window"), "bpftrace": (bpftrace, "window")}
    warm = interleaved(ROUNDS, "ns", {name: partial(workload.time, job, 10000)
                                      for name, (workload, job) in jobs.items()})
    cold = interleaved(ROUNDS, "ns", {name: partial(workload.time, f"cold_{job}", 5)
                                      for name, (workload, job) in jobs.items()})
    assert tracer.stop()[1] == 0, "a lost window is cheaper than a real one"
    tracer = Tracer(rig, ours.pid)
    kernel = [interleaved(ROUNDS, "ns", {job: partial(ours.time, job, count)})[job]
              for job, count in (("window", 10000), ("cold_window", 5))]
    assert tracer.stop()[1] == 0
    traps = warm["ours"].over(warm["bare"], "bare traps")
    return [row("a window, attached, with `--no-kernel`", warm["ours"],
                f"{traps}; cold {cold['ours']}", "2.5 bare traps", judge(traps.samples, 2.5)),
            row("… with the kernel's causes", kernel[0], f"cold {kernel[1]}"),
            *(row(what, warm[name], f"cold {cold[name]}") for name, what in [
                ("own", "… through `STRATA_WINDOW_TRACE`"), ("lttng", "… through LTTng-UST"),
                ("bpftrace", "… through bpftrace"), ("bare", "a bare trap")])]


def slow_frame(rig: Rig) -> list[Row]:
    workload = Workload(rig)
    tracer = Tracer(rig, workload.pid, "--slow-ms", 0)
    got = interleaved(ROUNDS, "µs", {"": lambda: workload.time("full_frame", 3, 20) / 1e3})[""]
    assert tracer.stop()[1] == 0
    return [row("submitting 16,384 rows, on the render thread", got, "", "under 1 ms",
                judge(got.samples, 1000))]
