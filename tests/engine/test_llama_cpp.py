"""llama.cpp as a second opinion: on make-model's files, on each weight type, and on tokens."""
import json
import random

import pytest

from driver import TYPES, generate, inspect, make_model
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


def test_a_long_random_prompt_becomes_the_tokens_of_llama_cpp(llama, models):
    words = ["the", "there", "little", "ll", "o", " ", " ", "  ", "\n", "é", "漢", "🙂", "<s>"]
    prompt = "".join(random.Random(4).choices(words, k=160))
    model = models / "stories260k-f32.gguf"
    theirs = run(llama / "llama-tokenize", "-m", model, "-p", prompt, "--ids", "--no-escape",
                 "--no-parse-special", "--log-disable").stdout
    assert inspect(model, prompt=prompt)[0] == json.loads(theirs)
