#!/usr/bin/python3
"""Measures the reader on large made-up traces, and prints a Markdown table.

WTRACE_BUILD names the build folder. It needs about 500 MB in the temporary folder.
"""
import os
import random
import statistics
import struct
import subprocess
import tempfile
import time
from pathlib import Path

BUILD = Path(os.environ.get("WTRACE_BUILD", Path(__file__).resolve().parents[2] / "build"))
READER = BUILD / "bin/wtrace"
EVENTS_A_FRAME = 10_000
ROUNDS = 9
Command = list[str | Path]


def write_window_trace(path: Path, count: int, windows_a_request: int = 200) -> Path:
    """Windows of about 50 ms, with T from 1 to 4 at random."""
    pick = random.Random(1)
    tails = []
    for _ in range(10_007):
        size, run = pick.randint(1, 4), pick.lognormvariate(3.9, 0.2)
        tails.append(struct.pack(
            "<4iq13d10q", size, pick.randrange(size), 0, 0, 0, 0, run + 4.1, 0, 0.9, 0, 0.02, run,
            0.05, 3.1, 0, 0, 0, 0, *(pick.randrange(700) for _ in range(10))))
    head = struct.Struct("<2i")
    with path.open("wb") as out:
        out.write(b"STRATA_WT1\n\0" + struct.pack("<I", 216))
        out.writelines(head.pack(*divmod(i, windows_a_request)) + tails[i % len(tails)]
                       for i in range(count))
    return path


def write_frames(path: Path, count: int, events: list[str]) -> Path:
    rows = "".join(events)
    with path.open("w") as out:
        out.write("# hybrid-trace-v1\n")
        out.writelines(f"frame,{i},{50_000 + i},{len(events)},0\n{rows}" for i in range(count))
    return path


def write_event_rows(path: Path, frames: int) -> Path:
    """Mostly per-draw probes, as in a real frame, with one finish in a hundred events."""
    pick = random.Random(1)
    return write_frames(path, frames, [
        f"{9 if i % 100 == 0 else 5 + i % 2},412,{i // 2},{9_000_000_000 + 5 * i},{i % 2},"
        f"{pick.getrandbits(64):016x},{pick.getrandbits(64):016x},0,1,1,"
        f"{pick.getrandbits(64) if i % 2 == 0 and i % 100 else 0},2\n"
        for i in range(EVENTS_A_FRAME)])


def write_overlapping_compiles(path: Path, count: int) -> Path:
    """Every required compile overlaps every speculative one."""
    return write_frames(path, count // 1000, [
        f"{1 + i % 2},0,0,9000000,0,{4:016x},{i:016x},{i},1000,{2000 + i},{8_000_000 + i},9000000\n"
        for i in range(1000)])


def seconds(*commands: Command, rounds: int = ROUNDS) -> list[float]:
    """Each command's median wall time. They take turns, so that noise meets them alike."""
    times: list[list[float]] = [[] for _ in commands]
    for _ in range(rounds):
        for command, taken in zip(commands, times):
            start = time.perf_counter()
            subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
            taken.append(time.perf_counter() - start)
    return [statistics.median(taken) for taken in times]


def peak_bytes(*arguments: str | Path) -> int:
    """The reader's peak resident memory. GNU time starts it, or Python's own would count."""
    done = subprocess.run(["time", "-f", "%M", READER, *arguments], stdout=subprocess.DEVNULL,
                          stderr=subprocess.PIPE, check=True)
    return 1024 * int(done.stderr.split()[-1])


def row(what: str, taken: float, arguments: Command, remark: str) -> None:
    print(f"| {what} | {1000 * taken:.0f} ms | {peak_bytes(*arguments) / 1e6:.1f} MB | {remark} |")


def measure_windows(folder: Path) -> None:
    small = write_window_trace(folder / "small.bin", 100_000)
    large = write_window_trace(folder / "large.bin", 1_000_000)
    cat, of_small, of_large = seconds(["cat", large], [READER, small], [READER, large])
    row("summary of 100,000 windows", of_small, [small], "")
    row("summary of 1,000,000 windows (216 MB)", of_large, [large],
        f"{of_large / cat:.1f} times `cat` ({1000 * cat:.0f} ms)")
    page = folder / "page.html"
    others: list[Command] = [["why", large], ["diff", large, large], ["report", large, "-o", page]]
    for command in others:
        taken, = seconds([READER, *command], rounds=3)
        row(f"`{command[0]}` of the same", taken, command,
            f"a page of {page.stat().st_size / 1e6:.2f} MB" if page.exists() else "")


def measure_rows(folder: Path) -> None:
    for frames in (20, 200):
        path = write_event_rows(folder / "rows.csv", frames)
        taken, = seconds([READER, path])
        size = path.stat().st_size / 1e6
        row(f"summary of {frames * EVENTS_A_FRAME:,} events ({size:.0f} MB)", taken, [path],
            f"{size / taken:.0f} MB/s")
    for count in (50_000, 500_000):
        path = write_overlapping_compiles(folder / "rows.csv", count)
        row(f"summary of {count:,} compiles that all overlap", seconds([READER, path])[0], [path],
            "")


def main() -> None:
    print("| job | time | peak memory | |\n|---|--:|--:|---|")
    with tempfile.TemporaryDirectory() as folder:
        measure_windows(Path(folder))
        measure_rows(Path(folder))


if __name__ == "__main__":
    main()
