"""The live view, the flight recorder and hangs."""
import re
import signal
import time

from support import ctx
from support.process import wait_until
from support.traces import read_frames, read_windows
from support.tracing import context, counts, read_json, stacks_of


def windows(count, us):
    return f"begin advance={us} end " * count


def frames(count, us):
    return f"events=2 advance={us} flips=1 " * count


def test_the_live_view_has_a_line_a_second_and_one_for_each_outlier(puppet, trace, tmp_path):
    target = puppet()
    view = tmp_path / "view"
    with open(view, "w") as screen:
        tracer = trace("--pid", target.pid, "--threshold", "200ms", stdout=screen, cwd=tmp_path)
    target.do("loop request windows=20 begin nap=250000 end windows=1 finish")
    wait_until(lambda: re.search(r"slow.*p99", view.read_text(), re.S), "a second to pass")
    tracer.stop()
    [outlier] = [line for line in view.read_text().splitlines() if "slow" in line]
    assert re.search(r"slow window 20 of request 0: \d+\.\d ms, in join  sleep \d+%", outlier)
    assert re.search(r"windows/s .* tokens/s  p50 .* ms  p99 .* ms  sleep", view.read_text())
    assert sorted(path.suffix for path in tmp_path.iterdir()) == ["", ".log"]


def test_the_recorder_writes_only_the_time_around_a_slow_window(puppet, trace, out, tmp_path):
    target = puppet()
    tracer = trace("--pid", target.pid, "-o", out, "--flight", "--threshold", "100ms", "--before",
                   0.095, "--after", 60)
    target.do("loop advance=0 request " + windows(50, 10000) + windows(1, 100000) +
              windows(5, 10000))
    assert "wrote 1 excerpts" in tracer.stop()
    excerpt = tmp_path / "run.flight-1.bin"
    assert [window.win for window in read_windows(excerpt)] == list(range(40, 56))
    assert not out.exists() and counts(excerpt).end == ctx.END_EXCERPT
    assert read_json(excerpt)["lost"] == 0 and read_json("why", excerpt)["slow"]


def test_a_multiple_of_the_median_catches_one_dropped_frame(puppet, trace, out, tmp_path):
    target = puppet()
    tracer = trace("--pid", target.pid, "-o", out, "--flight", "--threshold", "1.5x", "--live",
                   stdout=open(tmp_path / "view", "w"))
    target.do("advance=0 renderer " + frames(30, 16667))
    wait_until(lambda: "p99  16.67" in (tmp_path / "view").read_text(), "the median to be known")
    target.do(frames(1, 33333) + frames(3, 16667))
    tracer.stop()
    excerpt = tmp_path / "run.flight-1.2.bin"
    assert [frame[:3] for frame in read_frames(excerpt)] == [(30, 33333, 2)]
    assert len(context(excerpt, ctx.Span)) == 34


def test_sigusr1_makes_an_excerpt_from_fixed_memory(puppet, trace, out, tmp_path):
    target = puppet()
    tracer = trace("--pid", target.pid, "-o", out, "--flight-mib", 4, "--threshold", "1000000ms",
                   "--before", 1000, "--after", 0, "--ring-kib", 32768, "--no-kernel")
    target.do("loop request windows=40000 finish")
    for number in (1, 2):
        tracer.process.send_signal(signal.SIGUSR1)
        tracer.wait_to_say(f"to {tmp_path}/run.flight-{number}.bin")
    assert "raise --flight-mib" in tracer.stop()
    kept = [window.win for window in read_windows(tmp_path / "run.flight-2.bin")]
    assert 3000 < len(kept) < 4 * 2**20 / 500 and kept == list(range(40000 - len(kept), 40000))


def test_a_blocked_window_is_reported_while_it_hangs(puppet, trace, out):
    target = puppet()
    tracer = trace("--pid", target.pid, "-o", out, "--hang", 0.3)
    target.do("loop request windows=3 begin")  # and now it waits for our next line
    tracer.wait_to_say("puppet_serve (puppet)")
    target.do("end finish")
    assert tracer.stop().count("hang: a window") == 1
    [hang] = context(out, ctx.Hang)
    assert ctx.STATES[hang.state] == "sleep" and "puppet_serve" in stacks_of(out, [hang])[0]


def test_a_hang_that_never_ends_lasts_until_the_capture_does(puppet, trace, out):
    target = puppet()
    tracer = trace("--pid", target.pid, "-o", out, "--hang", 0.1)
    before = time.monotonic()
    target.do("loop request windows=3 begin")
    tracer.wait_to_say("hang: a window")
    reported = time.monotonic()
    wait_until(lambda: time.monotonic() - reported > 1, "the hang to outlast its report")
    tracer.stop()
    longest_ms = (time.monotonic() - before) * 1000
    found = read_json("why", out)
    [hang] = found["hangs"]
    assert hang["ms"] + 1000 < hang["open_ms"] < longest_ms
    assert f"{hang['open_ms']:.0f} ms after it began" in found["verdict"]


def test_a_spinning_frame_is_reported_and_recorded_while_it_hangs(puppet, trace, out, tmp_path):
    target = puppet()
    tracer = trace("--pid", target.pid, "-o", out, "--hang", 0.3, "--flight")
    target.send("renderer flips=2 spin=600000000")
    tracer.wait_to_say("puppet_spin (puppet)")
    assert "hang: a frame" in tracer.stop()
    assert len(context(tmp_path / "run.flight-1.2.bin", ctx.Hang)) == 1


def test_an_idle_loop_is_no_hang(puppet, trace, out):
    target = puppet()
    tracer = trace("--pid", target.pid, "-o", out, "--hang", 0.2, "--duration", 1)
    target.do("loop request windows=3 finish")
    assert "hang: " not in tracer.wait()
