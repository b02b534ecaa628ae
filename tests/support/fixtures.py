"""Fixtures for the tests that run the tracer."""
import itertools
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from support.cgroup import Cgroup
from support.paths import ENGINE, TRACER
from support.process import run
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


@pytest.fixture
def quota(root):
    """Name it before `spawn` and the fixtures that use that, so that it is removed after them."""
    group = Cgroup("cpu")
    yield group
    group.remove()


@pytest.fixture
def memory(root):
    """The same for a memory limit."""
    group = Cgroup("memory")
    yield group
    group.remove()


@pytest.fixture(scope="session")
def display(tmp_path_factory):
    """An X server of our own, and a driver cache that is not the user's."""
    command = "Xvfb -displayfd 1 -screen 0 640x640x24 -nolisten tcp -noreset".split()
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            with pytest.MonkeyPatch.context() as patch:
                patch.setenv("DISPLAY", f":{int(server.stdout.readline())}")
                patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("driver-cache")))
                patch.delenv("WTRACE_VULKAN", raising=False)
                yield server
        finally:
            server.terminate()
