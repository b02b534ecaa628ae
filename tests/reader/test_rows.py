"""The summary and the CSV of event rows."""
import csv

from pytest import approx

from samples import (EXAMPLE, Sample, by, event, frame_text, result, write_context, write_rows,
                     wtrace)
from support import ctx


def test_the_worked_example_gives_its_figures():
    summary = result("-", input=EXAMPLE)
    required = summary["required_compile"]
    assert (summary["frames"], summary["retained"], summary["overwritten"]) == (1, 2, 0)
    assert [required[key] for key in ("count", "queue_wait_us", "compile_us", "caller_wait_us",
                                      "overlap_us")] == [1, 11000, 38000, 50000, 8000]
    assert summary["lost"] is None and summary["frame_ms"] is None
    assert summary["shaders"][0]["hash"] == "9f3c11d2a07be401"
    assert "queue wait 11.00 ms, compilation 38.00 ms" in wtrace("-", input=EXAMPLE).stdout


def test_each_kind_of_event_is_summed_apart(tmp_path):
    events = [event(7, 2000, 1000, 2000), event(14, 2300, 2000, 2300), event(15, 2320, 2300, 2320),
              event(16, 2321, 2320, 2321), event(9, 9000, 5, 4000, 30), event(9, 9900, 5, 500, 1),
              event(9, 9950, 77, 9), event(10, 9960, 2), event(10, 9961, 2), event(8, 9970, 1, 0),
              event(12, 9980, 1), event(21, 9990), event(900, 9991), event(900, 9992)]
    path = write_rows(tmp_path / "run", frame_text(1, 70000, events, 5), frame_text(9, 30000))
    summary = result(path)
    assert (summary["frames"], summary["retained"], summary["overwritten"]) == (2, 14, 5)
    assert summary["pipeline_creation_us"] == 1000
    assert [summary["events"][name]["us"] for name in
            ("warm_module", "layout_creation", "render_pass")] == [300, 20, 1]
    assert [(row["name"], row["count"], row["fence_wait_us"], row["submit_us"])
            for row in summary["finishes"]] == [("presenting", 2, 4500, 31), ("77", 1, 9, 0)]
    assert by("name", summary["shortages"])["descriptor_set"]["count"] == 2
    assert summary["pipeline_submits"][0]["name"] == "queue_full"
    assert summary["transitions"] == {"to_specialised": 1, "to_ubershader": 0}
    assert [(row["number"], row["name"], row["count"]) for row in summary["other_types"]] == \
        [(900, "900", 2), (21, "source_compile", 1)]
    assert [item["us"] for item in summary["worst"][0]["items"]] == [4030, 1000, 501, 300, 20]


def test_nested_times_are_not_added_twice(tmp_path):
    events = [event(3, 21000, 11000, 21000), event(3, 39000, 21000, 39000),
              event(4, 40000, 2, 10000, 40000)]
    worst, = result(write_rows(tmp_path / "run", frame_text(0, 50000, events)))["worst"]
    assert worst["outside_events_us"] == 20000
    assert [item["event"] for item in worst["items"]] == ["completion_batch"]


def test_times_that_cannot_be_true_count_as_zero_with_a_note(tmp_path):
    events = [event(7, 9, 500, 100), event(7, 9, 0, 10 ** 9), event(9, 9, 0, 2 ** 64 - 1),
              event(7, 9, 100, 500)]
    summary = result(write_rows(tmp_path / "run", frame_text(0, 50000, events),
                                frame_text(1, 2 ** 64 - 1)))
    assert (summary["pipeline_creation_us"], summary["frames"]) == (400, 1)
    assert [note[-3:] for note in summary["notes"]] == [": 1", ": 3"]


def test_ctx_adds_percentiles_and_lows_over_every_frame(tmp_path):
    path = Sample().frame(198, on_cpu=10).frame(on_cpu=60).frame(on_cpu=100).write(tmp_path / "run")
    summary = result(path)
    times = summary["frame_ms"]
    assert (summary["frames"], summary["lost"], times["count"]) == (2, 0, 200)
    assert (times["p50"], times["p99"], times["max"]) == (10, 60, 100)
    assert times["low_1_percent_fps"] == approx(1000 / 80)
    assert "the 1% low is 1000 / the mean ms of the longest 1%" in wtrace(path).stdout


def test_ctx_adds_the_compiles_that_the_rows_miss_and_counts_none_twice(tmp_path):
    path = tmp_path / "run"
    path.write_text(EXAMPLE)
    write_context(path, [ctx.Compile(8990000, 8991000, 9020000, 1, 57, 5, ctx.JOB_SPECULATIVE),
                         ctx.Compile(9000000, 9045000, 9060000, 2, 59, 5, ctx.JOB_SPECULATIVE)])
    summary = result(path)
    assert summary["required_compile"]["overlap_us"] == 8000
    assert (summary["jobs"]["speculative"]["count"], summary["jobs"]["overlap_us"]) == (2, 13000)


def test_csv_names_its_columns_and_keeps_a_frame_without_events(tmp_path):
    out = tmp_path / "out.csv"
    done = wtrace("-", "--csv", out, input=EXAMPLE + frame_text(500, 50000))
    assert done.stdout == f"2 events -> {out}\n"
    first, second, empty = csv.DictReader(out.open())
    expected = {"frame": "412", "event": "required_compile", "detail": "fragment", "d": "9051000",
                "d_means": "returned", "shader_hash": "9f3c11d2a07be401", "compile_us": "38000"}
    assert {name: first[name] for name in expected} == expected
    assert second["queue_wait_us"] == "1000"
    assert (empty["frame"], empty["type"], empty["compile_us"]) == ("500", "", "")
