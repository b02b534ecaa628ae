"""Attaching again and again leaves no mark."""
import json
import os
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from support.paths import ENGINE, TRACER
from support.process import PATIENCE, run, wait_until
from support.traces import read_windows


def semaphores(pid):
    """The bytes of the engine's .probes section, as they are in its memory."""
    address, size = re.search(r"\.probes +\w+ +(\w+) \w+ (\w+)",
                              run("readelf", "-SW", ENGINE).stdout).groups()
    base = int(Path(f"/proc/{pid}/maps").read_text().split("-")[0], 16)
    with open(f"/proc/{pid}/mem", "rb", buffering=0) as memory:
        return os.pread(memory.fileno(), int(size, 16), base + int(address, 16))


def footprint(pid):
    maps = Path(f"/proc/{pid}/maps").read_text()
    return len(os.listdir(f"/proc/{pid}/fd")), len(os.listdir(f"/proc/{pid}/task")), \
        len([line for line in maps.splitlines() if "[uprobes" not in line])


def test_two_hundred_attaches_to_a_busy_engine(root, spawn, models, tmp_path):
    case = json.loads((models / "expected.json").read_text())["greedy"][3]
    text = tmp_path / "text"
    with open(text, "w") as output:
        engine = spawn("nice", ENGINE, "--model", models / case["model"], "-n", 96, "--prompt",
                       case["prompt"], "--repeat", 0, "--threads", 3, "--spec", 2, stdout=output)
    wait_until(lambda: text.read_text().count(case["output"]) > 1, "the engine to settle")
    before = footprint(engine.pid)

    def attach(number):
        out = tmp_path / f"{number}.bin"
        done = run(TRACER, "--pid", engine.pid, "-o", out, "--duration", 0.02,
                   *["--no-kernel"] * (number % 4 > 0))
        assert "lost 0" in done.stderr
        windows = read_windows(out)
        assert all((b.req, b.win) in ((a.req, a.win + 1), (a.req + 1, 0))
                   for a, b in zip(windows, windows[1:]))
        return len(windows)

    with ThreadPoolExecutor(4) as pool:
        assert sum(pool.map(attach, range(200))) > 200
    assert not any(semaphores(engine.pid)) and footprint(engine.pid) == before
    engine.terminate()
    assert engine.wait(PATIENCE) == 0
    *whole, last = text.read_text().split(case["output"] + "\n")
    assert not any(whole) and case["output"].startswith(last[:-1])
