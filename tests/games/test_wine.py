"""A Windows program under Debian's Wine."""
import platform
from pathlib import Path

import pytest

from support.paths import TRACER
from support.process import run
from support.tracing import counts, read_json

WINE = Path("/usr/lib/wine")
DLLS = Path("/usr/lib/x86_64-linux-gnu/wine/x86_64-windows")
pytestmark = [pytest.mark.usefixtures("root", "display"),
              pytest.mark.skipif(platform.machine() != "x86_64", reason="the game is for x86-64")]


@pytest.fixture(scope="module")
def game(tmp_path_factory):
    path = tmp_path_factory.mktemp("game") / "game.exe"
    run("clang", "--target=x86_64-w64-windows-gnu", "-fuse-ld=lld", "-nostdlib", "-O1",
        "-Wl,-e,start", Path(__file__).with_name("wine_game.c"), "-o", path,
        *(DLLS / f"{name}.dll" for name in ("kernel32", "user32", "gdi32", "opengl32")))
    return path


@pytest.fixture(scope="module")
def prefix(tmp_path_factory, display):
    """A Windows of our own, whose server and services end with it."""
    folder = tmp_path_factory.mktemp("prefix")
    env = {"WINEPREFIX": folder, "WINEDEBUG": "-all",
           "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe="}
    run(WINE / "wine64", "wineboot", "--init", env=env)
    yield env
    run(WINE / "wineserver64", "--wait", env=env)
    run("rm", "-rf", folder)


@pytest.mark.parametrize("stall, cause, function", [("g", "on_cpu", "collect_garbage"),
                                                    ("s", "sleep", "save_game")])
def test_the_games_own_function_is_named(game, prefix, out, stall, cause, function):
    run(TRACER, "-o", out, "--", WINE / "wine64", game, stall, env=prefix)
    assert (counts(out).fired, counts(out).lost, counts(out).context_lost) == (150, 0, 0)
    why = read_json("why", out)
    assert why["cause"] == cause and f"in {function} (game.exe)" in why["verdict"], why["verdict"]
