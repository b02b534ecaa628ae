"""A stock Ollama, on both its runners, attached before it has loaded a model."""
import pytest

from clients import Ollama
from support import ctx
from support.paths import READER
from support.process import run, wait_until
from support.tracing import context, read_json


@pytest.fixture(params=[0, 1], ids=["llama.cpp", "its own engine"])
def server(request, ollama, spawn, models, tmp_path):
    started = Ollama(spawn, ollama, models / "stories-moe8-f32.gguf" if not request.param else
                     models / "stories260k-f32.gguf", tmp_path, OLLAMA_NEW_ENGINE=request.param)
    yield started
    started.stop()


def test_requests_have_the_servers_counts(server, trace, out):
    tracer = trace("--pid", server.pid, "-o", out)
    answers = [server.generate(prompt, 120) for prompt in ("Once upon a", "Once upon a time, Lily")]
    tracer.stop()
    rows = read_json("requests", out)["requests"]
    assert [(row["prompt_tokens"] + row["cached_tokens"], row["tokens"]) for row in rows] == \
        [(answer.last["prompt_eval_count"], answer.last["eval_count"]) for answer in answers]
    assert rows[1]["cached_tokens"] > 0 and context(out, ctx.Capture)[-1].source == "ollama"
    for row, answer in zip(rows, answers):
        answer.check_times(row)
    causes = {row["cause"]: row["share"] for row in read_json("why", out)["causes"]}
    assert causes.get("unexplained", 0) < 0.05


def test_a_model_that_is_loaded_for_each_request(server, trace, out):
    tracer = trace("--pid", server.pid, "-o", out)
    answers = []
    for _ in range(3):
        answers.append(server.generate("Once upon a", 30, keep_alive=0))
        wait_until(lambda: b"tale" not in server.open("api/ps").read(), "the runner to end")
    tracer.stop()
    assert len(read_json("requests", out)["requests"]) == 3
    verdict = run(READER, "why", out).stdout
    assert "loaded again 2 times" in verdict and "OLLAMA_KEEP_ALIVE" in verdict
    theirs = sum(answer.last["load_duration"] for answer in answers[1:]) / 1e6
    reloads, = (row for row in read_json("why", out)["serving"] if row["finding"] == "reloads")
    assert reloads["ms"] == pytest.approx(theirs, rel=0.3)
