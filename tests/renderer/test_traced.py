"""The default scene from cold, under wtrace-bpf."""
from support import ctx
from support.paths import RENDERER, TRACER
from support.process import run
from support.traces import read_frames


def test_the_default_scene_raises_all_16_types_and_reports_each_job(root, tmp_path):
    rows = tmp_path / "run.csv"
    run(TRACER, "--slow-ms", 0, "--no-kernel", "-o", rows, "--", RENDERER, "--frames", 300,
        env={"XDG_CACHE_HOME": tmp_path / "cold"})
    frames = read_frames(rows)
    events = [event for frame in frames for event in frame.events]
    assert [frame.number for frame in frames] == list(range(300))
    assert {event.type for event in events} == set(range(1, 17))

    kinds = {1: ctx.JOB_REQUIRED, 2: ctx.JOB_SPECULATIVE, 13: ctx.JOB_PIPELINE}
    adopted = {(kinds[event.type], event.ticket, event.a, event.b, event.c)
               for event in events if event.type in kinds}
    assert adopted <= {(job.kind, job.ticket, job.submitted_us, job.start_us, job.finish_us)
                       for job in ctx.only(ctx.Compile, ctx.read_ctx(f"{rows}.ctx"))}
    assert not (tmp_path / "run.2.csv").exists()  # the layer, though enabled, stays out
