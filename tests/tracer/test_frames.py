"""Event rows from the SDK's probes."""
import tempfile
from pathlib import Path

import pytest

from support import ctx
from support.process import run, wait_until
from support.traces import read_frames, read_windows
from support.tracing import context, counts, read_json


@pytest.fixture
def rows(tmp_path):
    """The puppet has both kinds of probe, so its frames go to the second file."""
    return tmp_path / "run.2.bin"


def test_bpfs_rows_equal_the_programs_own(puppet, trace, out, rows, tmp_path):
    own = tmp_path / "own.csv"
    target = puppet(env={"XEMU_VK_HYBRID_TRACE": own})
    tracer = trace("--pid", target.pid, "-o", out, "--ring-kib", 16384)
    sizes = [0, 1, 16, 17, 129, 2049, 10000, 16384, 16385, 40000]
    target.do("advance=0 renderer events=5 advance=49999 flips=1 " +
              " ".join(f"events={size} advance=50000 flips=1" for size in sizes))
    assert "wrote 10 slow frames of 11" in tracer.stop()
    assert rows.read_bytes() == own.read_bytes()

    frames = read_frames(rows)
    assert [frame[:4] for frame in frames] == \
        [(i + 1, 50000, min(size, 16384), max(size - 16384, 0)) for i, size in enumerate(sizes)]
    assert [event.draw for event in frames[-1].events] == list(range(40000 - 16384, 40000))
    assert frames[1].events[0][4:] == (0, 0, 2**64 - 1, 0, 0, 1, 2**64 - 1, 2)


def test_frames_count_on_while_off_and_the_one_open_at_the_attach_is_left_out(puppet, trace, out,
                                                                              rows):
    target = puppet()
    target.do("renderer flips=41 events=3")
    tracer = trace("--pid", target.pid, "-o", out, "--slow-ms", 0)
    target.do("events=3 flips=1 events=2 flips=1")
    tracer.stop()
    [frame] = read_frames(rows)
    assert frame.number == 42 and [event.draw for event in frame.events] == [0, 1]


def test_the_context_has_every_frame_and_every_compile(puppet, trace, out, rows):
    target = puppet()
    tracer = trace("--pid", target.pid, "-o", out, "--slow-ms", 20)
    target.do("advance=0 renderer compile=77 advance=100 flips=1 advance=20000 flips=1 "
              "compile=78 advance=19999 flips=1")
    tracer.stop()
    spans = context(rows, ctx.Span)
    assert [(span.end_ns - span.start_ns, span.flags & ctx.IN_TRACE) for span in spans] == \
        [(100000, 0), (20000000, 1), (19999000, 0)]
    compiles = context(rows, ctx.Compile)
    assert [job.hash for job in compiles] == [77, 78]
    assert all(job.tid != spans[0].tid for job in compiles)
    assert counts(rows)[1:5] == (3, 1, 2, 0)


def test_a_frame_that_does_not_fit_is_lost_whole(puppet, trace, out, rows):
    target = puppet()
    tracer = trace("--pid", target.pid, "-o", out, "--slow-ms", 0, "--ring-kib", 64, "--no-kernel")
    target.do("renderer events=10 flips=1 events=5000 flips=1 events=20 flips=1")
    assert "lost 1; a larger --ring-kib" in tracer.stop()
    assert [(frame.number, len(frame.events)) for frame in read_frames(rows)] == [(0, 10), (2, 20)]
    assert len(context(rows, ctx.Span)) == 3 and read_json(rows)["lost"] == 1


def test_each_loop_and_renderer_gets_its_own_file(puppet, trace, out, tmp_path):
    target = puppet(env={"STRATA_WINDOW_TRACE": tmp_path / "own.bin"})
    tracer = trace("--pid", target.pid, "-o", out, "--slow-ms", 0)
    target.do("loop=0 request renderer=0 loop=1 request renderer=1 " +
              "loop=0 windows=1 loop=1 windows=2 renderer=0 flips=3 renderer=1 flips=4 " * 5 +
              "loop=0 finish loop=1 finish")
    tracer.stop()
    assert out.read_bytes() == (tmp_path / "own.bin").read_bytes()
    assert (tmp_path / "run.3.bin").read_bytes() == (tmp_path / "own.2.bin").read_bytes()
    assert [len(read_windows(out)), len(read_windows(tmp_path / "run.3.bin"))] == [5, 10]
    assert [len(read_frames(tmp_path / f"run.{n}.bin")) for n in (2, 4)] == [15, 20]
    assert [read_json(tmp_path / f"run.{n}.bin")["lost"] for n in (2, 3, 4)] == [0, 0, 0]


def test_loops_past_the_limit_count_as_lost(puppet, trace, out):
    target = puppet()
    tracer = trace("--pid", target.pid, "-o", out, "--no-kernel")
    target.do(" ".join(f"loop={n} request windows=2 finish" for n in range(70)))
    assert "limit of 64" in tracer.stop()
    assert counts(out).lost == 12


def test_a_large_capture_leaves_the_page_cache(puppet, trace):
    with tempfile.TemporaryDirectory(dir="/var/tmp") as folder:  # on a real disk
        rows = Path(folder) / "run.2.bin"
        target = puppet()
        tracer = trace("--pid", target.pid, "-o", Path(folder) / "run.bin", "--slow-ms", 0)
        target.do("renderer events=1 flips=1")
        wait_until(rows.exists, "the rows")

        def grow_and_see_it_half_gone():
            target.do("events=16384 flips=1")
            run("sync", rows)
            cached, size = map(int, run("fincore", "-bno", "RES,SIZE", rows).stdout.split())
            assert size < 200e6, "it stays cached"
            return cached < size / 2

        wait_until(grow_and_see_it_half_gone, "its pages to go")
        tracer.stop()


def test_loops_that_close_give_their_slots_back(puppet, trace, out):
    target = puppet()
    tracer = trace("--pid", target.pid, "-o", out)
    target.do("loop")
    for _ in range(300):
        target.do("request windows=5 finish reopen")
    tracer.stop()
    files = [path for path in out.parent.glob("*.bin") if path.read_bytes()[:6] == b"STRATA"]
    assert sum(len(read_windows(path)) for path in files) == 1500 and len(files) <= 64
