"""--metrics and --json."""
import json
import os
import shutil
import socket
from pathlib import Path

import pytest

from support.paths import TRACER
from support.process import run, wait_until
from support.tracing import PUPPET, child_of, read_json
from watching import address_of, scrape, total

METRICS = ["--metrics", "127.0.0.1:0"]


def sockets_of(pid):
    return [link for link in map(os.readlink, Path(f"/proc/{pid}/fd").iterdir())
            if link.startswith("socket")]


def test_the_figures_are_the_targets_own_and_the_readers(puppet, trace, out):
    target = puppet()
    tracer = trace("--pid", target.pid, "-o", out, *METRICS)
    target.do("loop" + " request nap=60000 windows=9 begin nap=300000 end finish" * 3)
    wait_until(lambda: total(tracer, "wtrace_tokens_total") == 60, "two tokens of each window")
    assert total(tracer, "wtrace_time_to_first_token_seconds_count") == 3
    assert total(tracer, "wtrace_time_to_first_token_seconds_bucket", 'le="0.05"') == 0
    assert total(tracer, "wtrace_inter_token_seconds_count") == 57
    assert total(tracer, "wtrace_inter_token_seconds_bucket", 'le="0.25"') == 54
    for cause in read_json("why", out)["causes"]:
        assert total(tracer, "wtrace_cause_seconds_total", f'"{cause["cause"]}"') == \
            pytest.approx(cause["ms"] / 1e3, abs=1e-4)
    target.do("advance=0 renderer" + " advance=16667 flips=1" * 30)
    wait_until(lambda: total(tracer, "wtrace_frames_total") == 30, "the frames")
    assert total(tracer, "wtrace_frame_seconds_sum") == pytest.approx(30 * 0.016667)


def test_a_name_is_escaped_and_its_series_goes_with_it(watch, puppet, tmp_path):
    watching = watch()
    target = watching.adopt(puppet, shutil.copy(PUPPET, tmp_path / 'a"} 1\n\\\udcff'))
    target.do("loop request windows=4 finish renderer flips=3")
    wait_until(lambda: total(watching.tracer, "wtrace_frames_total") == 3, "the frames")
    page = scrape(watching.tracer)
    assert r'wtrace_tokens_total{target="a\"} 1\\x0a\\\\xff",unit="' in page
    assert run("promtool", "check", "metrics", input=page).stderr == ""
    target.quit()
    wait_until(lambda: "target=" not in scrape(watching.tracer), "the series to go")


def test_a_slow_or_malformed_client_delays_nothing(puppet, trace, out):
    target = puppet()
    tracer = trace("--pid", target.pid, "-o", out, *METRICS)
    host, port = address_of(tracer).split(":")
    clients = [socket.create_connection((host, port)) for _ in range(100)]
    for i, client in enumerate(clients):
        client.sendall([b"GET /metr", b"\xff\0\r\n\r\n", b"GET /metrics HTTP/1.1\r\n\r\n"][i % 3])
    target.do("loop request windows=500 finish")
    wait_until(lambda: total(tracer, "wtrace_tokens_total") == 1000, "the tokens")
    assert "wrote 500 windows" in tracer.stop()
    for client in clients:
        client.close()


def test_what_parses_requests_has_no_privilege_and_ends_with_the_tracer(puppet, trace, out):
    tracer = trace("--pid", puppet().pid, "-o", out, *METRICS)
    exporter = Path(f"/proc/{child_of(tracer.pid)}")
    status = dict(line.split(":\t") for line in (exporter / "status").read_text().splitlines())
    assert set(status["Uid"].split() + status["Gid"].split()) == {"65534"}
    assert int(status["CapPrm"], 16) == 0 and status["NoNewPrivs"] == "1"
    assert not [path for path in (exporter / "fd").iterdir() if "bpf" in os.readlink(path)]
    assert len(sockets_of(tracer.pid)) == 1  # its line to the exporter
    refused = run(TRACER, "--pid", puppet().pid, "--metrics", address_of(tracer), status=1)
    assert "Address already in use" in refused.stderr
    tracer.process.kill()
    wait_until(lambda: not (exporter / "fd/0").exists(), "the exporter to end")


def test_nothing_listens_unless_asked(puppet, trace, out):
    assert not sockets_of(trace("--pid", puppet().pid, "-o", out, stdin=open(os.devnull)).pid)


def test_the_live_view_as_json(puppet, trace, tmp_path):
    target = puppet()
    with open(tmp_path / "view", "w") as view:
        tracer = trace("--pid", target.pid, "--json", "--threshold", "200ms", stdout=view)
    target.do("loop request windows=20 begin nap=250000 end windows=1 finish")
    tracer.stop()
    lines = [json.loads(line) for line in (tmp_path / "view").read_text().splitlines()]
    [outlier] = [line for line in lines if line["event"] == "outlier"]
    assert (outlier["pid"], outlier["win"], outlier["culprit"]["function"]) == \
        (target.pid, 20, "obey") and outlier["causes_ms"]["sleep"] >= 250
    seconds = [line for line in lines if line["event"] == "second"]
    assert [sum(line[key] for line in seconds) for key in ("windows", "tokens")] == [22, 44]
