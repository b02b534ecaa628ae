"""Window records from the SDK's probes."""
import os
import pty
import termios

from support import ctx
from support.paths import TRACER
from support.process import wait_until
from support.traces import Window, read_windows
from support.tracing import PUPPET, context, counts, read_json, wait_for_windows

COUNTS = Window._fields[Window._fields.index("vram_hits"):]


def test_the_trace_is_a_byte_exact_run_of_the_programs_own(puppet, trace, out, tmp_path):
    own = tmp_path / "own.bin"
    target = puppet(env={"STRATA_WINDOW_TRACE": own})
    target.do("loop request windows=7")
    tracer = trace("--pid", target.pid, "-o", out)
    target.do("windows=50 finish request windows=2000")
    assert "wrote 2050 windows" in tracer.stop()
    target.do("windows=3 finish")
    assert out.read_bytes() == own.read_bytes()[:16] + own.read_bytes()[16 + 7 * 216:-3 * 216]


def test_the_first_record_after_an_attach_in_mid_request_is_right(puppet, trace, out):
    target = puppet()
    target.do("loop request windows=4 finish request windows=2 finish")
    target.do("advance=0 request advance=9000 windows=1 advance=1234567 windows=10 begin")
    tracer = trace("--pid", target.pid, "-o", out)
    target.do("end advance=3 begin advance=2500 end")
    tracer.stop()
    [first] = read_windows(out)  # the window that was open at the attach is left out whole
    assert (first.req, first.win, first.pos, first.T, first.accepted) == (2, 12, 18, 3, 1)
    assert (first.t, first.total, first.join, first.flags) == (1234.57, 2.5, 2.5, 4)
    assert [getattr(first, name) for name in COUNTS] == [19 * i for i in range(4, 14)]
    assert (first.wait, first.pool, first.jobs) == (19e-6, 38e-6, 57e-6)


def test_bpf_makes_the_same_doubles_as_a_division(puppet, trace, out):
    lengths_us = [0, 1, 3, 999, 1000, 15625, 2**20 + 1, 10**12 + 7,
                  2**53 // 1000, 2**53 // 1000 + 1]
    target = puppet()
    tracer = trace("--pid", target.pid, "-o", out, "--no-kernel")
    target.do("loop advance=0 request " + " ".join(f"begin advance={us} end" for us in lengths_us))
    tracer.stop()
    assert [window.total for window in read_windows(out)] == \
        [min(us * 1000, 2**53 - 1) / 1e6 for us in lengths_us]


def test_no_time_falls_between_two_records(puppet, trace, out):
    target = puppet()
    tracer = trace("--pid", target.pid, "-o", out)
    target.do("loop request windows=1 spin=2000 windows=1 nap=2000 windows=1 finish")
    tracer.stop()
    prompt, *spans = context(out, ctx.Span)
    assert prompt.kind == ctx.SPAN_PROMPT and [span.number for span in spans] == [0, 1, 2]
    assert [span.start_ns for span in spans] == [span.end_ns for span in [prompt, *spans[:-1]]]
    assert [window.flags for window in read_windows(out)] == [5, 4, 4]


def test_a_twin_contributes_nothing_and_a_detach_puts_the_semaphores_back(puppet, trace, out):
    target, twin = puppet(), puppet()
    tracer = trace("--pid", target.pid, "-o", out)
    assert target.semaphores() > 0 and twin.semaphores() == 0
    twin.do("loop request windows=9")
    target.do("loop request windows=2")
    tracer.stop()
    assert len(read_windows(out)) == 2
    assert target.semaphores() == 0


def test_twins_under_two_tracers_stay_apart(puppet, trace, tmp_path):
    twins = {count: puppet() for count in (3, 5)}
    tracers = [trace("--pid", twins[count].pid, "-o", tmp_path / f"{count}.bin") for count in twins]
    for count, twin in twins.items():
        twin.do(f"loop request windows={count}")
    for count, tracer in zip(twins, tracers):
        tracer.stop()
        assert len(read_windows(tmp_path / f"{count}.bin")) == count


def test_records_reach_the_disk_while_the_capture_runs(puppet, trace, out):
    target = puppet()
    trace("--pid", target.pid, "-o", out)
    assert read_windows(out) == []
    target.do("loop request windows=3")
    wait_for_windows(out, 3)
    assert read_json(out)["windows"] == 3


def test_a_command_is_traced_from_its_first_window_to_its_exit(trace, out, tmp_path):
    script = tmp_path / "script"
    script.write_text("loop request windows=5 finish\n")
    with open(script) as words:
        tracer = trace("-o", out, "--", "env", "A=1", PUPPET, stdin=words)
    assert "wrote 5 windows" in tracer.wait()
    assert [window.win for window in read_windows(out)] == [0, 1, 2, 3, 4]
    assert counts(out).end == ctx.END_TARGET_EXIT


def test_the_duration_ends_a_capture_and_the_target_goes_on(puppet, trace, out):
    target = puppet()
    assert "wrote 0 windows" in trace("--pid", target.pid, "-o", out, "--duration", 0.05).wait()
    assert counts(out).end == ctx.END_DURATION and read_json(out)["windows"] == 0
    target.do("loop request windows=1")
    [facts] = context(out, ctx.Capture)
    assert (facts.pid, facts.comm, facts.exe, facts.source) == \
        (target.pid, "puppet", str(PUPPET), "sdk")


def test_a_terminal_gets_a_progress_line(root, spawn, puppet, out):
    target = puppet()
    screen, line = pty.openpty()
    termios.tcsetwinsize(line, (24, 80))
    spawn("setsid", "--ctty", TRACER, "--pid", target.pid, "-o", out, stdin=line, stderr=line)
    shown = bytearray()

    def shows(words):
        shown.extend(os.read(screen, 4096))
        return words in shown

    wait_until(lambda: shows(b"tracing "), "the attach")
    target.do("loop request windows=4")
    wait_until(lambda: shows(b"4 written, 0 lost"), "the progress line")
    os.write(screen, b"\x03")
    wait_until(lambda: shows(b"\r\x1b[Kwrote 4 windows"), "the last line to replace it")
