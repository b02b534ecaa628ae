"""Runs wtrace-engine."""
import json

from support.paths import ENGINE
from support.process import run

TYPES = ["F32", "F16", "Q4_0", "Q5_0", "Q5_1", "Q8_0", "Q4_K", "Q5_K", "Q6_K"]
# A few experts of stories-moe8-f32.gguf or of the `made` model in each tier.
TIGHT = ["--vram-mib", 1, "--ram-mib", 1.5]


def generate(model, *options, prompt="Once upon a time", engine=ENGINE, **how):
    return run(engine, "--model", model, "--prompt", prompt, *options, **how)


def inspect(model, *options, **how):
    """The prompt's tokens, and the logits that follow them."""
    tokens, logits = generate(model, "--inspect", *options, **how).stdout.splitlines()
    return [int(word) for word in tokens.split()[1:]], [float(word) for word in logits.split()[1:]]


def make_model(path, size_mib, *options):
    run(ENGINE, "make-model", "-o", path, "--size-mib", size_mib, *options)
    return path


def expected(models, kind):
    return json.loads((models / "expected.json").read_text())[kind]
