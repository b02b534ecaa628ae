"""The processes of a benchmark: workloads on one CPU, and their tracers on another."""
from __future__ import annotations

import json
import os
import re
import shutil
import signal
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

CPUS = sorted(os.sched_getaffinity(0))
WORK_CPU, TRACER_CPU = CPUS[-1], CPUS[0]
HASH_MAP, RING_MAP, UPROBE_PROGRAM = "1", "27", "2"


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

    def model(self, mib: int, experts_used: int) -> Path:
        path = self.path(".gguf")
        subprocess.run([self.program("wtrace-engine"), "make-model", "-o", path, "--size-mib",
                        str(mib), "--experts-used", str(experts_used)], check=True,
                       capture_output=True)
        return path

    def read(self, trace: Path) -> Any:
        return json.loads(subprocess.check_output([self.program("wtrace"), trace, "--json"]))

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

    def __init__(self, rig: Rig, env: dict[str, str] | None = None,
                 before: Sequence[str] = pinned(WORK_CPU)) -> None:
        self.binary = shutil.copy(rig.build / "test-bin/bench_workload", rig.path())
        self.process = rig.start(*before, self.binary, env=env, stdin=subprocess.PIPE,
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
    """On a process, or on a cgroup's folder."""

    def __init__(self, rig: Rig, target: int | Path, *options: object, pin: bool = True) -> None:
        self.out, self.printed = rig.path(".bin"), rig.path(".json")
        began = time.monotonic()
        self.process = rig.start(
            *pinned(TRACER_CPU) * pin, rig.program("wtrace-bpf"), "-o", self.out, "--hang", 10**6,
            *(["--pid", target] if isinstance(target, int) else ["--json", "--cgroup", target]),
            *options, stdout=rig.enter_context(open(self.printed, "w")), stderr=subprocess.PIPE)
        assert self.process.stderr
        while not (line := self.process.stderr.readline()).startswith("tracing "):
            assert line.startswith("metrics"), line
        self.start_s = time.monotonic() - began
        self.stop_s = 0.0

    def stop(self) -> tuple[int, int]:
        """Returns the records written and lost."""
        began = time.monotonic()
        self.process.send_signal(signal.SIGINT)
        said = self.process.communicate()[1]
        self.stop_s = time.monotonic() - began
        assert self.process.returncode == 0, said
        if self.out.is_dir():
            return 0, 0
        for path in self.out.parent.glob(self.out.stem + ".*"):
            path.unlink()
        files = re.findall(r"wrote (\d+) .*, lost (\d+)", said)
        assert files, said
        return sum(int(file[0]) for file in files), sum(int(file[1]) for file in files)

    def objects(self, kind: str) -> list[dict[str, str]]:
        """What the kernel says of each of its BPF maps or programs."""
        text = subprocess.run(f"tail -n +1 /proc/{self.process.pid}/fdinfo/*", shell=True,
                              capture_output=True, text=True).stdout
        infos = [dict(re.findall(r"(\w+):\s+(\S+)", part)) for part in text.split("==>")]
        return list({info[f"{kind}_id"]: info for info in infos if f"{kind}_type" in info}.values())

    def bpf_work(self, only_uprobes: bool = False) -> tuple[int, int]:
        """Runs and nanoseconds, while the kernel's statistics are on."""
        programs = [info for info in self.objects("prog")
                    if not only_uprobes or info["prog_type"] == UPROBE_PROGRAM]
        return (sum(int(info["run_cnt"]) for info in programs),
                sum(int(info["run_time_ns"]) for info in programs))

    def cpu_ns(self) -> int:
        threads = Path(f"/proc/{self.process.pid}/task").glob("*/schedstat")
        return sum(int(path.read_text().split()[0]) for path in threads)

    def megabytes(self) -> float:
        """Resident memory, in which the ring counts twice, and every other map's kernel memory."""
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        maps = sum(int(info["memlock"]) for info in self.objects("map")
                   if info["map_type"] != RING_MAP)
        return (int(re.findall(r"VmRSS:\s+(\d+)", status)[0]) * 1024 + maps) / 1e6

    def map_entries(self) -> int:
        dumps = (subprocess.run(["bpftool", "-j", "map", "dump", "id", info["map_id"]], check=True,
                                capture_output=True).stdout
                 for info in self.objects("map") if info["map_type"] == HASH_MAP)
        return sum(len(json.loads(dump)) for dump in dumps)


@contextmanager
def tracing(rig: Rig, pid: int) -> Iterator[Tracer]:
    tracer = Tracer(rig, pid)
    yield tracer
    assert tracer.stop()[1] == 0, "a lost record is cheaper than a real one"


@contextmanager
def hooks(rig: Rig, mode: str) -> Iterator[None]:
    """See hooks.c."""
    process = rig.start(rig.build / "test-bin/bench_hooks", mode, stdin=subprocess.PIPE,
                        stdout=subprocess.PIPE)
    assert process.stdout and process.stdout.readline() == "ready\n"
    yield
    process.communicate()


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
