"""llama.cpp as a second opinion: on make-model's files, on each weight type, and on tokens."""
import json
import random

import pytest

from driver import TYPES, generate, inspect, make_model
from gguf_file import BOOL, BYTE, PIECES, U32, USER, Tiny
from support.process import run


def completion(llama, model):
    """Not llama-completion: its log thread prints the text, and can lose the end at exit."""
    text = run(llama / "llama-simple", "-m", model, "-n", 24, "-ngl", 0, "ba ko").stdout
    return text.removeprefix("<s> ba ko")


def test_llama_cpp_runs_a_made_model(llama, made):
    assert len(completion(llama, made).rstrip("\n")) >= 24


def test_llama_cpp_writes_the_same_text_from_a_made_f32_model(llama, tmp_path):
    model = make_model(tmp_path / "m.gguf", 16, "--type", "F32", "--experts", 4)
    ours = generate(model, "-n", 24, prompt="ba ko").stdout
    assert completion(llama, model).rstrip("\n") == ours.rstrip("\n")


@pytest.mark.parametrize("kind", TYPES[1:])
def test_weights_decode_to_the_floats_that_llama_cpp_makes_of_them(llama, tmp_path, kind):
    """Its quantiser varies the scales and minimums, as make-model does not."""
    source = make_model(tmp_path / "source.gguf", 1, "--type", "Q6_K", "--experts", 2)
    stored, unpacked = tmp_path / "stored.gguf", tmp_path / "unpacked.gguf"
    quantize = [llama / "llama-quantize", "--allow-requantize", "--pure"]
    run(*quantize, source, stored, kind, 1)
    run(*quantize, stored, unpacked, "F32", 1)
    assert unpacked.stat().st_size > 1.9 * stored.stat().st_size
    assert inspect(stored) == inspect(unpacked)


def their_tokens(llama, model, prompt):
    return json.loads(run(llama / "llama-tokenize", "-m", model, "-p", prompt, "--ids",
                          "--no-escape", "--no-parse-special", "--log-disable").stdout)


def test_a_long_random_prompt_becomes_the_tokens_of_llama_cpp(llama, models):
    words = ["the", "there", "little", "ll", "o", " ", " ", "  ", "\n", "é", "漢", "🙂", "<s>"]
    prompt = "".join(random.Random(4).choices(words, k=160))
    model = models / "stories260k-f32.gguf"
    assert inspect(model, prompt=prompt)[0] == their_tokens(llama, model, prompt)


@pytest.mark.parametrize("add_space", [True, False])
def test_user_defined_tokens_are_split_out_as_llama_cpp_does(llama, tmp_path, add_space):
    """Some overlap, one is inside another, and one has a space, which only a raw match finds."""
    users = ["<tool>", "<tool>ab", "b<t", "a b a", "bb", "▁▁▁"]
    model = Tiny([*PIECES[:3], *((f"<0x{byte:02X}>", BYTE) for byte in range(256)), *PIECES[5:],
                  *((name, USER) for name in users)])
    model.keys["llama.context_length"] = (U32, 2048)
    model.keys["tokenizer.ggml.add_space_prefix"] = (BOOL, add_space)
    path = model.write(tmp_path)
    mixed = "".join(random.Random(5).choices([*users, "a", "b", " ", "ool>", "<s>"], k=200))
    for prompt in ("<tool>", mixed):
        assert inspect(path, prompt=prompt)[0] == their_tokens(llama, path, prompt)
