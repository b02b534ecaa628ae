"""The layer without a tracer: how it is found and switched, and what it leaves alone."""
import re
import shutil

import pytest

from support.paths import BUILD, RENDERER, SANITIZED, TEST_BIN
from support.process import run
from support.traces import ROWS_HEADER, read_frames

GAME = TEST_BIN / "layer_game"
OURS = 'Inserted device layer "VK_LAYER_WTRACE_frames"'


def test_it_stays_loaded_and_exports_one_function():
    library = BUILD / "lib/libVkLayer_wtrace.so"
    dynamic = run("readelf", "--dynamic", library).stdout
    assert "NODELETE" in dynamic
    assert "libvulkan" not in dynamic
    if not SANITIZED:
        assert re.findall(r"Shared library: \[(.*)\]", dynamic) == ["libc.so.6"]
        exports = run("nm", "--dynamic", "--defined-only", "--just-symbols", library).stdout
        assert exports.split() == ["vkNegotiateLoaderLayerInterfaceVersion"]


@pytest.mark.parametrize("switch", [{"WTRACE_VULKAN": 0}, {"WTRACE_VULKAN_DISABLE": 1}])
def test_it_can_be_switched_off(enabled, switch):
    errors = run(GAME, "fifo", env={**enabled, **switch, "VK_LOADER_DEBUG": "layer"}).stderr
    assert "vkCreateDevice layer callstack" in errors and OURS not in errors


def test_dormant_it_passes_every_call_on(enabled, validated):
    done = run(GAME, "fifo", env={**enabled, **validated})
    assert done.stderr.count(OURS) == 4
    assert done.stderr.count('Inserted device layer "VK_LAYER_KHRONOS_validation"') == 4
    assert done.stdout == ""


def test_an_installation_works_after_it_was_moved(tmp_path):
    run("cmake", "--install", BUILD / "usdt/layer", "--prefix", tmp_path / "here",
        "--component", "tracer")
    shutil.move(tmp_path / "here", tmp_path / "there")
    done = run(GAME, "fifo", env={"WTRACE_VULKAN": 1, "XDG_DATA_HOME": tmp_path / "there/share",
                                  "VK_LOADER_DEBUG": "layer"})
    assert f"{OURS} ({tmp_path}/there/" in done.stderr


def test_it_writes_its_own_file_and_never_the_program_s(tmp_path, enabled):
    theirs, ours = tmp_path / "theirs.csv", tmp_path / "ours.csv"
    theirs.write_text("the program's own rows")
    run(GAME, "fifo", env={**enabled, "XEMU_VK_HYBRID_TRACE": theirs, "WTRACE_VULKAN_TRACE": ours})
    assert theirs.read_text() == "the program's own rows"
    assert ours.read_text().startswith(ROWS_HEADER)
    assert sorted(tmp_path.iterdir()) == [ours, theirs]


def test_it_stays_out_of_a_program_that_cannot_present(tmp_path, enabled):
    theirs = tmp_path / "theirs.csv"
    done = run(RENDERER, *"--frames 2 --draws 1 --fps 19".split(),
               env={**enabled, "VK_LOADER_DEBUG": "layer", "XEMU_VK_HYBRID_TRACE": theirs,
                    "WTRACE_VULKAN_TRACE": tmp_path / "ours.csv"})
    assert OURS in done.stderr
    assert read_frames(theirs)[0].number == 0
    assert list(tmp_path.iterdir()) == [theirs]
