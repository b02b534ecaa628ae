"""What `wtrace why` says of a stock llama-server that is slow."""
import os
import re
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from clients import Answer, story
from support.paths import READER
from support.process import run, wait_until
from support.tracing import check_nothing_is_at_fault, keep_apart, read_json


def verdict_of(tracer, out):
    tracer.stop()
    why = read_json("why", out)
    assert why["healthy"] is False, why["verdict"]
    return why["verdict"]


@pytest.mark.parametrize("flight", [False, True])
def test_streams_behind_a_long_prompt(serve, model, out, flight):
    server, tracer = serve(model, "-np", 4, "-c", 8192, tracing=["--flight"] * flight)
    streams = [Answer(), Answer()]
    with ThreadPoolExecutor(2) as pool:
        for number, stream in enumerate(streams):
            pool.submit(server.complete, story(3, number), 80, stream)
        wait_until(lambda: all(len(stream.arrivals) > 10 for stream in streams), "both streams")
        server.complete([1] + [300 + n * n % 97 for n in range(599)], 2)
    if flight:
        tracer.wait_to_say("flight-1")
        tracer.stop()
        assert any("froze" in read_json("why", excerpt)["verdict"]
                   for excerpt in out.parent.glob("run.flight-*.bin"))
        return
    verdict = verdict_of(tracer, out)
    assert "2 streams froze" in verdict and "request 2, of 600 tokens" in verdict
    assert "-b" in verdict
    rows = read_json("requests", out)["requests"][:2]
    for stream, row in zip(sorted(streams, key=lambda stream: stream.arrivals[0]),
                           sorted(rows,
                                  key=lambda row: row["start_unix_s"] + row["ttft_ms"] / 1e3)):
        stream.check_times(row)


def test_a_prompt_whose_start_changes(serve, model, out):
    server, tracer = serve(model, "-np", 1, "-c", 4096)
    for turn in range(3):
        answer = server.complete(f"once upon a time {turn} {story(120, 0)} {story(3, turn)}", 8)
    verdict = verdict_of(tracer, out)
    assert "cache misses in 2 of 3" in verdict
    assert f"from token {answer.last['timings']['cache_n']} on" in verdict


def test_a_chat_that_its_cache_serves_has_no_fault(serve, model, out):
    server, tracer = serve(model, "-np", 1, "-c", 4096)
    keep_apart(server, tracer)
    for turn in range(3):
        server.complete(f"{story(120, 0)} {story(3, turn)}", 12)
    tracer.stop()
    check_nothing_is_at_fault(read_json("why", out))


def test_a_large_grammar(serve, stories, out):
    server, tracer = serve(stories, "-np", 1)
    choices = " | ".join(f'"{story(3, n)} {n} "' for n in range(1500))
    server.complete("once", 150, grammar=f"root ::= ({choices})+")
    assert re.search("Sampling, in the grammar, takes .* Simplify", verdict_of(tracer, out))


def test_a_long_context(serve, stories, out):
    server, tracer = serve(stories, "-np", 1, "-c", 4096, "--override-kv",
                           "llama.context_length=int:4096")
    server.complete([1] + [300 + n * n % 97 for n in range(99)], 1500, grammar="")
    tracer.stop()
    verdict = read_json("why", out)["verdict"]
    assert "grows with the context: from" in verdict and "at position 100 " in verdict
    assert "Stalls" not in verdict


def test_a_neighbour_on_the_workers_cpu_alone(serve, spawn, model, out, tmp_path):
    server, tracer = serve(model, "-np", 1, "-t", 2)
    server.complete("once", 2)
    first, second = sorted(os.sched_getaffinity(0))[:2]
    for thread in map(int, os.listdir(f"/proc/{server.pid}/task")):
        os.sched_setaffinity(thread, {first if thread == server.pid else second})
    # The loop yields as it spins, which at any nice value gives its CPU to other programs.
    os.sched_setscheduler(server.pid, os.SCHED_FIFO | os.SCHED_RESET_ON_FORK, os.sched_param(1))
    hog = shutil.copy("/bin/sh", tmp_path / "encoder")
    spawn("taskset", "-c", second, hog, "-c", "while :; do :; done")
    server.complete("upon", 100, stream=False)
    assert "a neighbour had it: encoder" in verdict_of(tracer, out)
    why = read_json("why", out)  # most of the worker's wait kept the loop spinning in OpenMP
    assert {row["cause"]: row["ms"] for row in why["causes"]}["run_queue"] > \
        0.6 * max(row["ms"]["run_queue"] for row in why["threads"])


def test_a_mapped_model_under_a_memory_limit(memory, serve, model, out):
    with open(model, "rb") as file:
        os.fsync(file)
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
    server, tracer = serve(model, "-np", 1, "-c", 256, "--no-repack", before=memory.wrapper())
    mib = int(re.search(r"RssAnon:\s+(\d+)", open(f"/proc/{server.pid}/status").read())[1]) \
        // 1024 + 40
    memory.limit_memory(mib)
    server.complete("once", 30)
    verdict = verdict_of(tracer, out)
    assert f"limit of {mib} MiB" in verdict and "by about" in verdict and "mlock" not in verdict
    assert model.name in run(READER, "why", out).stdout
