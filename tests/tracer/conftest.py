import itertools
import os
import shutil
import tempfile
from pathlib import Path

import pytest

from support.paths import ENGINE, TRACER
from support.process import run, wait_until
from support.tracing import PUPPET, Puppet, Tracer


@pytest.fixture
def out(tmp_path):
    return tmp_path / "run.bin"


@pytest.fixture
def puppet(spawn):
    return lambda *command, **options: Puppet(spawn, *command, **options)


@pytest.fixture
def trace(root, spawn, tmp_path):
    """Starts wtrace-bpf, and unless told otherwise returns once its probes are live."""
    numbers = itertools.count()

    def start(*arguments, ready="tracing ", **options):
        tracer = Tracer(spawn, tmp_path / f"tracer-{next(numbers)}.log", *arguments, **options)
        return tracer.wait_to_say(ready)

    return start


@pytest.fixture
def public():
    """A folder that any user can write to, with the tracer and the puppet in it."""
    with tempfile.TemporaryDirectory() as name:
        os.chmod(name, 0o777)
        shutil.copy(TRACER, name)
        shutil.copy(PUPPET, name)
        yield Path(name)


@pytest.fixture(scope="session")
def model():
    """On a real disk, so that dropping it from the page cache means something."""
    with tempfile.TemporaryDirectory(dir="/var/tmp") as folder:
        path = Path(folder) / "made.gguf"
        run(ENGINE, "make-model", "-o", path, "--size-mib", 96, "--experts-used", 8)
        yield path


class Quota:
    """A cgroup of the test's own, on whichever hierarchy has the cpu controller."""

    def __init__(self):
        v1 = Path("/sys/fs/cgroup/cpu")
        self.is_v1 = (v1 / "cpu.cfs_quota_us").exists()
        self.folder = (v1 if self.is_v1 else v1.parent) / f"wtrace-test-{os.getpid()}"
        self.folder.mkdir()

    def limit(self, pid, cpus):
        quota_us = int(cpus * 100000)
        if self.is_v1:
            (self.folder / "cpu.cfs_quota_us").write_text(str(quota_us))
        else:
            (self.folder / "cpu.max").write_text(f"{quota_us} 100000")
        (self.folder / "cgroup.procs").write_text(str(pid))

    def throttled_ms(self):
        stat = dict(line.split() for line in (self.folder / "cpu.stat").read_text().splitlines())
        if self.is_v1:
            return int(stat["throttled_time"]) / 1e6
        return int(stat["throttled_usec"]) / 1e3

    def remove(self):
        wait_until(lambda: not (self.folder / "cgroup.procs").read_text(), "the cgroup to empty")
        self.folder.rmdir()


@pytest.fixture
def quota(root):
    """Name it before `spawn` and the fixtures that use that, so that it is removed after them."""
    group = Quota()
    yield group
    group.remove()
