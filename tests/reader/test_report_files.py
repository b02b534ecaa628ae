"""What `wtrace report` puts into its page, and which files of a folder it takes."""
import random
import re

from samples import (Sample, result, rich_frames, rich_windows, strict_json, window, write_windows,
                     wtrace)
from support import ctx


def data_of(*arguments):
    page = wtrace("report", *arguments, "-o", "-").stdout
    assert len(page.encode()) < 5e6
    return strict_json(re.search('type="application/json">(.*)</script>', page)[1])


def stalled(path, second, ms=100, comm="target"):
    return Sample().window(20, on_cpu=5).window(stopped=ms).window(20, on_cpu=5) \
        .write(path, start_unix_ns=second * 10**9, comm=comm)


def test_a_run_in_which_every_figure_is_large_is_thinned_until_it_fits(tmp_path):
    dice, capture = random.Random(1), Sample()
    phases = ("pre", "ram_adapt", "tick", "setup", "run", "commit", "draft", "join")
    record = {**dict.fromkeys(phases, 4e4), "ram_moved": 10**9, "file_reads": 10**9}
    for _ in range(19000):
        capture.window(record=record,
                       **{state: dice.randrange(40000, 44000) for state in ctx.STATES})
    spans = data_of(capture.write(tmp_path / "run"))["runs"][0]["spans"]
    assert len(spans["count"]) < sum(spans["count"]) == 19000
    assert sum(spans["sum"]) == sum(round(each.total * 1000) for each in capture.windows)
    assert max(spans["longest"]) == max(round(each.total * 1000) for each in capture.windows)


def test_a_time_narrows_the_charts(tmp_path):
    path = Sample().window(1000, on_cpu=10).write(tmp_path / "run")
    details = data_of(path, "--since", "2.005s", "--until", "2.045s")["runs"][0]["spans"]["details"]
    assert [number for number, *_ in details] == [100, 101, 102, 103, 104]


def test_a_folder_lists_its_captures_by_their_own_time_and_skips_other_files(tmp_path):
    paths = [stalled(tmp_path / "z", 100, comm="server"), rich_frames().write(
        tmp_path / "m.csv", start_unix_ns=200 * 10**9, comm="game"), stalled(tmp_path / "a", 300)]
    write_windows(tmp_path / "no-context.bin", [window(5)])
    (tmp_path / "inner").mkdir()
    for name in ("notes.txt", "broken.bin", "broken.bin.ctx", "orphan.ctx", "inner.ctx"):
        (tmp_path / name).write_text("text\n")
    folder = data_of(tmp_path)["folder"]
    rows = folder["incidents"]
    assert [(row["start_unix_ms"], row["capture"]["comm"]) for row in rows] == \
        [(300000, "target"), (200000, "game"), (100000, "server")]
    assert [row["verdict"] for row in rows] == [result("why", at)["verdict"] for at in paths[::-1]]
    assert len(folder["notes"]) == 1 and "broken.bin" in folder["notes"][0]


def test_of_many_captures_the_worst_have_their_charts(tmp_path):
    for n in range(30):
        stalled(tmp_path / f"run-{n}", 1 + n, ms=300 + 10 * (n * 7 % 30))
    data = data_of(tmp_path)
    rows = data["folder"]["incidents"]
    assert sorted(row["longest_ms"] for row in rows if "run" not in row) == [*range(300, 360, 10)]
    assert all(data["runs"][row["run"]]["summary"]["file"] == row["file"]
               for row in rows if "run" in row)


def test_a_folder_is_refused_when_it_is_empty_or_would_lose_a_capture(tmp_path):
    assert "holds no trace" in wtrace("report", tmp_path, "-o", tmp_path / "page", status=1).stderr
    path = rich_windows().write(tmp_path / "run")
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    for output in (path, f"{path}.ctx"):
        assert "it is an input" in wtrace("report", tmp_path, "-o", output, status=1).stderr
    assert "is a folder" in wtrace("report", tmp_path, path, "-o", "-", status=1).stderr
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before and len(before) == 2
