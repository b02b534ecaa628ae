"""The renderer's own rows. At 19 frames a second every frame is slow enough to be written."""
import signal
import subprocess
from collections import Counter

import pytest

from summary import read_summary
from support.paths import RENDERER
from support.process import PATIENCE, environment, run, wait_until
from support.traces import read_frames

EVERY_FRAME = "--fps 19 --width 64 --height 32".split()
SPECIALISED, UBERSHADER = 0, 1


def events_of(frames, *types):
    return [event for frame in frames for event in frame.events if not types or event.type in types]


def record_until(rows, condition, what, *options):
    """The frames and the summary of an endless run, stopped once its events show something."""
    command = [str(word) for word in (RENDERER, "--frames", 0, *EVERY_FRAME, *options)]
    with subprocess.Popen(command, env=environment({"XEMU_VK_HYBRID_TRACE": rows}), text=True,
                          stdout=subprocess.PIPE, stderr=subprocess.PIPE) as renderer:
        try:
            assert any(line.startswith("drawing on ") for line in renderer.stderr)
            wait_until(lambda: condition(events_of(read_frames(rows))), what)
        finally:
            renderer.send_signal(signal.SIGTERM)
        summary = read_summary(renderer.communicate(timeout=PATIENCE)[0])
    return read_frames(rows), summary


@pytest.fixture(scope="module")
def busy(tmp_path_factory):
    def saw_everything(events):
        return ({event.type for event in events} == set(range(1, 17))
                and any(event.type == 13 and event.route == SPECIALISED for event in events)
                and any(event.type == 10 and event.d == UBERSHADER for event in events))

    return record_until(tmp_path_factory.mktemp("busy") / "rows.csv", saw_everything,
                        "all 16 types", "--new-every", 3)


def test_the_rows_agree_with_the_summary(busy):
    frames, summary = busy
    counts = Counter(event.type for event in events_of(frames))
    assert (counts[1], counts[2], counts[14]) == (summary.required, summary.speculative,
                                                  summary.cached)
    assert len(frames) == summary.frames == summary.slow
    assert summary.specialised + summary.ubershader == 400 * summary.frames
    assert {event.draw for event in frames[0].events} == set(range(401))


def test_each_event_s_times_are_in_order(busy):
    times = {1: "abcd", 2: "abc", 3: "ab", 4: "bc", 7: "ab", 13: "abc", 14: "ab", 15: "ab",
             16: "ab"}
    for event in events_of(busy[0], *times):
        stamps = [getattr(event, field) for field in times[event.type]] + [event.time_us]
        assert stamps[0] > 0 and stamps == sorted(stamps), event


def test_adoptions_lie_inside_their_batch(busy):
    adoptions = []
    for event in events_of(busy[0], 3, 4):
        if event.type == 3:
            adoptions.append(event)
        else:
            assert len(adoptions) == event.a
            assert all(event.b <= inner.a and inner.b <= event.c for inner in adoptions)
            adoptions.clear()


def test_frame_0_builds_the_specialised_route_and_leaves_the_fallbacks_for_later(busy):
    first, *later = busy[0]
    assert [event.pipeline_hash for event in events_of([first], 1)] == [0] + [4] * 11
    assert [(event.a, event.c) for event in events_of([first], 11)] == [(0, 0)] * 11
    assert not events_of([first], 2, 8, 12)
    assert any(event.route == UBERSHADER for event in events_of(later, 12))


def test_a_background_pipeline_gets_its_layout_first_and_is_drawn_with_only_once_adopted(busy):
    events = events_of(busy[0])
    built, submitted = set(), {}
    for index, event in enumerate(events):
        if event.type == 12 and event.a == 0:
            assert [before.type for before in events[index - 2:index]] == [15, 16]
            submitted[event.ticket] = event.pipeline_hash
        elif event.type == 13:
            assert submitted.pop(event.ticket) == event.pipeline_hash
        if event.type in (7, 13):
            built.add(event.pipeline_hash)
        elif event.type == 6 and event.a:
            assert event.pipeline_hash in built


def test_a_rollover_finishes_and_keeps_the_route(busy):
    events = events_of(busy[0])
    for index, event in enumerate(events[:-2]):
        if event.type == 10 and event.a in (2, 3):
            finish = events[index + 1]
            assert (finish.type, finish.a, finish.d, finish.route) == (9, 3, 1, event.route)
            assert events[index + 2].draw == event.draw + 1 or events[index + 2].type == 9


def test_most_fallback_draws_take_the_fast_path(tmp_path):
    rows = tmp_path / "rows.csv"
    run(RENDERER, *EVERY_FRAME, "--frames", 2, "--hybrid", "only",
        env={"XEMU_VK_HYBRID_TRACE": rows})
    frame = read_frames(rows)[1]
    assert sum(event.b for event in events_of([frame], 6) if event.route == UBERSHADER) > 300
    assert {event.a for event in events_of([frame], 10)} <= {2, 3}
    assert not events_of([frame], 1, 7, 12)


def test_a_full_cache_finishes_before_it_evicts(tmp_path):
    rows = tmp_path / "rows.csv"
    run(RENDERER, *EVERY_FRAME, "--frames", 1, "--pipelines", 4, "--hybrid", "off",
        env={"XEMU_VK_HYBRID_TRACE": rows})
    since_finish = 0
    for event in events_of(read_frames(rows), 7, 9):
        since_finish = since_finish + 1 if event.type == 7 else 0
        assert since_finish <= 4
    assert (1, 4) in {(event.a, event.c) for event in events_of(read_frames(rows), 10)}


def test_a_custom_state_is_a_required_compile_in_mid_run(tmp_path):
    rows = tmp_path / "rows.csv"
    run(RENDERER, *EVERY_FRAME, "--frames", 3, "--new-every", 2, "--custom-every", 1,
        env={"XEMU_VK_HYBRID_TRACE": rows})
    uncovered, required = events_of(read_frames(rows)[2:], 1, 11)
    assert (uncovered.type, uncovered.d & 8, required.type) == (11, 0, 1)
