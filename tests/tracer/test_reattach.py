"""Attaching again and again leaves no mark, however the tracer ends. `./run soak` does it 2,000
times."""
import json
import os
import random
import re
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from support.paths import ENGINE
from support.process import PATIENCE, run, wait_until
from support.traces import read_windows
from support.tracing import Tracer

ATTACHES = int(os.environ.get("WTRACE_ATTACHES", 100))
AT_ONCE = 4 if ATTACHES < 500 else 10
ENDINGS = ["interrupted"] * 7 + ["killed while attaching", "killed", "killed while detaching"]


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


def objects_of(pid):
    """The BPF programs, maps and links that a process holds, as (kind, id)."""
    found = set()
    for descriptor in Path(f"/proc/{pid}/fdinfo").iterdir():
        with suppress(FileNotFoundError):
            found.update(re.findall(r"^(prog|map|link)_id:\t(\d+)", descriptor.read_text(), re.M))
    return found


def objects_in_kernel():
    return {(kind, str(row["id"])) for kind in ("prog", "map", "link")
            for row in json.loads(run("/usr/sbin/bpftool", "-j", kind, "show", status=None).stdout)
            if "id" in row}


def attach_and_end(spawn, pid, folder, number):
    """Returns the tracer's BPF objects."""
    pick, out = random.Random(number), folder / f"{number}.bin"
    ending = ENDINGS[number % len(ENDINGS)]
    tracer = Tracer(spawn, folder / f"{number}.log", "--pid", pid, "-o", out,
                    *["--no-kernel"] * (pick.random() < 0.75))
    if ending == "killed while attaching":
        least = pick.randint(1, 24)
        wait_until(lambda: len(objects_of(tracer.pid)) >= least or "tracing " in tracer.said(),
                   "some BPF objects")
    else:
        tracer.wait_to_say("tracing ")
        wait_until(lambda: out.stat().st_size > 16, "a window")
    objects = objects_of(tracer.pid)
    if ending == "interrupted":
        assert "lost 0" in tracer.stop()
        windows = read_windows(out)
        assert all((b.req, b.win) in ((a.req, a.win + 1), (a.req + 1, 0))
                   for a, b in zip(windows, windows[1:]))
    else:
        if ending == "killed while detaching":
            tracer.process.send_signal(signal.SIGINT)
            wait_until(lambda: objects - objects_of(tracer.pid), "the first detach")
        tracer.process.kill()
        tracer.process.wait(PATIENCE)
    for path in folder.glob(f"{number}.*"):
        path.unlink()
    return objects


def test_attaches_to_a_busy_engine_leave_no_mark(root, spawn, tmp_path):
    model, text = tmp_path / "model.gguf", tmp_path / "text"
    run(ENGINE, "make-model", "-o", model, "--size-mib", 1)
    command = [ENGINE, "--model", model, "-n", 96, "--prompt", "ba ko", "--threads", 3, "--spec", 2]
    untraced = run(*command).stdout
    with open(text, "w") as output:
        engine = spawn("nice", *command, "--repeat", 0, stdout=output)
    wait_until(lambda: text.read_text().count(untraced) > 1, "the engine to settle")
    before = footprint(engine.pid)

    with ThreadPoolExecutor(AT_ONCE) as pool:
        objects = set().union(*pool.map(
            lambda number: attach_and_end(spawn, engine.pid, tmp_path, number), range(ATTACHES)))
    assert {kind for kind, _ in objects} == {"prog", "map", "link"}
    wait_until(lambda: not objects & objects_in_kernel(), "the kernel to free every BPF object")
    assert not any(semaphores(engine.pid)) and footprint(engine.pid) == before
    engine.terminate()
    assert engine.wait(PATIENCE) == 0
    *whole, last = text.read_text().split(untraced)
    assert not any(whole) and untraced.startswith(last[:-1])
    print(f"\n{ATTACHES} attaches, {len(objects)} BPF objects freed, {len(whole)} texts unchanged")
