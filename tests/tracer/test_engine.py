"""The main job, on the real engine and the real renderer."""
import json
import re
import subprocess

import pytest

from support.paths import ENGINE, READER, RENDERER, SANITIZED, TRACER
from support.process import run, wait_until
from support.traces import read_frames, read_windows
from support.tracing import read_json, wait_for_windows


def test_attach_to_a_running_engine_and_leave_it_running(spawn, trace, models, out, tmp_path):
    own = tmp_path / "own.bin"
    engine = spawn(ENGINE, "--model", models / "stories-moe8-f32.gguf", "--prompt", "Once upon",
                   "--repeat", 0, "--spec", 3, "--ram-mib", 1, "--vram-mib", 0.5,
                   env={"STRATA_WINDOW_TRACE": own, "STRATA_RAM_ADAPT": 2},
                   stdout=subprocess.DEVNULL)
    wait_until(own.exists, "the engine to start")
    tracer = trace("--pid", engine.pid, "-o", out)
    wait_for_windows(out, 300)
    assert ", lost 0" in tracer.stop()
    records = out.read_bytes()[16:]
    wait_until(lambda: records in own.read_bytes()[:-216], "the engine to go on")
    assert own.read_bytes().index(records) % 216 == 16
    assert run(READER, out).stdout.startswith(f"{len(records) // 216} windows, ")


@pytest.mark.parametrize("drafts", [0, 1, 4])
def test_tracing_does_not_change_the_text(root, models, out, drafts):
    for case in json.loads((models / "expected.json").read_text())["greedy"][2:4]:
        done = run(TRACER, "-o", out, "--", ENGINE, "--model", models / case["model"], "--prompt",
                   case["prompt"], "-n", 96, "--spec", drafts)
        assert done.stdout == case["output"] + "\n"
        assert sum(window.accepted + 1 for window in read_windows(out)) == 96


def test_records_match_the_timing_lines_and_cover_the_decode_time(root, out, tmp_path):
    model = tmp_path / "slow.gguf"
    run(ENGINE, "make-model", "-o", model, "--experts", 4, "--experts-used", 4)
    done = run(TRACER, "-o", out, "--", ENGINE, "--model", model, "--prompt", "a b c", "-n",
               8 if SANITIZED else 60, "--repeat", 2, "--threads", 1, "--spec", 7, "--draft",
               "model", env={"STRATA_DECODE_TIMING": 1})
    lines = re.findall(r"timing: (\d+) windows.*verify ([\d.]+) ms.*decode ([\d.]+)", done.stderr)
    assert len(lines) == 2
    for request, (count, verify_ms, decode_ms) in enumerate(lines):
        windows = [window for window in read_windows(out) if window.req == request]
        assert len(windows) == int(count)
        assert sum(window.run for window in windows) / len(windows) == \
            pytest.approx(float(verify_ms), rel=0.01)
        assert sum(window.total for window in windows) >= 0.9999 * float(decode_ms)


def test_the_renderers_rows_equal_its_own(root, tmp_path):
    rows, own = tmp_path / "run.csv", tmp_path / "own.csv"
    run(TRACER, "-o", rows, "--", RENDERER, "--frames", 6, "--new-every", 2, "--hybrid", "off",
        env={"XEMU_VK_HYBRID_TRACE": own, "XDG_CACHE_HOME": tmp_path,
             "ASAN_OPTIONS": "detect_leaks=0"})
    assert read_frames(rows) and rows.read_bytes() == own.read_bytes()
    assert sorted(path.name for path in tmp_path.glob("run*")) == ["run.csv", "run.csv.ctx"]


def test_a_batched_engine_has_the_same_text_and_a_row_for_each_request(root, models, out, tmp_path):
    (tmp_path / "prompts").write_text("Once upon a time\nLily\n" + "Tom and his dog ran. " * 12 +
                                      "\nThe cat\nOne day\n")
    command = [ENGINE, "--model", models / "stories-moe8-q8_0.gguf", "--prompts",
               tmp_path / "prompts", "-n", 40, "--vram-mib", 0.3, "--ram-mib", 0.6]
    alone = run(TRACER, "-o", out, "--", *command)
    expected = read_json("requests", out)["requests"]
    together = run(TRACER, "-o", out, "--", *command, "--parallel", 3, env={"STRATA_RAM_ADAPT": 2})
    assert together.stdout == alone.stdout
    rows = read_json("requests", out)["requests"]
    assert [(row["id"], row["prompt_tokens"], row["tokens"]) for row in rows] == \
        [(row["id"], row["prompt_tokens"], 40) for row in expected]
    assert len(rows) == 5 and rows[2]["prompt_tokens"] > 32
    assert rows[3]["queue_ms"] > max(row["ttft_ms"] for row in rows[:3])
    windows = read_windows(out)
    assert sum(window.accepted + 1 for window in windows) == 200 and len(windows) < 100
