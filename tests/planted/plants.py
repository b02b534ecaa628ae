"""Draws an instance of a kind of cause, traces it, and says whether the verdict is right."""
import json
import os
import random
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from support.cgroup import Cgroup
from support.paths import READER, TEST_BIN, TRACER
from support.process import run

FUNCTIONS = ("rebuild_index", "flush_journal", "scan_folders", "compact_heap", "resolve_host",
             "decode_texture")
NAMES = ("indexer", "telemetry", "asset_loader", "net io", "uploader-3", "cache_gc", "spellcheck")
BEATS_MS = (1000 / 60, 1000 / 50, 1000 / 30, 1000 / 24)
SECONDS = 2


@dataclass
class Kind:
    """What the first culprit must be. `who` is its key that holds the drawn name."""
    cause: str = ""
    who: str = ""
    has_function: bool = True
    words: tuple[str, ...] = ()
    size_ms: tuple[float, float] = (40, 140)
    unit: str = ""


HITCH = Kind("on_cpu", size_ms=(10, 60))
CAUSES = {
    "pipe": Kind("sleep", "process", words=("pipe",)),
    "unix_socket": Kind("on_cpu", "process", words=("socket",)),
    "tcp": Kind("on_cpu", "process", words=("127.0.0.1:",)),
    "epoll": Kind("sleep", "thread", words=("epoll",)),
    "mutex": Kind("", "thread", words=("lock",)),
    "pi_mutex": Kind("", "thread"),
    "chain": Kind("", "thread", words=("`relay`", "lock")),
    "rwlock": Kind("sleep", "thread"),
    "file_lock": Kind("sleep", "process", words=("{path}", "lock")),
    "child": Kind("on_cpu", "process"),
    "short_sleeps": Kind("sleep"),
    "spin_for_sleeper": Kind("sleep", "thread", words=("spun",)),
    "spin_for_starved": Kind("run_queue", "process", False, ("`worker`",)),
    "mmap_lock": Kind("on_cpu", "thread", False, ("lock in the kernel",), (80, 140)),
    "neighbour": Kind("run_queue", "process", False, ("neighbour",)),
    "real_time": Kind("run_queue", "process", False, ("real-time",)),
    "nice": Kind("run_queue", "process", False, ("nice",)),
    "idle_policy": Kind("run_queue", "process", False, ("SCHED_IDLE",)),
    "affinity": Kind("run_queue", "", False, ("affinity",)),
    "quota": Kind("cpu_throttled", "", False, ("quota",)),
    "stop": Kind("stopped", "process", False),
    "sync": Kind("disk", "", False, ("{path}", "fdatasync")),
    "cold_cache": Kind("page_fault", "", False, ("{path}", "cold")),
    "memory_limit": Kind("", "", False, ("{path}", "limit of {mib} MiB")),
    "oom_kill": Kind("", "", False, ("OOM", "limit of {mib} MiB")),
    "hitch": HITCH,
    "worker_hitch": Kind("on_cpu", "thread", size_ms=HITCH.size_ms),
    "freeze": Kind("on_cpu", words=("One stall",), size_ms=(300, 700)),
    "step": Kind("on_cpu", words=("slower from",), size_ms=(3.5, 12)),
    "drift": Kind("on_cpu", words=("drift",), size_ms=(8, 20)),
    "uneven": Kind("on_cpu", words=("neven",), size_ms=(15, 30), unit="frames"),
}
PACED = ("limiter", "timed_wait", "timer", "compositor", "pacing_thread")
HEALTHY = {**{name: Kind(unit="frames") for name in PACED}, "larger_batch": Kind(unit="windows"),
           **dict.fromkeys(("plain", "quick_service", "pool", "spinning_pool", "bystander"),
                           Kind())}


@dataclass
class Plant:
    kind: str
    unit: str
    work_ms: float
    size_ms: float
    every_ms: float
    function: int
    depth: int
    name: str
    mib: int
    cpus: float
    path: Path = field(repr=False)


def draw(kind: str, dice: random.Random, folder: Path) -> Plant:
    """`folder` must be on a disk."""
    like = {**CAUSES, **HEALTHY}[kind]
    size_ms = dice.choice(BEATS_MS) if kind in PACED else dice.uniform(*like.size_ms)
    return Plant(kind, like.unit or dice.choice(("frames", "windows")), dice.uniform(3, 8), size_ms,
                 dice.uniform(250, 450), dice.randrange(len(FUNCTIONS)), dice.randrange(20),
                 dice.choice(NAMES), dice.randrange(32, 64), dice.uniform(0.3, 0.7),
                 folder / f"data-{dice.randrange(1000)}.db")


def write_cold(path: Path, mib: int) -> None:
    with open(path, "wb") as file:
        file.write(bytes(range(256)) * (mib << 12))
        file.flush()
        os.fsync(file)
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def capture(plant: Plant, out: Path) -> Any:
    """Returns the JSON of `wtrace why`."""
    group = None
    if plant.kind in ("cold_cache", "memory_limit"):
        write_cold(plant.path, 2 * plant.mib)
    if plant.kind == "quota":
        group = Cgroup("cpu")
        group.limit_cpus(plant.cpus)
    elif plant.kind in ("memory_limit", "oom_kill"):
        group = Cgroup("memory")
        group.limit_memory(plant.mib)
    try:
        run(TRACER, "-o", out, "--", *(group.wrapper() if group else []),
            TEST_BIN / f"planted_{plant.unit}", plant.kind, plant.work_ms, plant.size_ms,
            plant.every_ms, SECONDS, plant.function, plant.depth, plant.name, plant.path,
            status=int(plant.kind == "oom_kill"))
    finally:
        plant.path.unlink(missing_ok=True)
        if group:
            group.remove()
    return json.loads(run(READER, "why", out, "--json").stdout)


def grade(plant: Plant, why: Any) -> str:
    """One of "right", "missed", "wrong culprit" and "false alarm"."""
    if plant.kind in HEALTHY:
        return "right" if why["healthy"] is True else "false alarm"
    if why["healthy"] is not False:
        return "missed"
    kind, first = CAUSES[plant.kind], (why["culprits"] or [{}])[0]
    wanted = {"cause": kind.cause, kind.who: kind.who and plant.name,
              "function": kind.has_function and FUNCTIONS[plant.function]}
    said = all(word.format(path=plant.path, mib=plant.mib) in why["verdict"] for word in kind.words)
    named = all(first.get(key) == value for key, value in wanted.items() if value)
    return "right" if said and named else "wrong culprit"
