"""The window records, through STRATA_WINDOW_TRACE, against what the engine really did."""
import re
import subprocess
from statistics import mean

import pytest

from driver import TIGHT, generate
from support.paths import ENGINE
from support.process import run
from support.traces import Window, read_windows

LAYERS, USED, EXPERT_BYTES = 8, 2, 3 * 64 * 160 // 32 * 34
FIRST, WITH_PROMPT, LOOKUP, CHAINED = 1, 2, 4, 8
ADAPT = {"STRATA_RAM_ADAPT": 4}
TIMING = re.compile(
    r"strata decode timing: (\d+) windows, avg T (\d+\.\d\d), (\d+\.\d\d) tokens/window, "
    r"(\d+\.\d\d) ms/window, verify (\d+\.\d{3}) ms, commit (\d+\.\d{3}) ms, "
    r"draft (\d+\.\d{3}) ms, decode (\d+\.\d{4}) ms")


def total(windows, field):
    return sum(getattr(w, field) for w in windows)


def test_with_tight_budgets_every_field_and_flag_occurs(made, traced):
    windows = [w for aside in (0, 1) for w in traced(
        made, *TIGHT, "--spec", 2, "--threads", 2, "--repeat", 2, "-n", 64, "--adapt-async", aside,
        prompt="ba", env=ADAPT)[1]]
    assert {f for f in Window._fields if not any(getattr(w, f) > 0 for w in windows)} == {
        "pad", "pcie"}
    assert {w.flags for w in windows} - {0} == {FIRST | WITH_PROMPT, LOOKUP, CHAINED}
    assert 0 < total(windows, "ram_staged") < total(windows, "ram_moved")


@pytest.mark.parametrize("aside, idle", [(0, ["pre", "tick"]), (1, ["join"])])
def test_the_counts_add_up(made, traced, aside, idle):
    windows = traced(made, *TIGHT, "--spec", 3, "-n", 48, "--adapt-async", aside, env=ADAPT)[1]
    assert sum(w.accepted + 1 for w in windows) == 48
    assert total(windows, "file_bytes") == total(windows, "file_reads") * EXPERT_BYTES
    assert [total(windows, phase) for phase in idle] == [0] * len(idle)
    for w in windows:
        assert w.vram_hits + w.cpu_entries == w.T * LAYERS * USED
        assert w.cpu_entries / w.T <= w.cpu_misses <= min(w.cpu_entries, w.ram_reads + w.file_reads)
        assert 0 <= w.ram_staged <= w.ram_moved <= 4
        assert w.accepted < w.T <= 4
    for before, after in zip(windows, windows[1:]):
        assert after.pos == before.pos + before.accepted + 1


def test_without_drafts_each_read_is_a_miss_a_move_or_a_swap(made, traced):
    for w in traced(made, *TIGHT, "-n", 48, env=ADAPT)[1]:
        assert w.ram_reads + w.file_reads == (w.cpu_misses + w.ram_moved - w.ram_staged +
                                              w.gpu_swapped)


def test_file_bytes_are_the_bytes_that_strace_saw(made, tmp_path):
    """Each window writes its text once, and its draft and its swaps come after that."""
    log, trace = tmp_path / "strace.log", tmp_path / "trace.bin"
    for options, by_window in ((["--spec", 0], True), (["--spec", 3, "--vram-mib", 1], False),
                               (["--adapt-async", 1, "--vram-mib", 1], False)):
        run("strace", "-f", "-qq", "-s0", "-e", "trace=pread64,write,read", "-o", log, ENGINE,
            "--model", made, "--prompts", "-", "-n", 16, "--ram-mib", 1, *options, input="ba\n",
            env={"STRATA_WINDOW_TRACE": trace, "ASAN_OPTIONS": "detect_leaks=0", **ADAPT})
        serving = log.read_text().split(" read(0,")[1]
        seen = [sum(map(int, re.findall(r"pread64.* = (\d+)", part)))
                for part in serving.split(" write(1,")]
        windows = read_windows(trace)
        assert total(windows, "file_bytes") == sum(seen) > 0
        assert not by_window or [w.file_bytes for w in windows] == seen[:16]


@pytest.mark.parametrize("options, field", [
    (["--vram-mib", 100], "vram_hits"), ([], "ram_reads"), (["--mmap"], "ram_reads"),
    (["--ram-mib", 0], "file_reads"), (["--ram-mib", 0.01, "--vram-mib", 0.01], "file_reads")])
def test_a_tier_that_holds_everything_serves_everything(made, traced, options, field):
    windows = traced(made, "-n", 8, *options, env=ADAPT)[1]
    fields = ["vram_hits", "ram_reads", "file_reads", "ram_moved", "gpu_swapped"]
    assert {f: total(windows, f) for f in fields} == {**dict.fromkeys(fields, 0),
                                                      field: 8 * LAYERS * USED}


def test_adapting_ram_saves_file_reads(made, traced):
    fixed, adapting = (total(traced(made, "--ram-mib", 1.5, env=env)[1], "file_reads")
                       for env in ({}, ADAPT))
    assert adapting < 0.7 * fixed


def test_the_top_tier_learns_which_experts_are_used(made, traced):
    windows = traced(made, "--vram-mib", 4)[1]
    chance = 34 / 128  # the share of the experts that fit
    assert total(windows[64:], "vram_hits") > 1.5 * chance * 64 * LAYERS * USED


@pytest.mark.parametrize("tokens, merged", [(3, 3), (8, 8), (9, 1), (32, 1), (33, 1), (36, 4)])
def test_a_short_tail_of_the_prompt_joins_the_first_window(made, traced, tokens, merged):
    first, second = traced(made, "-n", 2, prompt="a" * (tokens - 2))[1]
    assert (first.pos, first.T, first.accepted) == (tokens - merged, merged, 0)
    assert first.flags == FIRST | (WITH_PROMPT if merged > 1 else 0)
    assert (second.pos, second.T, second.flags) == (tokens, 1, 0)


def test_the_timing_line_agrees_with_the_records(made, traced):
    """The engine's clock reads lie beside the SDK's, but either may be preempted between them.
    So it is the best of several requests that must agree closely."""
    done, windows = traced(made, "--spec", 3, "-n", 24, "--repeat", 6, "--threads", 1,
                           env={"STRATA_DECODE_TIMING": 1})
    lines = [[float(x) for x in TIMING.fullmatch(line).groups()]
             for line in done.stderr.splitlines()]
    assert len(lines) == 6
    gaps = []
    for request, (count, size, tokens, each, verify, commit, draft, decode) in enumerate(lines):
        own = [w for w in windows if w.req == request]
        assert [w.win for w in own] == list(range(int(count)))
        assert [size, tokens, each] == pytest.approx(
            [mean(w.T for w in own), 24 / count, decode / count], abs=0.0051)
        gaps.append([abs(decode - total(own, "total")) / count,
                     *(abs(ms - total(own, field) / count) for ms, field in
                       ((verify, "run"), (commit, "commit"), (draft, "draft")))])
    assert max(map(min, zip(*gaps))) < 0.002


def test_nothing_is_timed_unless_asked(made):
    assert generate(made, "-n", 2, env={"STRATA_DECODE_TIMING": 0}).stderr == ""


def test_a_request_is_on_disk_when_its_line_ends(made, tmp_path, spawn):
    trace = tmp_path / "trace.bin"
    engine = spawn(ENGINE, "--model", made, "--prompts", "-", "-n", 5, stdin=subprocess.PIPE,
                   stdout=subprocess.PIPE, bufsize=0, env={"STRATA_WINDOW_TRACE": trace})
    for request in range(2):
        engine.stdin.write(b"ba\n")
        engine.stdout.readline()
        assert [w.req for w in read_windows(trace)][-5:] == [request] * 5
