"""Each loop has its own account, on whichever threads it runs."""
from support.paths import TEST_BIN, TRACER
from support.process import run
from support.tracing import read_json


def ms_of(path):
    return {row["cause"]: row["ms"] for row in read_json("why", path)["causes"]}


def test_two_loops_do_not_take_each_others_time(root, out):
    run(TRACER, "-o", out, "--", TEST_BIN / "loops", "two")
    # The first file goes to whichever loop ends a window first.
    working, waiting = sorted(map(ms_of, (out, out.with_name("run.2.bin"))),
                              key=lambda ms: ms.get("sleep", 0))
    assert waiting["sleep"] >= 190 and waiting["on_cpu"] < 50
    assert working["on_cpu"] >= 180 and "sleep" not in working


def test_a_loop_that_moves_between_threads_is_explained(root, out):
    run(TRACER, "-o", out, "--", TEST_BIN / "loops", "moving")
    ms = ms_of(out)
    assert ms["on_cpu"] >= 180 and ms.get("unexplained", 0) < 0.05 * sum(ms.values())
