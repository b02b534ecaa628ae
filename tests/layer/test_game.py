"""game.c under wtrace-bpf: its opening comment is the script that these tests expect."""
from collections import Counter, namedtuple

import pytest

from support import ctx
from support.paths import TEST_BIN, TRACER
from support.process import run
from support.traces import read_frames

Capture = namedtuple("Capture", "frames spans jobs")
PRESENTING, FLIP_STALL, FLUSH, STALLED = 5, 6, 7, 8
ONE_BUILD = {7: 2, 14: 3, 15: 1, 16: 1}


def capture(folder, mode):
    rows = folder / "run.csv"
    run(TRACER, "--slow-ms", 0, "-o", rows, "--", TEST_BIN / "layer_game", mode)
    assert sorted(path.name for path in folder.iterdir()) == ["run.csv", "run.csv.ctx"]
    records = ctx.read_ctx(f"{rows}.ctx")
    return Capture(read_frames(rows), ctx.only(ctx.Span, records), ctx.only(ctx.Compile, records))


@pytest.fixture(scope="module")
def fifo(root, tmp_path_factory):
    return capture(tmp_path_factory.mktemp("fifo"), "fifo")


@pytest.fixture(scope="module")
def immediate(root, tmp_path_factory):
    return capture(tmp_path_factory.mktemp("immediate"), "immediate")


def builds(frames):
    return [event for frame in frames for event in frame.events if event.type != 9]


def test_each_present_is_one_frame_on_whichever_thread(fifo):
    assert [frame.number for frame in fifo.frames] == list(range(30))
    first, second = fifo.spans[0].tid, fifo.spans[-1].tid
    assert first != second
    assert [span.tid for span in fifo.spans] == [first] * 25 + [second] * 5


def test_every_build_is_seen_in_its_frames(fifo):
    def kinds(frames):
        return Counter(event.type for event in builds(frames))

    assert kinds(fifo.frames[10:20]) == {kind: 12 * count for kind, count in ONE_BUILD.items()}
    assert kinds(fifo.frames[22:23]) == kinds(fifo.frames[27:28]) == ONE_BUILD
    assert len(builds(fifo.frames)) == 14 * sum(ONE_BUILD.values())
    assert {(event.c, event.d) for event in builds(fifo.frames) if event.type == 16} == {(44, 0)}


def test_only_the_render_thread_s_builds_count_as_its_time(fifo):
    for frame, span in zip(fifo.frames, fifo.spans):
        spent = sum(event.b - event.a for event in builds([frame]))
        expected = (spent, 0) if frame.number in (22, 27) else (0, spent)
        assert (span.declared_us["pipeline"], span.declared_us["background"]) == expected


def test_builds_on_other_threads_are_compile_jobs(fifo):
    assert Counter((job.kind, job.stage) for job in fifo.jobs) == {(ctx.JOB_PIPELINE, 4): 12,
                                                                   (ctx.JOB_PIPELINE, 5): 12}
    builders = {job.tid for job in fifo.jobs}
    assert len(builders) == 3 and not builders & {span.tid for span in fifo.spans}


def test_hashes_name_the_code_and_so_agree_between_runs(fifo, immediate):
    def names(frames):
        return {(event.type, event.pipeline_hash, event.shader_hash) for event in builds(frames)
                if event.type in (7, 14)}

    # These frames have one builder, so no other module can take a handle's place in the table.
    assert names(fifo.frames[22:]) == names(immediate.frames[22:])
    modules = {shader for kind, _, shader in names(fifo.frames[22:]) if kind == 14}
    assert len(modules) == 3
    assert any(kind == 7 and pipeline and shader in modules
               for kind, pipeline, shader in names(fifo.frames[22:]))


def waits(frame):
    return [event for event in frame.events if event.type == 9]


def test_under_vsync_the_swapchain_s_waits_are_pacing(fifo):
    for frame in fifo.frames:
        assert [wait.a for wait in waits(frame)
                if wait.a in (STALLED, FLUSH) or wait.b < 50000] == [STALLED, FLUSH]
    assert sum(span.declared_us["pacing"] for span in fifo.spans) > 0


def test_without_vsync_they_are_finishes(immediate):
    for frame in immediate.frames:
        assert [wait.a for wait in waits(frame)] == [FLIP_STALL, STALLED, FLUSH, PRESENTING]
    assert not any(span.declared_us["pacing"] for span in immediate.spans)
