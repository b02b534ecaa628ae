#!/usr/bin/env python3
"""Makes the tables under "Measurements" in docs/engine.md. Run it as root on a quiet machine."""
import argparse
import csv
import json
import os
import platform
import re
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from statistics import mean, median

MODEL_MIB, RAM_MIB, TOKENS, RUNS = 500, 128, 128, 3
MOVES = (0, 1, 4)
PROMPTS = "once upon a time\nthe cat sat on the mat\nfar away in the north\n"

Window = dict[str, float]


def run(*command: object, text: str = "", **variables: object) -> subprocess.CompletedProcess[str]:
    words = [str(word) for word in command]
    environment = {**os.environ, **{name: str(value) for name, value in variables.items()}}
    try:
        done = subprocess.run(words, input=text, env=environment, capture_output=True, text=True)
    except OSError as error:
        sys.exit(f"measure.py: cannot run {words[0]}: {error.strerror}")
    if done.returncode:
        sys.exit(f"measure.py: {' '.join(words)} failed:\n{done.stderr}")
    return done


def find(pattern: str, text: str) -> str:
    match = re.search(pattern, text)
    if not match:
        sys.exit(f"measure.py: nothing matches {pattern!r} in:\n{text}")
    return match[1]


def print_table(rows: Sequence[Sequence[str]]) -> None:
    for row in [rows[0], ["---", *["---:"] * (len(rows[0]) - 1)], *rows[1:]]:
        print(f"| {' | '.join(row)} |")
    print(flush=True)


def spread(values: Sequence[float]) -> str:
    return f"{median(values):.1f} ({min(values):.1f}–{max(values):.1f})"


def our_speed(programs: Path, model: Path, threads: int) -> float:
    done = run(programs / "wtrace-engine", "--model", model, "--prompt", "", "-n", TOKENS,
               "--threads", threads, STRATA_DECODE_TIMING=1)
    return TOKENS * 1000 / float(find(r"decode ([\d.]+) ms", done.stderr))


def their_speed(llama: Path, model: Path, threads: int) -> float:
    done = run(llama / "llama-bench", "-m", model, "-p", 0, "-n", TOKENS, "-r", 1, "-t", threads,
               "-ngl", 0, "-o", "json")
    return float(json.loads(done.stdout)[0]["avg_ts"])


def compare_speed(programs: Path, llama: Path, model: Path, cpus: int) -> None:
    log = run(llama / "llama-completion", "-m", model, "-p", "a", "-n", 1, "-no-cnv").stderr
    features = ", ".join(re.findall(r"(\w+) = 1", find(r"\| CPU : (.*)", log)))
    build = find(r"version: (.*)", run(llama / "llama-completion", "--version").stderr)
    kernels = find(r"kernels: (\w+)", run(programs / "wtrace-engine", "--version").stdout)
    print(f"Tokens per second: the median of {RUNS} runs, and their range. The engine used its\n"
          f"`{kernels}` kernels. llama.cpp {build} was built with {features}.\n")
    rows = [["threads", "wtrace-engine", "llama.cpp", "ratio"]]
    for threads in sorted({1, cpus}):
        ours, theirs = zip(*((our_speed(programs, model, threads),
                              their_speed(llama, model, threads)) for _ in range(RUNS)))
        rows.append([str(threads), spread(ours), spread(theirs),
                     f"{median(ours) / median(theirs):.2f}"])
    print_table(rows)


def capture(programs: Path, model: Path, threads: int, moves: int) -> tuple[str, list[Window]]:
    """The generated text, and the windows as wtrace-bpf captured them."""
    run("cksum", model)  # every run starts with the whole file in the page cache
    trace, table = model.with_name("run.bin"), model.with_name("run.csv")
    done = run(programs / "wtrace-bpf", "-o", trace, "--", programs / "wtrace-engine", "--model",
               model, "--prompts", "-", "-n", TOKENS, "--threads", threads, "--ram-mib", RAM_MIB,
               text=PROMPTS, STRATA_RAM_ADAPT=moves)
    run(programs / "wtrace", trace, "--csv", table)
    with table.open() as lines:
        windows = [{name: float(cell) for name, cell in row.items()}
                   for row in csv.DictReader(lines)]
    if len(windows) != TOKENS * PROMPTS.count("\n"):
        sys.exit(f"measure.py: the capture has only {len(windows)} windows:\n{done.stderr}")
    return done.stdout, windows


def adapt_ram(programs: Path, model: Path, threads: int) -> None:
    runs: dict[int, list[list[Window]]] = {moves: [] for moves in MOVES}
    texts = set()
    for moves in MOVES * RUNS:
        text, windows = capture(programs, model, threads, moves)
        texts.add(text)
        runs[moves].append(windows)
    if len(texts) != 1:
        sys.exit("measure.py: the runs wrote different texts")

    def row(label: str, field: str, scale: float = 1) -> list[str]:
        return [label, *(f"{median(mean(w[field] for w in r) for r in runs[moves]) * scale:.2f}"
                         for moves in MOVES)]

    print(f"Means over {len(runs[0][0])} windows with {threads} threads: the median of {RUNS} "
          "runs.\n")
    print_table([["per window", *(f"`STRATA_RAM_ADAPT={moves}`" for moves in MOVES)],
                 *(row(f"`{field}`", field)
                   for field in ("ram_moved", "ram_staged", "ram_reads", "file_reads")),
                 row("`file_bytes`, MiB", "file_bytes", 2**-20),
                 *(row(f"`{field}`, ms", field) for field in ("ram_adapt", "run", "total"))])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=os.environ.get("WTRACE_BUILD", "build"),
                        help="the CMake build folder (WTRACE_BUILD, or build)")
    parser.add_argument("--llama", type=Path, default=os.environ.get("WTRACE_LLAMA"),
                        help="a prefix with llama.cpp's bin/ (WTRACE_LLAMA)")
    parser.add_argument("--only", choices=["speed", "ram"], help="make one of the two tables")
    options = parser.parse_args()
    if not options.llama and options.only != "ram":
        parser.error("the speed table needs --llama or WTRACE_LLAMA")
    programs, cpus = options.build.resolve() / "bin", min(len(os.sched_getaffinity(0)), 4)
    cpu = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    print(f"{cpu[1] if cpu else platform.machine()}, {os.cpu_count()} CPUs, "
          f"Linux {platform.release()}.\n")
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder, "model.gguf")
        run(programs / "wtrace-engine", "make-model", "-o", model, "--size-mib", MODEL_MIB)
        with model.open("rb") as file:
            os.fsync(file.fileno())  # or write-back would run beside the measurements
        if options.only != "ram":
            compare_speed(programs, options.llama / "bin", model, cpus)
        if options.only != "speed":
            adapt_ram(programs, model, cpus)


if __name__ == "__main__":
    main()
