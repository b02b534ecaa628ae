"""The command line, signals and the SPIR-V cache."""
import os
import re
import signal
import subprocess
from pathlib import Path

import pytest

from summary import read_summary
from support.paths import RENDERER, SOURCE
from support.process import PATIENCE, run

# The sky, the halo and the planet: three fragment shaders and the vertex shader.
SMALL = "--frames 1 --draws 3 --width 64 --height 32 --hybrid off".split()


def test_help_the_man_page_and_the_manual_list_the_same_options():
    def options(text):
        return set(re.findall(r"--[a-z-]+", text))

    offered = options(run(RENDERER, "--help").stdout)
    assert "--cache-dir" in offered
    assert offered == options((SOURCE / "docs/man/wtrace-renderer.1").read_text().replace("\\", ""))
    assert offered <= options((SOURCE / "docs/renderer.md").read_text())


def test_version():
    assert re.fullmatch(r"wtrace-renderer \d+\.\d+\.\d+\n", run(RENDERER, "--version").stdout)


@pytest.mark.parametrize("words", [
    "--frames -1", "--frames 3x", "--frames=", "--seed 18446744073709551616", "--draws 0",
    "--workers 17", "--pipelines 3", "--hybrid maybe", "--png", "--colour", "stray"])
def test_wrong_usage_is_named(words):
    done = run(RENDERER, *words.split(), status=2)
    assert re.match(r"[a-z-]+", words)[0] in done.stderr
    assert done.stdout == ""


@pytest.mark.parametrize("option, path, cause", [
    ("--png", "missing/a.png", "No such file"), ("--png", "/dev/full", "No space"),
    ("--cache-dir", "file", "Not a directory"), ("--cache-dir", "", "No such file")])
def test_a_bad_path_fails_with_its_cause(tmp_path, option, path, cause):
    (tmp_path / "file").touch()
    errors = run(RENDERER, *SMALL, option, path, cwd=tmp_path, status=1).stderr
    assert path in errors and cause in errors


def test_without_a_driver_it_names_one(tmp_path):
    done = run(RENDERER, env={"VK_ICD_FILENAMES": tmp_path / "none.json"}, status=1)
    assert "mesa-vulkan-drivers" in done.stderr


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_endless_run_has_named_threads_and_ends_cleanly_on_a_signal(spawn, number):
    renderer = spawn(RENDERER, "--frames", 0, "--draws", 3, stdout=subprocess.PIPE,
                     stderr=subprocess.PIPE, text=True)
    assert any(line.startswith("drawing on ") for line in renderer.stderr)
    names = {path.read_text().strip() for path in Path(f"/proc/{renderer.pid}").glob("task/*/comm")}
    assert {"wtrace-renderer", "compile-0", "compile-1", "pipeline-0"} <= names
    renderer.send_signal(number)
    output, _ = renderer.communicate(timeout=PATIENCE)
    assert renderer.returncode == 0
    summary = read_summary(output)
    assert summary.specialised == 3 * summary.frames > 0


def render_with_cache(folder):
    """The shaders compiled, those taken from the cache, and the picture."""
    picture = folder.parent / "picture.png"
    summary = read_summary(run(RENDERER, *SMALL, "--cache-dir", folder, "--png", picture).stdout)
    return summary.required, summary.cached, picture.read_bytes()


def test_a_second_run_compiles_nothing(tmp_path):
    *cold, picture = render_with_cache(tmp_path / "new/cache")
    assert cold == [4, 0]
    assert render_with_cache(tmp_path / "new/cache") == (0, 4, picture)


def test_damaged_cache_files_are_compiled_again_and_replaced(tmp_path):
    *_, picture = render_with_cache(tmp_path / "cache")
    flipped, cut, swapped, fifo = sorted((tmp_path / "cache").iterdir())
    whole = flipped.read_bytes()
    flipped.write_bytes(whole[:100] + bytes([whole[100] ^ 1]) + whole[101:])
    os.truncate(cut, 5)
    swapped.write_bytes(whole)
    fifo.unlink()
    os.mkfifo(fifo)
    assert render_with_cache(tmp_path / "cache") == (4, 0, picture)
    assert render_with_cache(tmp_path / "cache") == (0, 4, picture)


def test_a_cache_that_cannot_be_written_costs_one_warning(tmp_path):
    run(RENDERER, *SMALL, "--cache-dir", tmp_path)
    files = sorted(tmp_path.iterdir())
    for file in files:
        file.unlink()
        file.mkdir()
    assert run(RENDERER, *SMALL, "--cache-dir", tmp_path).stderr.count("cannot write") == 1
    assert sorted(tmp_path.iterdir()) == files
