"""`wtrace why` on captures that the tests make, so that every cause's time is known."""
import pytest
from pytest import approx

from samples import (EXAMPLE, LOOP, MS, Sample, cause_ms, event, ns, result, window, write_windows,
                     wtrace)
from support import ctx

MIB = 1 << 20
STACK = "futex_wait (libc.so.6)\n0x1234 (target)\nflush_log (target)\nmain (target)\n"


@pytest.fixture
def why(tmp_path):
    def ask(capture, **facts):
        path = capture.write(tmp_path / "run", **facts)
        found = result("why", path)
        found["text"] = wtrace("why", path).stdout
        assert found["text"].startswith(found["verdict"] + "\n")
        assert sum(cause_ms(found["causes"]).values()) == approx(found["wall_ms"])
        return found
    return ask


def test_a_quota_is_named_with_its_size_and_the_busy_threads(why):
    capture = Sample().window(10, on_cpu=39, cpu_throttled=61)
    capture.threads(4, on_cpu=250, cpu_throttled=610).add(
        ctx.Thread(tid=9, state_ns=ns(on_cpu=1, sleep=999)),
        ctx.Limits(quota_us=100000, period_us=100000, allowed_cpus=8, online_cpus=8))
    found = why(capture)
    assert found["verdict"] == (
        "Throttled by its CPU quota for 61% of decode time, 610 ms (quota 1.0 CPU, 4 busy threads)."
        " Raise the quota or use 1 thread.")
    assert found["healthy"] is False and found["slow"] == []
    assert list(cause_ms(found["causes"]).items()) == [("cpu_throttled", 610), ("on_cpu", 390)]


def test_too_many_threads_shows_each_ones_wait_and_that_they_had_the_cpu(why):
    capture = Sample().window(10, on_cpu=5, run_queue=15).threads(4, on_cpu=25, run_queue=75)
    capture.threads(4, on_cpu=25, run_queue=75).add(
        ctx.Limits(allowed_cpus=1, online_cpus=8, affinity="3"),
        *(ctx.Rival(loop_ns=30 * MS, pid=LOOP, own=1, comm=f"worker-{i}") for i in (1, 2, 3)),
        ctx.Rival(loop_ns=60 * MS, pid=5, comm="cron"))
    found = why(capture)
    assert "its own threads had it" in found["verdict"]
    assert "4 busy threads on 1 CPU, by its affinity). Use 1 thread" in found["verdict"]
    assert [row["ms"]["run_queue"] for row in found["threads"]] == [150] * 4


def test_a_busy_neighbour_is_named(why):
    capture = Sample().window(10, on_cpu=10, run_queue=10)
    found = why(capture.add(ctx.Rival(loop_ns=100 * MS, pid=77, comm="backup")))
    assert "50% of decode time, 100 ms (a neighbour had it: backup, pid 77)" in found["verdict"]


def test_faults_are_summed_by_file(why):
    capture = Sample().window(10, on_cpu=5, page_fault=45,
                              usage={"major_faults": 8, "disk_bytes": MIB})
    half = ctx.FaultFile(major=40, fault_ns=220 * MS, disk_bytes=5 * MIB, path="/m/model.gguf")
    found = why(capture.add(half, ctx.FaultFile(minor=9, fault_ns=MS), half))
    assert "80 major" in found["verdict"] and "/m/model.gguf" in found["verdict"]
    assert found["fault_files"][0] == {"path": "/m/model.gguf", "major": 80, "minor": 0, "ms": 440,
                                       "disk_bytes": 10 * MIB}


def test_bytes_from_disk_stand_beside_the_bytes_that_the_engine_read(why):
    found = why(Sample().window(10, on_cpu=5, disk=20, record={"file_bytes": 4 * MIB},
                                usage={"disk_bytes": 3 * MIB}))
    assert "read 40.0 MiB of the model file, and 30.0 MiB came from disk" in found["verdict"]


def test_a_healthy_run_is_called_healthy(why):
    found = why(Sample().window(50, on_cpu=19, run_queue=1).window(50, on_cpu=21))
    assert found["healthy"] is True and found["slow"] == [] and found["caveats"] == []
    assert found["verdict"].startswith("Healthy") and "stall" not in found["verdict"]


def test_one_freeze_in_a_smooth_run_is_named_with_its_phase_and_stack(why):
    capture = Sample().add(ctx.Stack(4, STACK)).off_cpu(9, "sleep").window(600, on_cpu=20)
    capture.off_cpu(1000, "mutex", stack=4).off_cpu(1020, "wait", tid=LOOP + 1)
    capture.window(on_cpu=20, mutex=1000, record={"run": 20.0, "commit": 1000.0})
    found = why(capture.window(600, on_cpu=20))
    assert found["healthy"] is False
    assert "One stall: window 600 of request 0 took 1020.0 ms" in found["verdict"]
    assert "in flush_log (target)" in found["verdict"] and "      main (target)" in found["text"]
    slow, = found["slow"]
    assert (slow["phase"], slow["cause"], slow["stack"]) == ("commit", "lock", STACK.splitlines())
    assert cause_ms(slow["causes"]) == {"lock": 1000, "on_cpu": 20}
    assert [(row["state"], row["ms"]) for row in slow["off_cpu"]] == [("mutex", 1000)]


def test_a_stall_on_the_cpu_shows_its_sampled_stack(why):
    capture = Sample().add(ctx.Stack(1, "verify (target)\n"), ctx.Stack(2, "collect (target)\n"))
    capture.add(*(ctx.Sample(capture.now + i, 10 * MS, LOOP, 1) for i in range(60)))
    capture.window(300, on_cpu=10)
    capture.add(*(ctx.Sample(capture.now + i, 10 * MS, LOOP, 1 + (i > 0)) for i in range(50)))
    found = why(capture.window(on_cpu=500))
    assert "working on the CPU (in collect (target))" in found["verdict"]
    assert [row["ms"] for row in found["slow"][0]["samples"]] == [490, 10]


def test_samples_that_never_repeat_a_stack_are_summed_in_the_caller_that_they_share(why):
    capture = Sample().window(300, on_cpu=10)
    for i in range(1, 11):
        callers = f"pass_{i} (libjit)\noptimise (libjit)\noptimise (libjit)\n" * (i > 2)
        capture.add(ctx.Stack(i, f"leaf_{i} (libjit)\n{callers}main (target)\n"),
                    ctx.Sample(capture.now + i, 10 * MS, LOOP, i))
    hot = why(capture.window(on_cpu=100))["slow"][0]["hot"]
    assert (hot["where"], hot["ms"], len(hot["stack"])) == ("optimise (libjit)", 80, 3)


def test_a_wait_for_the_next_request_is_not_where_the_loop_blocked(why):
    capture = Sample().add(ctx.Stack(1, "accept_request (target)\n"), ctx.Stack(2, STACK))
    capture.off_cpu(5000, "sleep", stack=1).now += 5000 * MS
    for _ in range(10):
        capture.off_cpu(8, "sleep", stack=2).window(on_cpu=10, sleep=8)
    found = why(capture)
    assert [(row["where"], row["ms"]) for row in found["waits"]] == [("flush_log (target)", 80)]
    assert "(in flush_log (target))" in found["verdict"]


def test_a_window_is_judged_against_others_of_its_size(why):
    capture = Sample().window(100, on_cpu=10).window(20, on_cpu=60, record={"T": 8})
    found = why(capture.window(on_cpu=40))
    assert [(slow["win"], slow["typical_ms"]) for slow in found["slow"]] == [(120, 10)]
    assert "By window size" in found["text"]


def test_prompts_are_apart_and_are_outliers_only_when_held_up(why):
    capture = Sample().prompt(on_cpu=100, page_fault=900).window(on_cpu=800, record={"flags": 2})
    capture.window(500, on_cpu=10).window(on_cpu=100, stopped=200, record={"flags": 2, "req": 1})
    found = why(capture)
    assert found["wall_ms"] == 5000 and found["healthy"] is True
    assert (found["prompt"]["count"], found["prompt"]["ms"]) == (2, 2100)
    assert "page_fault" not in cause_ms(found["causes"])
    assert "900 ms, in page faults" in found["verdict"]
    assert [(slow["win"], slow["cause"]) for slow in found["slow"]] == [(501, "stopped")]


@pytest.mark.parametrize("ends", [False, True])
def test_a_hang_leads_the_verdict_if_it_never_ended(why, ends):
    capture = Sample().window(1000, on_cpu=100).add(ctx.Stack(1, STACK))
    capture.add(ctx.Hang(capture.now, capture.now + 3000 * MS, LOOP, 5, 1, ctx.SPAN_WINDOW))
    found = why(capture.window(int(ends), mutex=4000))
    assert found["healthy"] is False and found["verdict"].startswith("Hung") is not ends
    assert (found["hangs"][0]["ms"], found["hangs"][0]["where"]) == (3000, "flush_log (target)")
    assert found["hangs"][0]["open_ms"] == (None if ends else 3000)


def test_what_the_capture_lacks_is_said(why):
    capture = Sample().window(10, on_cpu=10).add(ctx.Note(text="No fault tracepoint."))
    capture.windows.append(window(10))
    found = why(capture, lost=2, kernel_states=ctx.ALL_STATES & ~(1 << 4))
    assert found["unwatched"] == ["page_fault"]
    assert cause_ms(found["causes"]) == {"on_cpu": 100, "unexplained": 10}
    for said in ("Not watched in this capture: page_fault", "2 windows got lost",
                 "nothing on 1 window", "No fault tracepoint."):
        assert said in found["text"]


def test_without_ctx_a_smooth_run_is_not_called_healthy(tmp_path):
    windows = [window(10, win=i, run=10.0) for i in range(1000)]
    assert result("why", write_windows(tmp_path / "run", windows))["healthy"] is None


def test_without_ctx_it_says_what_the_records_show_and_how_to_capture_more(tmp_path):
    windows = [window(10, win=i, run=8.0, draft=2.0) for i in range(1000)]
    windows[7] = window(400, win=7, run=8.0, pre=392.0)
    found = result("why", write_windows(tmp_path / "run", windows))
    assert found["healthy"] is False and cause_ms(found["causes"]) == {"unexplained": 10390}
    for said in ("77% of decode time is in `run`", "window 7", "in `pre`", "wtrace-bpf --pid"):
        assert said in found["verdict"]


def test_rows_alone_are_divided_by_their_events():
    found = result("why", "-", input=EXAMPLE)
    assert cause_ms(found["slow"][0]["causes"]) == approx(
        {"shader_compile": 38, "compile_queue": 11, "unexplained": 12.25})
    assert found["healthy"] is False and "waiting for shaders to compile" in found["verdict"]


def test_a_queued_compile_names_the_job_ahead_on_its_worker(why):
    capture = Sample().frame(20, on_cpu=10)
    submitted, start, finish = capture.us(1), capture.us(91), capture.us(96)
    capture.add(ctx.Compile(1, capture.us(-9), start, 0xa4ead, 1, 201, ctx.JOB_SPECULATIVE),
                ctx.Compile(1, capture.us(-20), capture.us(200), 0xe15e, 2, 202,
                            ctx.JOB_SPECULATIVE),
                ctx.Compile(submitted, start, finish, 0xbeef, 3, 201, ctx.JOB_REQUIRED))
    required = event(1, finish, submitted, start, finish, finish, shader=0xbeef, ticket=3)
    found = why(capture.frame(events=[required], declared={"queue": 90, "compile": 5}, on_cpu=10,
                              wait=95))
    assert found["cause"] == "compile_queue" and "Not shaders" not in found["verdict"]
    assert ("shader 000000000000beef waited 90.00 ms and compiled in 5.00 ms, behind speculative "
            "compile 00000000000a4ead, which took 100.00 ms") in found["verdict"]


@pytest.mark.parametrize("switch_ms, blamed", [(2, True), (89, False)])
def test_a_stall_is_tied_to_a_route_transition_only_if_it_follows_one(why, switch_ms, blamed):
    capture = Sample().frame(500, on_cpu=10)
    events = [event(8, capture.us(switch_ms), 1, 0, draw=12, pipeline=0xabc),
              event(9, capture.us(88), 5, 80000)]
    found = why(capture.frame(events=sorted(events, key=lambda each: each.time_us),
                              declared={"gpu": 80}, on_cpu=10, wait=80))
    assert ("followed a route transition to specialised at draw 12" in found["verdict"]) is blamed
    assert ("not shaders" in found["verdict"]) is not blamed


def test_workers_that_starve_the_render_thread_are_named(why):
    capture = Sample().frame(20, on_cpu=10, run_queue=45).threads(3, on_cpu=400, run_queue=700)
    found = why(capture.add(ctx.Rival(loop_ns=900 * MS, pid=LOOP, own=1, comm="compile-1"),
                            ctx.Compile(1, 2, 3, 4, 5, 6, ctx.JOB_SPECULATIVE)))
    assert "its own threads had it, compile-1 most" in found["verdict"]
    assert "Use fewer workers" in found["verdict"] and found["not_shaders"] is False


def test_stutter_from_the_disk_is_not_shaders(why):
    capture = Sample()
    for _ in range(4):
        capture.frame(150, on_cpu=10).frame(on_cpu=10, disk=60)
    found = why(capture)
    assert found["verdict"].startswith(
        "Not shaders: stalls in 4 of 604 frames cost 240 ms, 100% of it waiting for the disk")
    assert found["healthy"] is False and len(found["slow"]) == 4


def test_a_stutter_comes_before_an_even_slowness_of_another_cause(why):
    capture = Sample()
    for _ in range(5):
        capture.frame(20, on_cpu=10, run_queue=4).frame(on_cpu=10, run_queue=4, disk=60)
    found = why(capture)
    assert found["cause"] == "disk" and "stalls in 5 of 105 frames" in found["verdict"]
    assert found["verdict"].endswith("It is also waiting for a CPU for 24% of frame time.")


def test_hitches_come_before_an_even_wait_that_leaves_frames_faster_than_any_display(why):
    capture = Sample()
    for _ in range(6):
        capture.frame(500, on_cpu=1, run_queue=1).frame(on_cpu=1, run_queue=1, disk=60)
    found = why(capture)
    assert (found["shape"], found["cause"]) == ("stalls", "disk"), found["verdict"]


def test_short_hitches_come_before_a_step_that_leaves_frames_smooth(why):
    capture = Sample()
    for length in (1, 1, 3, 1):
        capture.frame(150, on_cpu=length).frame(on_cpu=length, disk=30)
    found = why(capture.frame(150, on_cpu=1))
    assert (found["shape"], found["cause"]) == ("stalls", "disk"), found["verdict"]


def test_a_stray_stall_does_not_hide_the_period_of_the_rest(why):
    capture = Sample()
    for turn in range(5):
        capture.frame(20, on_cpu=5).frame(on_cpu=5, run_queue=20 * (turn == 2))
        capture.frame(40, on_cpu=5).frame(on_cpu=60)
    assert why(capture)["period_ms"] == approx(365)


def test_pacing_and_a_steady_gpu_are_no_fault_but_a_dropped_frame_is_listed(why):
    capture = Sample().frame(200, declared={"gpu": 6}, on_cpu=2, wait=6, sleep=8.7)
    found = why(capture.frame(declared={"gpu": 6}, on_cpu=2, wait=6, run_queue=20, sleep=5.3))
    assert found["healthy"] is True and found["causes"][0]["cause"] == "pacing"
    assert [(slow["frame"], slow["cause"]) for slow in found["slow"]] == [(200, "run_queue")]
