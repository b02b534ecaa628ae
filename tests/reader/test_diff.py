"""`wtrace diff`. The interval's rate of false alarms is tested in test_arithmetic.c."""
import random

import pytest
from pytest import approx

from samples import (EXAMPLE, Sample, by, event, frame_text, result, window, write_rows,
                     write_windows, wtrace)
from support import ctx


@pytest.fixture
def runs(tmp_path):
    def write(a, b):
        return [run.write(tmp_path / name) if isinstance(run, Sample) else
                write_windows(tmp_path / name, run) for name, run in (("a", a), ("b", b))]
    return write


def noisy(ms, seed, count=600):
    pick = random.Random(seed)
    return [window(ms + pick.uniform(-5, 5)) for _ in range(count)]


def test_the_change_is_split_among_verify_the_boundary_and_the_rest(runs):
    shared = {"T": 4, "accepted": 1, "vram_hits": 690}
    a = [window(60, run=50.0, ram_adapt=2.0, tick=1.0, file_reads=41, **shared)] * 100
    b = [window(50, run=42.0, ram_adapt=1.0, tick=0.5, file_reads=18, **shared)] * 100
    diff = result("diff", *runs([window(5000, T=900, flags=2)] + a, b))
    change = diff["ms_per_token"]
    assert (change["a"], change["b"], change["delta"]) == (30, 25, -5)
    assert change["ci95"] == approx([-5, -5])
    assert diff["share"] == approx({"verify": 0.8, "boundary": 0.15, "other": 0.05})
    assert diff["verdict"] == (
        "B saves 5.00 ms a token: 80% in verify (file reads 41.0 → 18.0 a window; VRAM hits "
        "unchanged), 15% at the boundary, 5.0% elsewhere.")
    assert [(row["name"], row["delta"]) for row in diff["phases"]][:2] == \
        [("run", -4), ("ram_adapt", -0.5)]
    assert [row["name"] for row in diff["counters"] if row["moved"]] == ["file_reads"]
    assert diff["warnings"] == []


def test_a_change_in_acceptance_is_not_taken_for_a_change_in_cost(runs):
    paths = runs([window(40, T=2)] * 100, [window(40, T=4, accepted=1)] * 50)
    diff = result("diff", *paths)
    assert diff["split"] == {"cost": 0, "acceptance": -20}
    assert "1.00 → 2.00 tokens a window" in diff["verdict"]
    assert [(row["T"], bool(row["a"]), bool(row["b"])) for row in diff["by_T"]] == \
        [(2, True, False), (4, False, True)]
    assert "- / 33%" in wtrace("diff", *paths).stdout


def test_noise_is_no_measurable_difference_and_the_answer_repeats(runs):
    paths = runs(noisy(50, 1), noisy(50, 2))
    diff = result("diff", *paths, "--fail-above", "0")
    low, high = diff["ms_per_token"]["ci95"]
    assert low < 0 < high and high - low < 1.5
    assert diff["measurable"] is False and "no measurable difference" in diff["verdict"]
    assert result("diff", *paths)["ms_per_token"] == diff["ms_per_token"]


def test_fail_above_is_a_check(runs):
    a, b = runs(noisy(50, 1), noisy(55, 2))
    done = wtrace("diff", a, b, "--fail-above", "5%", status=1)
    assert "worse by more than 5%" in done.stderr and done.stdout.startswith("B costs")
    assert result("diff", a, b, "--fail-above", "15")["check"]["passed"] is True
    assert result("diff", b, a, "--fail-above", "5")["check"]["passed"] is True


def test_too_few_windows_give_no_interval_and_pass_no_check(runs):
    paths = runs(noisy(50, 1, 3), noisy(90, 2, 3))
    assert result("diff", *paths)["ms_per_token"]["ci95"] is None
    assert "too few windows" in wtrace("diff", *paths, "--fail-above", "5", status=1).stderr


def test_kernel_causes_unequal_work_and_a_cold_cache_are_shown(runs):
    cold = Sample().window(20, on_cpu=10, disk=30, usage={"disk_bytes": 1 << 20})
    diff = result("diff", *runs(cold, Sample().window(40, on_cpu=10)))
    assert (diff["causes"][0]["name"], diff["causes"][0]["delta"]) == ("disk", -30)
    unequal, cache = diff["warnings"]
    assert "20 tokens in A and 40 in B" in unequal and "cold page cache" in cache


def test_one_fence_wait_that_fell_while_another_rose_is_shown(tmp_path):
    a, b = (write_rows(tmp_path / name, frame_text(1, 60000, [
        event(9, 10 ** 6, 5, presenting), event(9, 2 * 10 ** 6, 7, flush)]))
        for name, presenting, flush in (("a", 40000, 2000), ("b", 5000, 36000)))
    diff = result("diff", a, b)
    assert {name: row["delta"] for name, row in by("name", diff["finishes"]).items()} == \
        {"presenting": -35, "flush": 34}
    assert "while flush went the other way" in diff["verdict"]


def compiling(hashes, slow_frames):
    capture = Sample().add(*(ctx.Compile(1, 2, 2 + each, each, each, 9) for each in hashes))
    return capture.frame(100 - slow_frames, on_cpu=10).frame(slow_frames, on_cpu=80)


def test_shaders_compiled_in_both_runs_are_listed(runs):
    diff = result("diff", *runs(compiling([1, 2, 3], 5), compiling([2, 3, 4], 5)))
    assert [int(row["hash"], 16) for row in diff["compiled_in_both"]] == [3, 2]
    assert "did not persist" in diff["verdict"] and diff["warnings"] == []


def test_frames_are_compared_by_percentiles_with_a_warning_for_a_warm_cache(runs):
    cold, warm = runs(compiling(range(1, 21), 5), compiling([], 0))
    diff = result("diff", cold, warm)
    assert (diff["slow_frames"]["delta"], diff["p99_ms"]["a"], diff["p99_ms"]["b"]) == (-5, 80, 10)
    assert "warm shader cache" in diff["warnings"][0]
    assert "p99_ms" in wtrace("diff", warm, cold, "--fail-above", "50", status=1).stderr


def test_a_run_differs_from_itself_in_no_digit_and_the_answer_repeats(tmp_path):
    capture, pick = Sample(), random.Random(1)
    for _ in range(2000):
        capture.frame(on_cpu=pick.randrange(5000, 40_000) / 1000)
    trace = capture.write(tmp_path / "run")
    first, *others = (result("diff", trace, trace) for _ in range(4))
    assert {row["delta"] for row in first["measures"]} == {0}
    assert others == [first] * 3


def test_windows_cannot_be_compared_with_frames(tmp_path):
    path = write_windows(tmp_path / "a", [window(1)])
    assert "cannot compare" in wtrace("diff", path, "-", input=EXAMPLE, status=1).stderr
