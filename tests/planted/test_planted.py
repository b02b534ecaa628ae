"""One instance of each kind of planted cause, and of each healthy twin."""
import dataclasses
import json
import random
import statistics
import tempfile
from datetime import datetime
from pathlib import Path

import pytest

from plants import CAUSES, FUNCTIONS, HEALTHY, capture, draw, grade
from support.ctx import Span, wire_fields
from support.paths import READER
from support.process import run
from support.tracing import read_json


@pytest.mark.parametrize("kind", [*CAUSES, *HEALTHY])
def test_the_verdict_is_right(root, kind):
    with tempfile.TemporaryDirectory(dir="/var/tmp") as folder:
        plant = draw(kind, random.Random(kind), Path(folder))
        why = capture(plant, Path(folder, "run"))
    assert grade(plant, why) == "right", f"{plant}: {why['verdict']}"
    causes = {row["cause"]: row["ms"] for row in why["causes"]}
    assert sum(causes.values()) == pytest.approx(why["wall_ms"], rel=1e-3)
    assert causes.get("unexplained", 0) < 0.05 * why["wall_ms"]


def test_a_hitch_is_shown_by_its_zone_its_time_and_its_stacks(root, tmp_path):
    plant = dataclasses.replace(draw("hitch", random.Random(1), tmp_path), unit="frames",
                                size_ms=30)
    out = tmp_path / "run"
    why = capture(plant, out)
    assert why["zone"] == 'the "rest"' and 'in zone `the "rest"`' in why["verdict"]
    assert why["period_ms"] == pytest.approx(plant.every_ms, rel=0.1)
    assert why["zones"][0]["zone"] == "update"
    assert sum(row["share"] for row in why["zones"]) == pytest.approx(1, abs=0.05)
    events = json.loads(run(READER, "timeline", out, "-o", "-").stdout)["traceEvents"]
    assert sum(event["name"] == 'the "rest"' for event in events) == why["count"]

    frames = read_json("frames", out)["frames"]
    worst = max(frames, key=lambda frame: frame["ms"])
    assert len(frames) == why["count"] and worst["start_unix_s"] == why["slow"][0]["start_unix_s"]
    clock = datetime.fromtimestamp(worst["start_unix_s"] + 0.001).strftime("%H:%M:%S.%f")[:-3]
    assert read_json("frames", out, "--since", clock)["frames"][0]["frame"] in \
        (worst["frame"] - 1, worst["frame"])

    folded = [line.rsplit(" ", 1) for line in
              run(READER, "profile", out, "--slow", "-o", "-").stdout.splitlines()]
    assert FUNCTIONS[plant.function] in max(folded, key=lambda line: int(line[1]))[0]


def test_diff_names_the_function_that_grew(root, tmp_path):
    slower = dataclasses.replace(draw("drift", random.Random(2), tmp_path), unit="windows")
    capture(dataclasses.replace(slower, kind="plain"), tmp_path / "a")
    capture(slower, tmp_path / "b")
    done = run(READER, "diff", tmp_path / "a", tmp_path / "b", "--fail-above", 10, status=1)
    assert FUNCTIONS[slower.function] in done.stdout.split("\n\n")[0]


def test_an_ordinary_span_takes_little_room(root, tmp_path):
    plant = dataclasses.replace(draw("plain", random.Random(3), tmp_path), unit="windows")
    capture(plant, tmp_path / "run")
    sizes = [len(body) + 2 for kind, body in wire_fields((tmp_path / "run.ctx").read_bytes()[16:])
             if kind == Span.KIND]
    assert statistics.median(sizes) <= 80
