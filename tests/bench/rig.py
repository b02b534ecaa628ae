"""The processes of a benchmark: workloads on one CPU, and their tracers on another."""
from __future__ import annotations

import os
import re
import shutil
import signal
import subprocess
import time
from contextlib import ExitStack
from pathlib import Path
from typing import Any

CPUS = sorted(os.sched_getaffinity(0))
WORK_CPU, TRACER_CPU = CPUS[-1], CPUS[0]


def pinned(cpu: int) -> list[str]:
    return ["taskset", "-c", str(cpu)]


class Rig(ExitStack):
    """Ends whatever it started."""

    def __init__(self, build: Path, scratch: Path) -> None:
        super().__init__()
        self.build, self.scratch = build, scratch
        self.names = 0

    def path(self, ending: str = "") -> Path:
        self.names += 1
        return self.scratch / f"file{self.names}{ending}"

    def program(self, name: str) -> str:
        return str(self.build / "bin" / name)

    def start(self, *command: object, env: dict[str, str] | None = None,
              **options: Any) -> subprocess.Popen[str]:
        process = subprocess.Popen([str(word) for word in command], text=True,
                                   env={**os.environ, **(env or {})}, **options)
        self.callback(process.wait)
        self.callback(process.terminate)
        return process


def ask(process: subprocess.Popen[str], line: str) -> None:
    assert process.stdin
    process.stdin.write(line + "\n")
    process.stdin.flush()


class Workload:
    """Each has its own copy of the program, so that no two tracers share a uprobe."""

    def __init__(self, rig: Rig, env: dict[str, str] | None = None) -> None:
        self.binary = shutil.copy(rig.build / "test-bin/bench_workload", rig.path())
        self.process = rig.start(*pinned(WORK_CPU), self.binary, env=env, stdin=subprocess.PIPE,
                                 stdout=subprocess.PIPE)
        self.pid = self.process.pid
        self.answer()

    def answer(self) -> str:
        assert self.process.stdout
        return self.process.stdout.readline()

    def time(self, job: str, count: int, rate: int = 0) -> float:
        ask(self.process, f"{job} {count} {rate}")
        return float(self.answer())


class Tracer:
    def __init__(self, rig: Rig, pid: int, *options: object, pin: bool = True) -> None:
        self.out = rig.path(".bin")
        began = time.monotonic()
        self.process = rig.start(*pinned(TRACER_CPU) * pin, rig.program("wtrace-bpf"), "--pid", pid,
                                 "-o", self.out, "--hang", 10**6, *options, stderr=subprocess.PIPE)
        assert self.process.stderr
        line = self.process.stderr.readline()
        assert line.startswith("tracing "), line
        self.start_s = time.monotonic() - began
        self.stop_s = 0.0

    def stop(self) -> tuple[int, int]:
        """Returns the records written and lost."""
        began = time.monotonic()
        self.process.send_signal(signal.SIGINT)
        said = self.process.communicate()[1]
        self.stop_s = time.monotonic() - began
        for path in self.out.parent.glob(self.out.stem + ".*"):
            path.unlink()
        files = re.findall(r"wrote (\d+) .*, lost (\d+)", said)
        assert files and self.process.returncode == 0, said
        return sum(int(file[0]) for file in files), sum(int(file[1]) for file in files)


def last_argument(binary: str, probe: str) -> str:
    """bpftrace 0.17 reads only six arguments by name."""
    notes = subprocess.run(["readelf", "-nW", binary], check=True, capture_output=True,
                           text=True).stdout
    register, = re.findall(rf"Name: {probe}\n.*\n.*%(\w+)\n", notes)
    return f'reg("{register if register[1].isdigit() else register[1:]}")'


def attach_bpftrace(rig: Rig, workload: Workload, script: str) -> None:
    """It says nothing once it is attached, so an interval probe does."""
    script = script.replace("LAST_ARGUMENT",
                            last_argument(workload.binary, re.findall(r"PROBE:(\w+)", script)[0]))
    bpftrace = rig.start(
        *pinned(TRACER_CPU), "bpftrace", "-q", "-B", "none", "-p", workload.pid, "-e",
        script.replace("PROBE", f"usdt:{workload.binary}:wtrace") +
        ' interval:s:1 { if (!@said) { @said = 1; printf("attached\\n"); } }',
        env={"BPFTRACE_MAP_KEYS_MAX": "32768"}, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    assert bpftrace.stdout
    assert bpftrace.stdout.readline() == "attached\n", bpftrace.communicate()[1]


def start_lttng(rig: Rig) -> None:
    """A snapshot session, on the machine's daemon if one runs, else on our own."""
    def lttng(*words: object, check: bool = True) -> int:
        return subprocess.run(["lttng", "--no-sessiond", "--quiet", *map(str, words)], check=check,
                              env={**os.environ, "LTTNG_HOME": str(rig.scratch)}).returncode

    if lttng("list", check=False):
        daemon = rig.start(*pinned(TRACER_CPU), "lttng-sessiond", "--no-kernel", "--quiet")
        while lttng("list", check=False):
            assert daemon.poll() is None, "lttng-sessiond did not start"
            time.sleep(0.05)
    session = f"wtrace-bench-{os.getpid()}"
    lttng("create", session, "--snapshot", "--output", rig.path())
    rig.callback(lttng, "destroy", session)
    lttng("enable-event", "--userspace", "bench:*")
    lttng("start")
