"""Memory stays within the budgets, whatever the model's size."""
import resource

import pytest

from driver import generate, make_model
from support.paths import ENGINE
from support.process import run

BUSY = ["-n", 12, "--spec", 2, "--threads", 2]


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    path = make_model(tmp_path_factory.mktemp("large") / "large.gguf", 96, "--experts", 48)
    yield path
    path.unlink()


def peak_mib(model, *options):
    done = run("time", "-f", "%M", ENGINE, "--model", model, "--prompt", "ba", *BUSY, *options,
               env={"STRATA_RAM_ADAPT": 8})
    return int(done.stderr) / 1024


def test_the_tiers_take_their_budgets_and_no_more(large):
    without = peak_mib(large, "--ram-mib", 0)
    assert without < 16
    assert 20 < peak_mib(large, "--ram-mib", 16, "--vram-mib", 8) - without < 25


def test_a_model_larger_than_the_memory_allowed_runs_on_a_budget(large):
    def limit_memory():
        resource.setrlimit(resource.RLIMIT_DATA, (48 << 20, 48 << 20))

    assert "lower --ram-mib" in generate(large, *BUSY, preexec_fn=limit_memory, status=1).stderr
    assert generate(large, *BUSY, "--ram-mib", 16,
                    preexec_fn=limit_memory).stdout == generate(large, *BUSY).stdout
