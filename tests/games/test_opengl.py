"""OpenGL programs, on llvmpipe and on Zink."""
import os
import re
import signal
import subprocess

import pytest

from support import ctx
from support.paths import TEST_BIN, TRACER
from support.process import run, wait_until
from support.traces import read_frames
from support.tracing import context, counts, freeze, read_json

ZINK = {"MESA_LOADER_DRIVER_OVERRIDE": "zink", "GALLIUM_DRIVER": "zink", "LIBGL_ALWAYS_SOFTWARE": 1,
        "LIBGL_KOPPER_DRI2": 1}
pytestmark = pytest.mark.usefixtures("root", "display")


def frames_in(out):
    return [span for span in context(out, ctx.Span) if span.kind == ctx.SPAN_FRAME]


def test_glxgears_as_it_runs(spawn, trace, out):
    gears = spawn("glxgears", "-geometry", "100x100", stdout=subprocess.PIPE, text=True)
    wait_until(lambda: "_dri.so" in open(f"/proc/{gears.pid}/maps").read(), "its driver")
    tracer = trace("--pid", gears.pid, "-o", out)
    theirs = float(re.search(r"= ([\d.]+) FPS", gears.stdout.readline())[1])
    assert "frames from opengl" in tracer.stop()
    why = read_json("why", out)
    assert 1e3 * why["count"] / why["wall_ms"] == pytest.approx(theirs, rel=0.1)


@pytest.mark.parametrize("program", ["glmark2", "glmark2-es2"])
def test_glmark2_has_its_own_count_of_frames(out, program):
    done = run(TRACER, "-o", out, "--", program, "-s", "100x100", "-b", "pulsar:nframes=300")
    assert "Score" in done.stdout
    assert (counts(out).fired, counts(out).lost, counts(out).context_lost) == (299, 0, 0)


def test_calls_through_get_proc_address_are_timed(puppet, trace, out):
    game = puppet(TEST_BIN / "gl_game", env={"MESA_SHADER_CACHE_DISABLE": "true"})
    tracer = trace("--pid", game.pid, "-o", out, "--slow-ms", 0)
    for line in ["draw"] * 40 + ["build", "finish"] + ["draw"] * 10:
        game.do(line)
    tracer.stop()
    assert [[event[0] for event in frame.events] for frame in read_frames(out) if frame.events] == \
        [[1, 7], [9]]
    why = read_json("why", out)
    assert why["cause"] in ("shader_compile", "pipeline_creation"), why["verdict"]
    assert any("load_material" in frame for row in why["slow"][0]["samples"]
               for frame in row["stack"])


def test_a_fence_that_is_polled_loses_its_probe_and_the_frames_go_on(puppet, trace, out):
    game = puppet(TEST_BIN / "gl_game")
    tracer = trace("--pid", game.pid, "-o", out)
    for line in ("draw", "poll", "draw"):
        game.do(line)
    assert "no longer timed" in tracer.stop() and counts(out).fired == 2


def test_zinks_cold_compiles_are_named(out, tmp_path):
    scenes = [word for scene in ("pulsar", "shading", "bump", "effect2d", "function")
              for word in ("-b", f"{scene}:nframes=150")]
    run(TRACER, "-o", out, "--", "glmark2", "-s", "100x100", *scenes,
        env={**ZINK, "XDG_CACHE_HOME": tmp_path})
    why = read_json("why", out)
    assert why["cause"] in ("shader_compile", "pipeline_creation"), why["verdict"]


def test_a_limiter_inside_the_present_is_pacing(out):
    run(TRACER, "-o", out, "--", "glmark2", "-s", "100x100", "-b", "pulsar:nframes=150",
        env={**ZINK, "MANGOHUD": 1, "MANGOHUD_CONFIG": "fps_limit=60,no_display"})
    why = read_json("why", out)
    assert why["causes"][0]["cause"] == "pacing", why["verdict"]
    assert why["typical_ms"] == pytest.approx(1000 / 60, rel=0.03)


@pytest.mark.parametrize("program", ["glxgears", "vkcube"])
def test_a_frozen_x_server_is_not_the_gpu(display, trace, out, program):
    tracer = trace("-o", out, "--hang", 0.3, "--", program, stdout=subprocess.DEVNULL)
    wait_until(lambda: len(frames_in(out)) > 200, "frames")
    try:
        freeze(display.pid)
        before = len(context(out, ctx.Hang))
        wait_until(lambda: len(context(out, ctx.Hang)) > before, "a long frame")
        seen = len(frames_in(out))
    finally:
        os.kill(display.pid, signal.SIGCONT)
    wait_until(lambda: len(frames_in(out)) > seen + 10, "more frames")
    tracer.stop()
    why = read_json("why", out)
    assert why["healthy"] is False and "`Xvfb`" in why["verdict"] and "GPU" not in why["verdict"]
