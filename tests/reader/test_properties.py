"""What must hold for any input, tried on seeded damage to good files."""
import random
import re

import pytest
from pytest import approx

from samples import cause_ms, result, rich_frames, rich_windows, strict_json, wtrace
from support import ctx

EXTREMES = [0, 1, 2, 1000, 2 ** 16 - 1, 2 ** 32 - 1, 2 ** 53, 2 ** 63, 2 ** 64 - 1]
LIMITS = {"H": 2 ** 16, "I": 2 ** 32, "Q": 2 ** 64}
SCENES = pytest.mark.parametrize("capture", [rich_windows, rich_frames])


def check_every_command(path):
    why = result("why", path)
    assert sum(cause_ms(why["causes"]).values()) == approx(why["wall_ms"], rel=1e-12, abs=1e-5)
    for slow in why["slow"]:
        assert all(ms > 0 for ms in cause_ms(slow["causes"]).values())
    assert not re.search(r"[\0-\t\v-\x1f\x7f-\x9f]", wtrace("why", path, errors="strict").stdout)
    assert result("diff", path, path)["measurable"] is not True
    assert strict_json(wtrace("timeline", path, "-o", "-").stdout)["traceEvents"]
    assert wtrace("report", path, "-o", "-").stdout.endswith("</html>\n")


def with_extreme_field(record, pick):
    field, code = pick.choice(list(zip(record._fields, record.CODES)))
    if code in LIMITS:
        return record._replace(**{field: pick.choice(EXTREMES) % LIMITS[code]})
    if code in ("states", "declared"):
        name = pick.choice(ctx.STATES if code == "states" else ctx.DECLARED)
        return record._replace(**{field: {**getattr(record, field), name: pick.choice(EXTREMES)}})
    return record._replace(**{field: pick.randbytes(40)})


@SCENES
@pytest.mark.parametrize("seed", range(15))
def test_a_ctx_with_any_values_still_adds_up(tmp_path, capture, seed):
    pick, made = random.Random(seed), capture()
    made.records = [with_extreme_field(record, pick) for record in made.records]
    check_every_command(made.write(tmp_path / "run"))


@SCENES
@pytest.mark.parametrize("seed", range(15))
def test_a_damaged_trace_is_read_or_refused_in_one_line(tmp_path, capture, seed):
    pick, path = random.Random(seed), capture().write(tmp_path / "run")
    data = bytearray(path.read_bytes())
    for _ in range(1 if capture is rich_frames else 30):
        data[pick.randrange(len(data) // 3, len(data))] = pick.choice(b"0179,\n\x7f\xf0\xff")
    path.write_bytes(data)
    done = wtrace(path, status=None)
    if done.returncode:
        assert (done.returncode, done.stderr.count("\n")) == (1, 1) and ", line " in done.stderr
    else:
        check_every_command(path)


@SCENES
def test_a_capture_that_still_grows_can_be_read_at_any_length(tmp_path, capture):
    pick, path = random.Random(1), capture().write(tmp_path / "run")
    files = {each: each.read_bytes() for each in tmp_path.iterdir()}
    whole_ms = result("why", path)["wall_ms"]
    for _ in range(40):
        for each, data in files.items():
            each.write_bytes(data[:pick.randint(17, len(data))])
        why = result("why", path)
        assert sum(cause_ms(why["causes"]).values()) == approx(why["wall_ms"])
        assert why["wall_ms"] <= whole_ms
