"""A model that is cut short, inconsistent or unsupported gets one line that names the cause."""
import math
import os
import random
import struct
import subprocess

import pytest

from driver import generate
from gguf_file import F32, I32, PIECES, STRING, U32, Tiny, floats, seeds
from support.paths import ENGINE
from support.process import PATIENCE


def refusal(path):
    done = generate(path, status=1)
    assert done.stderr.count("\n") == 1 and not done.stdout
    return done.stderr


@pytest.mark.parametrize("key, value, cause", [
    ("general.architecture", (STRING, "qwen3"), 'is "qwen3"; only "llama"'),
    ("general.architecture", (STRING, "\x1b[2J\n"), 'is "\\x1b[2J\\x0a"'),
    ("general.architecture", (U32, 1), "general.architecture is not a string"),
    ("general.alignment", (U32, 12), "not a multiple of 8"),
    ("general.alignment", (U32, 0), "general.alignment is 0"),
    ("llama.block_count", None, "llama.block_count is missing"),
    ("llama.block_count", (U32, 2), "blk.1.attn_norm.weight is missing"),
    ("llama.block_count", (U32, 257), "is 257; the limits are 1 to 256"),
    ("llama.block_count", (I32, -1), "is negative"),
    ("llama.block_count", (U32, [1]), "is not an integer"),
    ("llama.feed_forward_length", (U32, 5), "is 8x4x2x1, but the model's keys make it 8x5x2x1"),
    ("llama.attention.head_count", (U32, 3), "do not divide evenly"),
    ("llama.attention.head_count_kv", (U32, 0), "head_count_kv is 0"),
    ("llama.expert_used_count", (U32, 3), "is 3; the limits are 1 to 2"),
    ("llama.rope.dimension_count", (U32, 3), "is odd"),
    ("llama.rope.scaling.factor", (F32, 4), "RoPE scaling is not supported"),
    ("llama.attention.layer_norm_rms_epsilon", (F32, math.nan), "not a positive number"),
    ("tokenizer.ggml.model", (STRING, "gpt2"), 'is "gpt2"'),
    ("tokenizer.ggml.scores", (F32, [0]), "10 tokens, but 1 scores"),
    ("tokenizer.ggml.scores", (I32, [0] * 10), "not an array of the right type"),
    ("tokenizer.ggml.bos_token_id", (U32, 10), "bos_token_id is 10"),
    ("tokenizer.ggml.tokens", (STRING, ["x"] * len(PIECES)), "byte token 3 is not named"),
    ("tokenizer.ggml.tokens", (STRING, ["x" * 1025] * len(PIECES)), "the limit is 1024")])
def test_a_bad_key(tmp_path, key, value, cause):
    model = Tiny()
    model.keys[key] = value
    if not value:
        del model.keys[key]
    assert cause in refusal(model.write(tmp_path))


@pytest.mark.parametrize("field, value, cause", [
    ("type", 10, "output.weight has the unsupported type 10"),
    ("type", 8, "not whole Q8_0 blocks"), ("shape", [8, 0], "impossible shape"),
    ("shape", [2**40, 2**40], "impossible shape"), ("shape", [1] * 5, "5 dimensions"),
    ("offset", 32, "overlaps another"), ("offset", 356, "is not aligned"),
    ("offset", 2**64 - 32, "truncated: tensor output.weight"),
    ("data", struct.pack("<f", math.inf) * 80, "weights are damaged")], ids=lambda x: str(x)[:20])
def test_a_bad_tensor(tmp_path, field, value, cause):
    model = Tiny()
    setattr(model.tensors["output.weight"], field, value)
    assert cause in refusal(model.write(tmp_path))


def test_a_tensor_that_the_engine_would_ignore(tmp_path):
    model = Tiny()
    model.tensors["blk.0.attn_q.bias"] = floats([8], [1] * 8)
    assert "blk.0.attn_q.bias is not supported" in refusal(model.write(tmp_path))


@pytest.mark.parametrize("content, cause", [
    (b"", "it is empty"), (b"#!/bin/sh\n", "not a GGUF file"),
    (b"GGUF\0\0\0\3" + bytes(16), "only little-endian"),
    (b"GGUF" + struct.pack("<IQQ", 3, 2**60, 0), "the limits are 16384 and 4096"),
    (b"GGUF" + struct.pack("<IQQQIIQ", 3, 0, 1, 0, 9, 4, 2**62), "the limit is 4194304"),
    (b"GGUF" + struct.pack("<IQQQIIQ", 3, 0, 1, 0, 9, 9, 1), "unsupported value type 9"),
    (bytes(Tiny()).replace(b"attn_k", b"attn_v"), "attn_v.weight occurs twice")],
    ids=lambda x: x if isinstance(x, str) else "")
def test_a_bad_file(tmp_path, content, cause):
    (tmp_path / "bad.gguf").write_bytes(content)
    message = refusal(tmp_path / "bad.gguf")
    assert cause in message and "bad.gguf" in message


def test_what_is_no_file(tmp_path):
    os.mkfifo(tmp_path / "fifo")
    assert "not a regular file" in refusal(tmp_path / "fifo")
    assert "not a regular file" in refusal(tmp_path)
    assert "No such file" in refusal(tmp_path / "absent")


def test_a_cut_anywhere_is_called_a_truncation(tmp_path):
    whole = bytes(Tiny())
    for size in [*random.Random(3).sample(range(4, len(whole)), 60), len(whole) - 1]:
        (tmp_path / "cut.gguf").write_bytes(whole[:size])
        assert "it is truncated" in refusal(tmp_path / "cut.gguf")


@pytest.mark.parametrize("name", seeds())
def test_a_damaged_header_runs_or_is_refused_but_never_crashes(tmp_path, name):
    model, rng, statuses = seeds()[name], random.Random(name), set()
    for _ in range(100):
        content = bytearray(bytes(model))
        for _ in range(rng.choice([1, 1, 3])):
            content[rng.randrange(len(model.header()))] = rng.choice([0, 1, 2, 8, 32, 128, 255])
        (tmp_path / name).write_bytes(content)
        done = generate(tmp_path / name, "-n", 3, "--spec", 2, "--threads", 1, prompt="ab é",
                        status=None)
        assert all(line.startswith("wtrace-engine: ") for line in done.stderr.splitlines())
        assert done.returncode == 0 or done.stderr.count("\n") == 1
        statuses.add(done.returncode)
    assert statuses == {0, 1}


def test_a_model_that_shrinks_in_use(tmp_path, spawn):
    path = Tiny().write(tmp_path)
    engine = spawn(ENGINE, "--model", path, "--prompts", "-", "--ram-mib", 0, "-n", 1, bufsize=0,
                   stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    engine.stdin.write(b"a\n")
    engine.stdout.readline()
    os.truncate(path, 100)
    text, errors = engine.communicate(b"a\n", timeout=PATIENCE)
    assert (engine.returncode, text) == (1, b"") and b"truncated while in use" in errors
