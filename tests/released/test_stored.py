"""What a release stored opens whole, and each key of its JSON keeps its value."""
import gzip
import json
from pathlib import Path

import pytest

from support.paths import READER
from support.process import run

TRACES = sorted(path.with_suffix("") for path in Path(__file__).parent.glob("*/*.ctx"))
EACH_TRACE = pytest.mark.parametrize("trace", TRACES,
                                     ids=lambda path: f"{path.parent.name}/{path.name}")
JUDGEMENTS = {"verdict", "healthy"}  # a later release may correct these


def assert_holds(new, old, where=""):
    """`new` may have more keys than `old`."""
    if isinstance(old, dict):
        assert set(old) <= set(new), where
        for key in set(old) - JUDGEMENTS:
            assert_holds(new[key], old[key], f"{where}.{key}")
    elif isinstance(old, list):
        assert len(new) == len(old), where
        for i, (new_item, old_item) in enumerate(zip(new, old)):
            assert_holds(new_item, old_item, f"{where}.{i}")
    else:
        assert new == (pytest.approx(old) if isinstance(old, float) else old), where


def test_both_kinds_and_an_excerpt_are_stored():
    assert {"windows.bin", "frames.csv", "excerpt.bin"} <= {trace.name for trace in TRACES}


@EACH_TRACE
@pytest.mark.parametrize("command", ["summary", "why", "diff"])
def test_a_commands_json_keeps_its_keys_and_figures(trace, command):
    words = {"summary": [], "why": ["why"], "diff": ["diff", trace.name]}[command]
    done = run(READER, *words, trace.name, "--json", cwd=trace.parent)
    assert done.stderr == ""
    assert_holds(json.loads(done.stdout), json.loads(Path(f"{trace}.{command}.json").read_text()))


@EACH_TRACE
def test_the_timeline_keeps_its_events(trace):
    with gzip.open(f"{trace}.timeline.json.gz") as stored:
        assert_holds(json.loads(run(READER, "timeline", trace, "-o", "-").stdout),
                     json.load(stored))
