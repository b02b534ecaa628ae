"""mpv on Vulkan, playing and paused."""
import json
import re
import socket
import subprocess

import pytest

from support import ctx
from support.process import run, wait_until
from support.tracing import context, read_json

pytestmark = pytest.mark.usefixtures("root", "display")


def ask(path, *command):
    with socket.socket(socket.AF_UNIX) as player:
        player.connect(str(path))
        player.sendall(json.dumps({"command": command}).encode() + b"\n")
        return next(answer for answer in map(json.loads, player.makefile()) if "error" in answer)


def test_a_film_that_plays_and_pauses_is_healthy(trace, out, tmp_path):
    control = tmp_path / "mpv"
    device = re.search("deviceName += (llvmpipe.*)", run("vulkaninfo", "--summary").stdout)[1]
    tracer = trace("-o", out, "--", "mpv", "--no-config", "--vo=gpu", "--gpu-api=vulkan",
                   "--gpu-context=x11vk", "--gpu-sw=yes", "--no-audio", "--osd-level=0", "--no-osc",
                   f"--vulkan-device={device}", "--scale=bilinear",
                   f"--input-ipc-server={control}", "av://lavfi:testsrc=rate=24:size=160x120",
                   stdout=subprocess.DEVNULL)
    for pauses in (1, 2):
        wait_until(lambda: len(context(out, ctx.Span)) > 60 * pauses, "the film")
        ask(control, "set_property", "pause", True)
        wait_until(lambda: len(context(out, ctx.Hang)) >= pauses, "the pause")
        if pauses == 1:
            ask(control, "set_property", "pause", False)
    assert "hang" not in tracer.stop()
    why = read_json("why", out)
    assert why["healthy"] is True and "idle since" in why["verdict"], why["verdict"]
    assert why["beat"]["ms"] == pytest.approx(1000 / 24, rel=0.03)
