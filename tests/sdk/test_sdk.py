"""The SDK with no tracer: what it costs when off, and its in-process writers."""
import os
import resource
import subprocess
from pathlib import Path

import pytest

from support.paths import SOURCE, TEST_BIN
from support.process import run
from support.traces import read_frames, read_windows
from support.tracing import Puppet

BOTH = "loop request windows=400 finish advance=0 renderer " + \
    "events=900 advance=50000 flips=1 " * 2


def test_off_it_reads_the_clock_once_a_request_and_maps_nothing(spawn):
    target = Puppet(spawn)
    [before] = target.do("loop renderer reads")
    maps = Path(f"/proc/{target.pid}/maps").read_text()
    [after] = target.do("request windows=100 finish events=100 flips=3 " * 4 + "reads")
    assert after - before == 4
    assert Path(f"/proc/{target.pid}/maps").read_text() == maps


def test_records_are_flushed_as_each_request_ends(spawn, tmp_path):
    own = tmp_path / "own.bin"
    target = Puppet(spawn, env={"STRATA_WINDOW_TRACE": own})
    target.do("loop advance=0 request begin advance=1500 end begin advance=250 end finish")
    assert [(window.win, window.flags, window.t, window.total) for window in read_windows(own)] == \
        [(0, 5, 0, 1.5), (1, 4, 1.5, 0.25)]


def test_a_frame_is_written_from_exactly_fifty_milliseconds(spawn, tmp_path):
    own = tmp_path / "own.csv"
    target = Puppet(spawn, env={"XEMU_VK_HYBRID_TRACE": own})
    target.do("advance=0 renderer advance=49999 flips=1 events=16390 advance=50000 flips=1")
    assert [frame[:4] for frame in read_frames(own)] == [(1, 50000, 16384, 6)]


def test_a_forked_child_does_not_write_its_parents_records_again(spawn, tmp_path):
    own = tmp_path / "own.bin"
    Puppet(spawn, env={"STRATA_WINDOW_TRACE": own}).do("loop request windows=2 fork=3 finish")
    assert len(read_windows(own)) == 2


def survives(spawn, variable, path, cause, between=lambda: None, **options):
    """Every answer is "ok", so errno was kept too."""
    target = Puppet(spawn, env={variable: path}, stderr=subprocess.PIPE, **options)
    target.do("loop renderer")
    between()
    target.do(BOTH)
    target.do(BOTH)
    target.quit()
    [warning] = target.process.stderr.read().splitlines()
    assert variable in warning and cause in warning


@pytest.mark.parametrize("variable", ["STRATA_WINDOW_TRACE", "XEMU_VK_HYBRID_TRACE"])
def test_a_file_that_fails_costs_one_warning(spawn, tmp_path, variable):
    survives(spawn, variable, tmp_path / "missing/own", "No such file")
    survives(spawn, variable, "/dev/full", "No space left")
    survives(spawn, variable, tmp_path / "own", "File too large",
             preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)))
    os.mkfifo(tmp_path / "pipe")
    reader = os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK)
    survives(spawn, variable, tmp_path / "pipe", "Broken pipe", lambda: os.close(reader))


@pytest.mark.parametrize("compiler", ["gcc -std=c11 -x c", "clang -std=c11 -x c",
                                      "g++ -std=c++11 -x c++", "clang++ -std=c++20 -x c++"])
def test_the_header_is_strict_c_and_cpp(compiler):
    run(*compiler.split(), "-pedantic", "-Wall", "-Wextra", "-Wconversion", "-Werror",
        "-fsyntax-only", f"-I{SOURCE}/usdt", f"-I{SOURCE}/format", "-",
        input="#include <wtrace.h>\n")


def test_the_manuals_example_is_the_file_that_is_tested(tmp_path):
    page = (SOURCE / "docs/instrumenting.md").read_text()
    assert page.split("```cpp\n")[1].split("```")[0] in \
        (SOURCE / "examples/decode_loop/decode_loop.cpp").read_text()
    run(TEST_BIN / "decode_loop", input="a b\n", env={"STRATA_WINDOW_TRACE": tmp_path / "own"})
    assert [window.ram_staged for window in read_windows(tmp_path / "own")] == [-1] * 32
