"""The libllama of node-llama-cpp, which has llama_process, on its own and under node."""
import subprocess

import pytest

from support.paths import TEST_BIN, TRACER
from support.process import run
from support.traces import read_windows
from support.tracing import counts, read_json

pytestmark = pytest.mark.usefixtures("root")

GENERATE = """
import {getLlama} from "node-llama-cpp";
import {once} from "node:events";
const llama = await getLlama({gpu: false, build: "never", maxThreads: 1});
const model = await llama.loadModel({modelPath: process.argv[2]});
const sequence = (await model.createContext({contextSize: 512})).getSequence();
console.log("ready");
await once(process.stdin.resume(), "end");
let tokens = 0;
for await (const _ of sequence.evaluate(model.tokenize("Once upon"), {yieldEogToken: true}))
    if (++tokens == 300)
        break;
"""


@pytest.fixture
def generate(node, stories, tmp_path):
    (tmp_path / "node_modules").symlink_to(node.parents[1] / "node_modules")
    (tmp_path / "generate.mjs").write_text(GENERATE)
    return node, tmp_path / "generate.mjs", stories


def test_tokens_through_llama_process(node, stories, out):
    folder = node.parents[1] / "node_modules/@node-llama-cpp/linux-x64/bins/linux-x64"
    run(TRACER, "-o", out, "--", TEST_BIN / "process_loop", folder, stories, 40, 200)
    row, = read_json("requests", out)["requests"]
    assert (row["prompt_tokens"], row["tokens"], counts(out).lost) == (40, 200, 0)
    assert [window.pos for window in read_windows(out)] == [0, *range(40, 239)]


def test_node_as_a_command(generate, out):
    run(TRACER, "-o", out, "--", *generate, stdin=subprocess.DEVNULL)
    assert [row["tokens"] for row in read_json("requests", out)["requests"]] == [300]


def test_node_decodes_on_a_pool_of_threads(generate, puppet, trace, out):
    target = puppet(*generate)
    tracer = trace("--pid", target.pid, "-o", out)
    target.quit()
    tracer.wait()
    why = read_json("why", out)
    assert why["count"] == 299
    assert sum(row["share"] for row in why["causes"] if row["cause"] == "unexplained") < 0.05
