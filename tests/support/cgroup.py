"""A cgroup of one's own, on whichever hierarchy has its controller."""
import os
from pathlib import Path

from support.process import wait_until


class Cgroup:
    def __init__(self, controller: str) -> None:
        v1 = Path("/sys/fs/cgroup", controller)
        self.is_v1 = (v1 / "tasks").exists()
        self.folder = (v1 if self.is_v1 else v1.parent) / f"wtrace-test-{os.getpid()}"
        self.folder.mkdir()

    def limit_cpus(self, cpus: float) -> None:
        name, period = ("cpu.cfs_quota_us", "") if self.is_v1 else ("cpu.max", " 100000")
        (self.folder / name).write_text(f"{int(cpus * 100000)}{period}")

    def limit_memory(self, mib: int) -> None:
        name = "memory.limit_in_bytes" if self.is_v1 else "memory.max"
        (self.folder / name).write_text(str(mib << 20))

    def add(self, pid: int) -> None:
        (self.folder / "cgroup.procs").write_text(str(pid))

    def wrapper(self) -> list[str]:
        """The words to put before a command that is to run in it."""
        return ["sh", "-c", 'echo $$ >"$0" && exec "$@"', str(self.folder / "cgroup.procs")]

    def throttled_ms(self) -> float:
        stat = dict(line.split() for line in (self.folder / "cpu.stat").read_text().splitlines())
        if self.is_v1:
            return int(stat["throttled_time"]) / 1e6
        return int(stat["throttled_usec"]) / 1e3

    def remove(self) -> None:
        wait_until(lambda: not (self.folder / "cgroup.procs").read_text(), "the cgroup to empty")
        self.folder.rmdir()
