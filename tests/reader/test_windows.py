"""The summary and the CSV of a window trace."""
import csv
import math
import random

import pytest
from pytest import approx

from samples import by, result, window, write_context, write_windows, wtrace
from support.traces import Window

UNKNOWN_DRAFT_READS_AND_POS = 1 << 6 | 1 << 16 | 1 << 21


def random_windows(count):
    pick = random.Random(1)
    windows = []
    for i in range(count):
        size = pick.randint(1, 4)
        times = [pick.random() * 10 ** pick.randint(-3, 2) for _ in range(11)]
        windows.append(Window(i // 700, i % 700, size, pick.randrange(size), 0, 0, i, i * 0.1,
                              sum(times[:8]) + 0.25, *times,
                              *(pick.randrange(1000) for _ in range(10))))
    return windows


def test_it_begins_with_the_four_known_lines(tmp_path):
    windows = random_windows(2000)
    totals = sorted(each.total for each in windows)

    def means(names):
        return ", ".join(f"{name} {sum(getattr(each, name) for each in windows) / 2000:.2f}"
                         for name in names.split())

    assert wtrace(write_windows(tmp_path / "run", windows)).stdout.splitlines()[:4] == [
        "2000 windows, 3 requests",
        "ms/window: " + means("total pre ram_adapt tick setup run commit draft join"),
        "per window: " + means("vram_hits cpu_entries ram_reads file_reads ram_moved gpu_swapped"),
        f"total ms p50 {totals[1000]:.2f} p90 {totals[1800]:.2f} p99 {totals[1980]:.2f} "
        f"max {totals[-1]:.2f}"]


def test_the_tables_hold_the_slowest_each_request_and_each_size(tmp_path):
    windows = random_windows(2000)
    summary = result(write_windows(tmp_path / "run", windows))
    assert summary["tokens"] == sum(each.accepted + 1 for each in windows)
    assert summary["lost"] is None
    assert [(row["total"], row["file_reads"]) for row in summary["slowest"]] == sorted(
        ((each.total, each.file_reads) for each in windows), reverse=True)[:10]
    assert [row["windows"] for row in summary["by_request"]] == [700, 700, 600]
    assert summary["by_request"][2]["ms"] == approx(sum(each.total for each in windows[1400:]))
    threes = [each for each in windows if each.T == 3]
    accepted = sum(each.accepted for each in threes)
    row = by("T", summary["by_T"])[3]
    assert row["acceptance"] == approx(accepted / (2 * len(threes)))
    assert row["ms_per_token"] == approx(sum(w.total for w in threes) / (accepted + len(threes)))


def test_a_request_that_comes_back_counts_once(tmp_path):
    windows = [window(1, req=req) for req in (5, 2, 5, 2, 9)]
    assert result(write_windows(tmp_path / "run", windows))["requests"] == 3


def test_large_sizes_share_a_row(tmp_path):
    windows = [window(1, T=size) for size in (64, 65, 128, 129, 1 << 24)]
    rows = result(write_windows(tmp_path / "run", windows))["by_T"]
    assert [row["size"] for row in rows] == ["64", "65-128", "129", "16777216"]


def test_csv_has_every_field_but_pad_and_reads_back_exactly(tmp_path):
    windows = random_windows(300) + [window(123456789 / 1e6), window(math.inf, pos=-2 ** 63)]
    out = tmp_path / "out.csv"
    done = wtrace(write_windows(tmp_path / "run", windows), "--csv", out)
    assert done.stdout == f"302 windows -> {out}\n"
    head, *rows = csv.reader(out.open())
    assert head == [name for name in Window._fields if name != "pad"]
    assert [[float(cell) for cell in row] for row in rows] == \
        [[getattr(each, name) for name in head] for each in windows]


def test_prompt_windows_stay_out_of_the_figures_per_token(tmp_path):
    windows = [window(900, T=500, flags=3, accepted=-1), window(100, T=12, flags=2)]
    summary = result(write_windows(tmp_path / "run", windows + [window(20, T=4, accepted=3)] * 8))
    assert summary["ms_per_window"]["total"] == 116 and summary["total_ms"]["max"] == 900
    assert (summary["prompt"]["tokens"], summary["prompt"]["ms"]) == (512, 1000)
    decode = summary["decode"]
    assert (decode["tokens"], decode["ms"], decode["tokens_per_second"]) == (32, 160, 200)
    assert [row["T"] for row in summary["by_T"]] == [4]
    assert summary["slowest"][0]["total"] == 20 and summary["by_request"][0]["ms_per_token"] == 5


def test_what_the_source_cannot_know_is_not_shown_as_zero(tmp_path):
    path = write_windows(tmp_path / "run", [window(5, ram_staged=-1)])
    write_context(path, lost=3, unknown_fields=UNKNOWN_DRAFT_READS_AND_POS)
    summary, text = result(path), wtrace(path).stdout
    assert summary["lost"] == 3 and "3 lost" in text
    assert summary["ms_per_window"]["draft"] is None and summary["ms_per_window"]["join"] == 0
    assert summary["per_window"]["file_reads"] is None is summary["per_window"]["ram_staged"]
    assert "draft unknown, join 0.00" in text and "file_reads unknown" in text
    row, = csv.DictReader(wtrace(path, "--csv", "-").stdout.splitlines())
    assert {name for name, cell in row.items() if cell == ""} == {"draft", "file_reads", "pos"}


@pytest.mark.parametrize("field, value", [
    ("total", math.nan), ("run", -1.0), ("jobs", math.inf), ("t", 1e300), ("T", -1),
    ("accepted", 2 ** 31 - 1), ("file_reads", -1), ("ram_staged", -2), ("gpu_swapped", 2 ** 62)])
def test_an_absurd_record_is_left_out_and_named(tmp_path, field, value):
    windows = [window(4), window(99)._replace(**{field: value}), window(6, pre=-0.0)]
    summary = result(write_windows(tmp_path / "run", windows))
    assert (summary["windows"], summary["left_out"]) == (2, 1)
    assert summary["ms_per_window"]["total"] == 5
    assert f"record 1, in `{field}`" in summary["notes"][0]


def test_phases_longer_than_their_window_are_noted(tmp_path):
    done = wtrace(write_windows(tmp_path / "run", [window(5, draft=700.0), window(5)]))
    assert "more than their total: 1" in done.stderr
