"""What tracing costs whole programs: the engine, the renderer and llama.cpp."""
from __future__ import annotations

import json
import os
import re
import socket
import subprocess
import time
import urllib.request
from collections.abc import Callable
from pathlib import Path

from results import Change, Figure, Row, judge, row
from rig import WORK_CPU, Rig, Workload, ask, attach_bpftrace, hooks, pinned, tracing

ROUNDS = 41


def off_on_off(measure: Callable[[bool], float]) -> Change:
    """`measure` takes whether to trace, and gives a time."""
    measure(False)
    change, before = Change(), measure(False)
    for _ in range(ROUNDS):
        traced, after = measure(True), measure(False)
        change.add(before, traced, after)
        before = after
    return change


def attached(rig: Rig, pid: int, work: Callable[[], float]) -> Callable[[bool], float]:
    def measure(on: bool) -> float:
        if not on:
            return work()
        with tracing(rig, pid):
            return work()

    return measure


def bpf_share(rig: Rig, pid: int, work: Callable[[], float]) -> str:
    """The work itself, which noise does not hide."""
    with hooks(rig, "statistics"), tracing(rig, pid) as tracer:
        work()
        before, began = (tracer.bpf_work()[1], tracer.cpu_ns()), time.monotonic_ns()
        while time.monotonic_ns() - began < 3e9:
            work()
        ns = time.monotonic_ns() - began
        return (f"of a core, BPF takes {100 * (tracer.bpf_work()[1] - before[0]) / ns:.2f}% and "
                f"the tracer {100 * (tracer.cpu_ns() - before[1]) / ns:.2f}%")


def engine(rig: Rig) -> list[Row]:
    model = rig.model(160, 16)

    def bench(what: str, unit: str, prompt: str, tokens: int) -> Row:
        process = rig.start(*pinned(WORK_CPU), rig.program("wtrace-engine"), "--model", model,
                            "--prompts", "-", "-n", tokens, "--threads", 1, stdin=subprocess.PIPE,
                            stdout=subprocess.DEVNULL, stderr=subprocess.PIPE,
                            env={"STRATA_DECODE_TIMING": "1"})

        def request() -> float:
            began = time.monotonic()
            ask(process, prompt)
            assert process.stderr
            window_ms = float(re.findall(r"([\d.]+) ms/window", process.stderr.readline())[0])
            return window_ms if tokens > 1 else (time.monotonic() - began) * 1e3 - window_ms

        change = off_on_off(attached(rig, process.pid, request))
        return Row(what, f"{change.of(unit)}; {bpf_share(rig, process.pid, request)}", "+0.2%",
                   judge(change.percents, 0.2), change.percents)

    return [bench("the engine's decoding", "ms a window", "a", 10),
            bench("its prompt", "ms", "once upon a time", 1)]


def renderer(rig: Rig) -> list[Row]:
    command = [rig.program("wtrace-renderer"), "--draws", "3000", "--new-every", "0", "--hybrid",
               "off", "--cache-dir", str(rig.path()), "--frames"]
    cache = {"XDG_CACHE_HOME": str(rig.scratch)}

    def frames(on: bool) -> float:
        tracer = [rig.program("wtrace-bpf"), "-o", str(rig.path(".csv")), "--"] * on
        process = rig.start(*tracer, *command, 80, env=cache, stdout=subprocess.PIPE,
                            stderr=subprocess.STDOUT)
        return float(re.findall(r"p50 ([\d.]+)", process.communicate()[0])[0])

    def rest() -> float:
        time.sleep(1)
        return 0

    change = off_on_off(frames)
    endless = rig.start(*command, 0, env=cache, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    assert endless.stderr and endless.stderr.readline()
    return [Row("the renderer's median frame",
                f"{change.of('ms')}; {bpf_share(rig, endless.pid, rest)}", "+2%",
                judge(change.percents, 2), change.percents)]


def llama_server(rig: Rig) -> list[Row]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    server = rig.start(Path(os.environ["WTRACE_LLAMA"]) / "bin/llama-server", "-m",
                       rig.model(100, 2), "-t", 2, "-c", 512, "--host", "127.0.0.1", "--port", port,
                       stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def ms_a_token(tokens: int = 64) -> float:
        body = json.dumps({"prompt": "a", "n_predict": tokens, "ignore_eos": True, "seed": 1})
        while True:
            try:
                answer = direct.open(f"http://127.0.0.1:{port}/completion", body.encode())
                return float(json.load(answer)["timings"]["predicted_per_token_ms"])
            except OSError:
                assert server.poll() is None
                time.sleep(0.1)

    change = off_on_off(attached(rig, server.pid, ms_a_token))
    with hooks(rig, "statistics"), tracing(rig, server.pid) as tracer:
        ms_a_token(400)
        traps = tracer.bpf_work(only_uprobes=True)[0] / 400
    return [Row("a token of stock llama-server, 2 threads",
                f"{change.of('ms')}; {bpf_share(rig, server.pid, ms_a_token)}", "+0.5%",
                judge(change.percents, 0.5), change.percents),
            Row("traps for a token of llama.cpp", f"{traps:.1f}", "10", judge([traps], 10))]


def llama_prompt(rig: Rig) -> list[Row]:
    """Filling a batch for llama_process, traced and not, beside a bare trap."""
    bare = Workload(rig)
    attach_bpftrace(rig, bare, "PROBE:bare { }")
    folder = Path(os.environ["WTRACE_NODE"],
                  "node_modules/@node-llama-cpp/linux-x64/bins/linux-x64")
    command = [rig.build / "test-bin/process_loop", folder, rig.model(8, 2), 1000, 1]

    def fill(*tracer: object) -> float:
        process = rig.start(*tracer, *pinned(WORK_CPU), *command, stdout=subprocess.PIPE,
                            stderr=subprocess.DEVNULL)
        return float(process.communicate()[0]) / 1000

    traps = [(fill(rig.program("wtrace-bpf"), "-o", rig.path(".bin"), "--") - fill()) /
             bare.time("bare_trap", 3000) for _ in range(9)]
    return [row("added to a prompt token through `llama_process`, of 1,000",
                Figure(traps, "bare traps"), "", "0.25", judge(traps, 0.25))]
