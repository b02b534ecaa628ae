"""Fixtures for every test, and the rule that CI allows no skip but for a missing GPU."""
import os
import subprocess
from pathlib import Path

import pytest

from support.process import environment

pytest_plugins = ["support.fixtures"]
passed = []


def pytest_configure(config):
    config.addinivalue_line("markers", "gpu: needs a GPU, so it may skip in CI too")


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item):
    report = (yield).get_result()
    if report.skipped and os.environ.get("CI") and not item.get_closest_marker("gpu"):
        report.outcome = "failed"
        report.longrepr = f"a skip is a failure in CI: {report.longrepr[2]}"
    if report.when == "call" and report.passed:
        passed.append(item.name)


def pytest_sessionfinish(session, exitstatus):
    if exitstatus == 0 and not passed:
        session.exitstatus = 77  # ctest shows the file as skipped


@pytest.fixture(scope="session")
def root():
    if os.geteuid() != 0:
        pytest.skip("loading BPF needs root: run `sudo ./run test`")


@pytest.fixture(scope="session")
def models():
    folder = Path(os.environ.get("WTRACE_MODELS", ""))
    if not (folder / "expected.json").exists():
        pytest.skip("no trained models: set WTRACE_MODELS to their folder")
    return folder


def fetched(variable, program):
    path = Path(os.environ.get(variable, "")) / "bin" / program
    if not path.exists():
        pytest.skip(f"no {program}: `./run test` installs it if micromamba is on the PATH")
    return path


@pytest.fixture(scope="session")
def llama():
    return fetched("WTRACE_LLAMA", "llama-server").parent


@pytest.fixture(scope="session")
def ollama():
    return fetched("WTRACE_OLLAMA", "ollama")


@pytest.fixture(scope="session")
def node():
    return fetched("WTRACE_NODE", "node")


@pytest.fixture
def spawn():
    """Starts a process, which is killed when the test ends."""
    started = []

    def start(*command, env=None, **options):
        started.append(subprocess.Popen([str(word) for word in command], env=environment(env),
                                        **options))
        return started[-1]

    yield start
    for process in reversed(started):
        process.kill()
        process.wait()
