"""What the engine writes, against references made by other implementations."""
import pytest

from driver import TIGHT, expected, generate, inspect
from gguf_file import BOOL, PIECES, Tiny, reciter

SETTINGS = {
    "plain": ([], {}),
    "one draft": (["--spec", 1, "--threads", 1], {}),
    "lookup": (["--spec", 4, "--draft", "lookup", "--threads", 3], {}),
    "chained": (["--spec", 3, "--draft", "model"], {}),
    "file only": (["--ram-mib", 0], {}),
    "top tier only": (["--vram-mib", 100, "--ram-mib", 0], {}),
    "mapped": (["--mmap", "--vram-mib", 0.5], {}),
    "adapting": ([*TIGHT, "--spec", 2], {"STRATA_RAM_ADAPT": 3}),
    "adapting aside": ([*TIGHT, "--adapt-async", 1, "--threads", 4], {"STRATA_RAM_ADAPT": 1}),
    "one slot": (["--vram-mib", 0.2, "--ram-mib", 0.2], {"STRATA_RAM_ADAPT": 8}),
}


@pytest.mark.parametrize("setting", SETTINGS)
def test_trained_models_write_the_expected_text(models, setting):
    options, env = SETTINGS[setting]
    for case in expected(models, "greedy"):
        done = generate(models / case["model"], "-n", 96, *options, prompt=case["prompt"], env=env)
        assert done.stdout == case["output"] + "\n"


@pytest.mark.parametrize("drafts", [0, 1, 2, 3, 5, 8, 31])
def test_the_text_is_the_same_when_traced_with_any_number_of_drafts(models, traced, drafts):
    case = expected(models, "greedy")[-1]
    done, windows = traced(models / case["model"], "-n", 96, "--spec", drafts,
                           prompt=case["prompt"])
    assert done.stdout == case["output"] + "\n"
    assert max(w.T for w in windows) == drafts + 1


def test_a_quantised_model_writes_one_text_in_every_setting(made):
    texts = {generate(made, "-n", 32, *options, env=env).stdout
             for options, env in SETTINGS.values()}
    assert len(texts) == 1


def test_prompts_become_the_expected_tokens(models):
    for case in expected(models, "greedy"):
        assert inspect(models / case["model"], prompt=case["prompt"])[0] == case["prompt_ids"]


@pytest.mark.parametrize("options", [[], ["--ram-mib", 0], ["--vram-mib", 100]])
def test_logits_are_the_expected_ones(models, options):
    for case in expected(models, "logits"):
        logits = inspect(models / case["model"], *options, prompt=case["prompt"])[1]
        best = sorted(range(len(logits)), key=logits.__getitem__)[-5:]
        assert {str(token): logits[token] for token in best} == pytest.approx(case["top5"],
                                                                              abs=0.001)


def test_a_prompt_of_several_batches_goes_on_as_the_text_did(models):
    case = expected(models, "greedy")[3]
    head, tail = case["output"].split(" and wanted")
    prompt = case["prompt"] + head
    done = generate(models / case["model"], "-n", 20, prompt=prompt)
    assert len(inspect(models / case["model"], prompt=prompt)[0]) > 32
    assert len(done.stdout) > 20 and (" and wanted" + tail).startswith(done.stdout[:-1])


@pytest.mark.parametrize("prompt, tokens", [
    ("", [1]), ("ab", [1, 5, 8]), ("bab", [1, 9, 8]), ("a b", [1, 5, 6, 9]), ("é", [1, 5, 3, 4]),
    ("z", [1, 5, 0]), ("</s>", [1, 5, 0, 0, 0, 0]), ("\udcc3a", [1, 5, 3, 6])])
def test_pieces_join_and_the_rest_falls_back_to_bytes(tmp_path, prompt, tokens):
    assert inspect(Tiny().write(tmp_path), prompt=prompt)[0] == tokens


def test_a_model_may_ask_for_no_first_token_and_no_first_space(tmp_path):
    model = Tiny()
    model.keys["tokenizer.ggml.add_bos_token"] = (BOOL, False)
    model.keys["tokenizer.ggml.add_space_prefix"] = (BOOL, False)
    path = model.write(tmp_path)
    assert inspect(path, prompt="ab")[0] == [8]
    assert "it is empty" in generate(path, prompt="", status=1).stderr


def test_without_an_output_tensor_the_embedding_serves(tmp_path):
    model = Tiny()
    model.tensors["output.weight"] = model.tensors["token_embd.weight"]
    both = inspect(model.write(tmp_path))
    del model.tensors["output.weight"]
    assert inspect(model.write(tmp_path)) == both


@pytest.mark.parametrize("drafts", [0, 2, 8])
def test_the_text_ends_at_eos(tmp_path, traced, drafts):
    model = reciter(PIECES, {1: 6, 6: 9, 9: 3, 3: 4, 4: 2, 2: 7}).write(tmp_path)
    done, windows = traced(model, "--spec", drafts, prompt="")
    assert done.stdout == "a bé\n"
    assert sum(w.accepted + 1 for w in windows) == 5


@pytest.mark.parametrize("drafts", [0, 31])
def test_the_text_ends_when_the_context_is_full(tmp_path, drafts):
    done = generate(reciter(PIECES, {1: 6, 6: 6}).write(tmp_path), "--spec", drafts, prompt="")
    assert done.stdout == "a" * 64 + "\n"
    assert "context of 64 tokens is full" in done.stderr
