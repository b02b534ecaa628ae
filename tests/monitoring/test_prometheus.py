"""Debian's Prometheus scrapes a stock llama-server's figures, with the rules that we ship."""
import json
import os
import signal
import socket
import subprocess
import threading
import urllib.parse

from servers.clients import Answer, Server
from support.paths import SOURCE
from support.process import run, wait_until
from support.tracing import freeze
from watching import address_of, get, total

SHIPPED = SOURCE / "monitoring"


def start_prometheus(spawn, tracer, work):
    (work / "config.yml").write_text(json.dumps({
        "global": {"scrape_interval": "200ms", "evaluation_interval": "200ms"},
        "rule_files": [str(SHIPPED / "alerts.yml")],
        "scrape_configs": [{"job_name": "wtrace",
                            "static_configs": [{"targets": [address_of(tracer)]}]}]}))
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"
    spawn("prometheus", f"--config.file={work}/config.yml", f"--storage.tsdb.path={work}/data",
          f"--web.listen-address={address}", stderr=subprocess.DEVNULL)

    def query(text):
        try:
            answer = get(f"http://{address}/api/v1/query?query={urllib.parse.quote(text)}")
        except OSError as error:
            assert getattr(error, "code", 503) == 503, error.read()
            return []
        return json.loads(answer)["data"]["result"]

    return query


def test_a_stall_fires_the_alert_and_its_excerpt_explains_it(watch, spawn, puppet, llama, models,
                                                             tmp_path):
    watching = watch("--json", "--threshold", "400ms", "--after", 0.5, "--hang", 1000)
    tracer = watching.tracer
    query = start_prometheus(spawn, tracer, tmp_path)
    server = Server(spawn, llama, models / "stories260k-f32.gguf", before=watching.group.wrapper())
    watching.adopt(puppet).do("renderer flips=5")
    wait_until(lambda: len(query("count_over_time(wtrace_lost_total[1m]) > 1")) == 2, "scrapes")
    assert not query("ALERTS")

    answers = [server.complete("once upon", 30), server.complete("there was", 41), Answer()]
    stream = threading.Thread(target=server.complete, args=("a girl", 900, answers[-1]))
    stream.start()
    wait_until(lambda: len(answers[-1].arrivals) > 40, "the stream")
    freeze(server.pid)
    stream.join(0.6)  # the stall's length
    os.kill(server.pid, signal.SIGCONT)
    stream.join()

    [alert] = wait_until(lambda: query('ALERTS{alertstate="firing"}'), "the alert")
    assert (alert["metric"]["alertname"], alert["metric"]["target"]) == \
        ("WtraceTokenStall", "llama-server")
    [incident] = wait_until(lambda: watching.events("incident"), "the incident")
    assert incident["cause"] == "stopped" and f"pid {os.getpid()}" in incident["verdict"]
    generated = sum(answer.last["timings"]["predicted_n"] for answer in answers)
    wait_until(lambda: total(tracer, "wtrace_tokens_total") == generated, "the server's count")
    assert total(tracer, "wtrace_time_to_first_token_seconds_count") == 3
    assert total(tracer, "wtrace_inter_token_seconds_count") == generated - 3

    dashboard = json.loads((SHIPPED / "dashboard.json").read_text())
    for target in (target for panel in dashboard["panels"] for target in panel["targets"]):
        text = target["expr"].replace("$__rate_interval", "1m")
        assert query(text.replace("$instance", ".*").replace("$target", ".*")), text
    run("promtool", "check", "rules", SHIPPED / "alerts.yml")
