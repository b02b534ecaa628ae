"""The stock vkcube, started by the tracer and attached to later."""
import json
import signal
import subprocess

from support.paths import READER, TRACER
from support.process import PATIENCE, run, wait_until
from support.traces import read_frames


def test_started_by_the_tracer_every_frame_and_its_one_pipeline_are_seen(root, tmp_path, validated):
    rows = tmp_path / "run.csv"
    done = run(TRACER, "--slow-ms", 0, "-o", rows, "--", "vkcube", "--c", 40, env=validated)
    assert 'Inserted device layer "VK_LAYER_KHRONOS_validation"' in done.stderr
    assert "Validation" not in done.stdout

    frames = read_frames(rows)
    assert [frame.number for frame in frames] == list(range(40))
    events = [event for frame in frames for event in frame.events if event.type != 9]
    assert sorted((event.type, event.frame) for event in events) == [
        (7, 0), (14, 0), (14, 0), (15, 0), (16, 0)]
    *_, fragment, pipeline = events
    assert pipeline.pipeline_hash and pipeline.shader_hash == fragment.shader_hash

    summary = json.loads(run(READER, rows, "--json").stdout)
    assert (summary["frames"], summary["lost"]) == (40, 0)
    assert summary["pipeline_creation_us"] == pipeline.b - pipeline.a


def test_attached_later_frames_keep_their_numbers(root, tmp_path, spawn, enabled):
    rows, cache = tmp_path / "run.csv", tmp_path / "cache"
    cube = spawn("vkcube", env={**enabled, "XDG_CACHE_HOME": cache})
    wait_until(lambda: any(cache.glob("mesa_shader_cache*/*/*")), "vkcube's first draw")
    tracer = spawn(TRACER, "--pid", cube.pid, "--slow-ms", 0, "-o", rows,
                   stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    assert any(line.startswith("tracing ") for line in tracer.stdout)
    wait_until(lambda: rows.exists() and rows.read_text().count("\nframe,") >= 20, "20 frames")
    tracer.send_signal(signal.SIGINT)
    tracer.communicate(timeout=PATIENCE)
    assert (tracer.returncode, cube.poll()) == (0, None)

    frames = read_frames(rows)
    first = frames[0].number
    assert first > 0
    assert [frame.number for frame in frames] == list(range(first, first + len(frames)))
    assert {event.type for frame in frames for event in frame.events} == {9}
