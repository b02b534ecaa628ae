"""`wtrace timeline`, held to the rules by which Perfetto imports Trace Event JSON."""
from collections import defaultdict

from samples import (EXAMPLE, LOOP, event, frame_text, rich_frames, rich_windows, strict_json,
                     window, write_context, write_rows, write_windows, wtrace)
from support import ctx


class Timeline:
    def __init__(self, path):
        self.events = strict_json(wtrace("timeline", path, "-o", "-").stdout)["traceEvents"]
        self.tracks = {each["tid"]: each["args"]["name"] for each in self.named("thread_name", "M")}
        self.check_nesting()

    def named(self, name, phase="X"):
        return [each for each in self.events if (each["name"], each["ph"]) == (name, phase)]

    def times(self, name):
        return [(each["ts"], each["dur"]) for each in self.named(name)]

    def check_nesting(self):
        """A slice that overlaps another on its track without lying inside it would be dropped."""
        open_until = defaultdict(list)
        slices = [(round(each["ts"] * 1000), round(each["dur"] * 1000), each["tid"])
                  for each in self.events if each["ph"] == "X"]
        for start, length, track in sorted(slices, key=lambda each: (each[0], -each[1])):
            ends = open_until[track] = [end for end in open_until[track] if end > start]
            assert track in self.tracks and all(start + length <= end for end in ends)
            ends.append(start + length)

    def flows(self):
        """For each flow, the slices that its points bind to."""
        slices = {(each["tid"], each["ts"]): each for each in self.events if each["ph"] == "X"}
        flows = defaultdict(list)
        for each in self.events:
            if each["ph"] in "stf":
                flows[each["id"]].append((each["ph"], slices[each["tid"], each["ts"]]["name"],
                                          each["ts"]))
        return list(flows.values())


def test_without_ctx_requests_follow_each_other_with_their_phases_and_counters(tmp_path):
    windows = [window(10, pre=1.0, run=8.0, file_reads=3), window(10, t=10.0, file_reads=3),
               window(1 / 3, req=1, run=1 / 9, draft=1 / 3)]
    timeline = Timeline(write_windows(tmp_path / "run", windows))
    assert timeline.times("window") == [(0, 10000), (10000, 10000), (20000, 333.333)]
    assert timeline.times("pre") == [(0, 1000)] and timeline.times("run")[0] == (1000, 8000)
    assert [(each["ts"], each["args"]["value"]) for each in timeline.named("file_reads", "C")] == \
        [(0, 3), (20000, 0)]


def test_with_ctx_windows_prompts_and_stretches_are_on_the_targets_clock(tmp_path):
    timeline = Timeline(rich_windows("decoder").write(tmp_path / "run"))
    assert timeline.times("prompt") == [(1000000, 30000)]
    slow = timeline.named("window")[3]
    assert (slow["ts"], slow["args"]["causes_ms"]) == (1060000, {"on_cpu": 10, "run_queue": 70})
    stretch, = timeline.named("run_queue")
    assert (stretch["ts"], stretch["dur"]) == (1060000, 70000)
    assert timeline.tracks[stretch["tid"]] == f"decoder ({LOOP})"
    assert stretch["args"]["stack"][1] == "main (target)"


def test_a_compile_is_on_its_workers_track_with_a_flow_from_submit_to_adoption(tmp_path):
    path = tmp_path / "run"
    path.write_text(EXAMPLE)
    timeline = Timeline(write_context(path, [
        ctx.Thread(tid=7, comm="compile-0"),
        ctx.Compile(8990000, 8991000, 9020000, 1, 57, 7, ctx.JOB_SPECULATIVE)]))
    speculative, = timeline.named("speculative compile")
    assert timeline.tracks[speculative["tid"]] == "compile-0 (7)"
    assert timeline.flows() == [
        [("s", "submit", 9001000), ("t", "required compile", 9012000), ("f", "adopt", 9051000)],
        [("s", "submit", 8990000), ("t", "speculative compile", 8991000), ("f", "adopt", 9052000)]]
    assert timeline.times("frame") == [(9052000 - 61250, 61250)]


def test_every_frame_of_the_ctx_is_there_once(tmp_path):
    timeline = Timeline(rich_frames().write(tmp_path / "run"))
    assert [length for _, length in timeline.times("frame")] == [10000] * 3 + [80000] + [10000] * 8
    assert len(timeline.named("route_transition", "i")) == 1


def test_events_that_overlap_get_tracks_of_their_own(tmp_path):
    events = [event(7, 9000 + i, 1000 + i, 9000 + i) for i in range(5)]
    timeline = Timeline(write_rows(tmp_path / "run", frame_text(0, 50000, events)))
    assert len({each["tid"] for each in timeline.named("pipeline_creation")}) == 5
