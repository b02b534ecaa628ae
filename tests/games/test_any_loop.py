"""--loop, on a program that has no probes."""
import os
from pathlib import Path

import pytest

from support import ctx
from support.paths import TEST_BIN, TRACER
from support.process import run, wait_until
from support.tracing import context, counts, read_json

TICKER = TEST_BIN / "ticker"
pytestmark = pytest.mark.usefixtures("root")


@pytest.mark.parametrize("name", ["physics::step_world", "ticker:_ZN7physics10step_worldEi"])
def test_each_call_ends_a_frame(out, name):
    run(TRACER, "--loop", name, "-o", out, "--", TICKER, "ticks")
    why = read_json("why", out)
    assert (counts(out).fired, why["healthy"]) == (200, False)
    assert why["culprits"][0]["function"] == "physics::rebuild_broadphase"
    assert "shaders" not in why["verdict"]


def test_a_wrapper_with_a_function_of_the_same_name_costs_no_frame(out):
    """`step` is in the C library too."""
    program = out.with_name("program")
    run("cc", "-O1", Path(__file__).parents[1] / "tracer/programs/debugged.c", "-o", program)
    run(TRACER, "--loop", "step", "-o", out, "--", "env", program)
    assert (counts(out).fired, context(out, ctx.Gap)) == (7, [])


def test_an_event_loop_that_waits_for_events_is_idle(puppet, trace, out):
    target = puppet(TICKER, "events")
    tracer = trace("--pid", target.pid, "--loop", "handle_event", "-o", out, "--hang", 0.3)
    for pauses in (1, 2):
        for _ in range(30):
            target.do("event")
        wait_until(lambda: len({hang.start_ns for hang in context(out, ctx.Hang)}) >= pauses,
                   "a long pause")
    assert "hang" not in tracer.stop()
    why = read_json("why", out)
    assert why["healthy"] is True and why["causes"][0]["cause"] == "idle", why["verdict"]


def test_a_name_that_is_missing_gets_near_matches(puppet):
    target = puppet(TICKER, "events")
    for name, match in (("step_world", "physics::step_world"), ("handel_event", "handle_event")):
        assert f"near matches: {match}" in run(TRACER, "--pid", target.pid, "--loop", name,
                                               status=1).stderr
    assert "no function libc:add_one" in run(TRACER, "--pid", target.pid, "--loop", "libc:add_one",
                                             status=1).stderr


def test_a_function_that_is_called_too_often_is_let_go(puppet, out):
    target = puppet(TICKER, "hot")
    done = run(TRACER, "--pid", target.pid, "--loop", "add_one", "-o", out, status=1)
    assert "more than 5000 times a second" in done.stderr
    assert counts(out).fired < 10000 and os.waitpid(target.pid, os.WNOHANG) == (0, 0)


def test_the_duration_ends_a_wait_for_probes(out):
    done = run(TRACER, "--duration", 0.2, "-o", out, "--", TICKER, "hot", status=1)
    assert "before" in done.stderr and not out.exists()
