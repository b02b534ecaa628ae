"""One instance of each kind of planted cause, and of each healthy twin."""
import random
import tempfile
from pathlib import Path

import pytest

from plants import CAUSES, HEALTHY, capture, draw, grade


@pytest.mark.parametrize("kind", [*CAUSES, *HEALTHY])
def test_the_verdict_is_right(root, kind):
    with tempfile.TemporaryDirectory(dir="/var/tmp") as folder:
        plant = draw(kind, random.Random(kind), Path(folder))
        # The machine can add real stalls of its own, but hardly to both runs.
        for _ in range(2):
            why = capture(plant, Path(folder, "run"))
            if grade(plant, why) == "right":
                break
    assert grade(plant, why) == "right", f"{plant}: {why['verdict']}"
    causes = {row["cause"]: row["ms"] for row in why["causes"]}
    assert sum(causes.values()) == pytest.approx(why["wall_ms"], rel=1e-3)
    assert causes.get("unexplained", 0) < 0.05 * why["wall_ms"]
