"""`wtrace requests` against llama-server's own timings and its clients' clocks."""
import csv
import io
from concurrent.futures import ThreadPoolExecutor

from clients import story
from support.paths import READER
from support.process import run, wait_until
from support.tracing import check_nothing_is_at_fault, keep_apart, read_json, wait_for_windows


def rows_of(tracer, out):
    tracer.stop()
    return read_json("requests", out)["requests"]


def check_counts(row, answer):
    theirs = answer.last["timings"]
    keys = "prompt_tokens", "cached_tokens", "tokens", "drafted", "accepted"
    assert [row[key] for key in keys] \
        == [theirs.get(key, 0) for key in ("prompt_n", "cache_n", "predicted_n", "draft_n",
                                           "draft_n_accepted")]


def test_six_clients_on_four_slots(serve, model, out):
    server, tracer = serve(model, "-np", 4, "-c", 2048)
    with ThreadPoolExecutor(6) as pool:
        answers = list(pool.map(lambda n: server.complete(story(3 + n, n), 50 + 10 * n), range(6)))
    rows = rows_of(tracer, out)
    for row, answer in zip(sorted(rows, key=lambda row: row["tokens"]), answers, strict=True):
        check_counts(row, answer)
        answer.check_times(row)
    queued = [row for row in rows if row["queue_ms"] > 40e3 / row["tokens_per_second"] / 2]
    assert len(queued) == 2
    why = read_json("why", out)
    assert why["healthy"] is False and "All slots were busy (4" in why["verdict"]
    assert "-np" in why["verdict"] and {row["acceptance"] for row in why["by_T"]} == {None}
    assert "in the queue, request" in run(READER, "why", out, "--request", queued[0]["id"]).stdout
    assert "slots" not in read_json("why", out, "--request", rows[0]["id"])["verdict"]
    table = list(csv.DictReader(io.StringIO(run(READER, "requests", out, "--csv", "-").stdout)))
    assert [int(line["tokens"]) for line in table] == [row["tokens"] for row in rows]


def test_a_shifted_context_is_one_request(serve, stories, out):
    server, tracer = serve(stories, "-np", 1, "-c", 256, "--context-shift")
    answer = server.complete("once upon", 600)
    row, = rows_of(tracer, out)
    check_counts(row, answer)
    assert row["shifts"] == 3


def test_a_draft_model_is_part_of_its_targets_windows(serve, stories, models, out):
    server, tracer = serve(stories, "-np", 1, "-md", models / "stories-moe8-f32.gguf",
                           "--spec-type", "draft-simple", "--spec-draft-p-min", 0, "-td", 1)
    answers = [server.complete(story(9, n), 150, grammar="", seed=n) for n in range(2)]
    for row, answer in zip(rows_of(tracer, out), answers, strict=True):
        check_counts(row, answer)
    why = read_json("why", out)
    assert why["healthy"] is False and "draft model does not pay" in why["verdict"]
    assert not out.with_name("run.2.bin").exists()


def test_requests_that_continue_the_one_before(serve, model, out):
    server, tracer = serve(model, "-np", 1)
    keep_apart(server, tracer)
    prompt, answers = [1, 300, 301], []
    for number in range(4):
        answers.append(server.complete(prompt, 20, stream=False, return_tokens=True))
        prompt = prompt + answers[-1].last["tokens"]
        if number % 2:
            wait_for_windows(out, 20 * (number + 1))  # which is once it has been idle
    for row, answer in zip(rows_of(tracer, out), answers, strict=True):
        check_counts(row, answer)
    check_nothing_is_at_fault(read_json("why", out))


def test_embeddings_and_the_idle_time_between(serve, model, out):
    server, tracer = serve(model, "--embeddings", "--pooling", "mean")
    counts = []
    for number in range(4):
        answer = server.stream("v1/embeddings", {"input": story(10 + number, number)})
        counts.append(answer.last["usage"]["prompt_tokens"])
        wait_for_windows(out, number + 1)
    assert [(row["prompt_tokens"], row["tokens"]) for row in rows_of(tracer, out)] == \
        [(count, 0) for count in counts]
    why = read_json("why", out)
    assert why["healthy"] is True and "idle" in why["verdict"]


def test_a_client_that_cancels_in_its_prompt(serve, model, out):
    server, tracer = serve(model, "-np", 1, "-c", 8192, "-b", 64)
    prompt = [300 + n * n % 97 for n in range(1500)]
    server.open("completion", {"prompt": prompt, "stream": True, "return_progress": True}).close()
    wait_until(lambda: b'"is_processing":true' not in server.open("slots").read(), "the slot")
    answer = server.complete(story(5, 2), 30)
    cancelled, row = rows_of(tracer, out)
    assert cancelled["tokens"] == 0 and cancelled["ttft_ms"] is None
    assert 0 < cancelled["prompt_tokens"] < 1500
    check_counts(row, answer)
    assert not read_json("why", out)["hangs"]


def test_a_routers_child(serve, stories, out, tmp_path):
    (tmp_path / "models").mkdir()
    (tmp_path / "models/tale.gguf").symlink_to(stories)
    server, tracer = serve(None, "--models-dir", tmp_path / "models")
    answer = server.complete("once upon", 100, model="tale")
    server.open("models/unload", {"model": "tale"})
    row, = rows_of(tracer, out)
    check_counts(row, answer)
