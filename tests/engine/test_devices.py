"""The GPU path: on a real device where there is one, and always on host_gpu.c's runtime."""
import re
import shutil

import pytest

from driver import TYPES, expected, generate, inspect, make_model
from gguf_file import Tiny
from support.paths import ENGINE, SOURCE, TEST_BIN
from support.process import run

HIDE_GPUS = {"CUDA_VISIBLE_DEVICES": -1, "HIP_VISIBLE_DEVICES": -1}


def install(prefix):
    (prefix / "lib/wtrace").mkdir(parents=True)
    (prefix / "bin").mkdir()
    return shutil.copy(ENGINE, prefix / "bin")


@pytest.fixture(scope="module")
def host_engine(tmp_path_factory):
    """A copy of the engine whose CUDA module is the one built for the host."""
    prefix = tmp_path_factory.mktemp("prefix")
    engine = install(prefix)
    shutil.copy(TEST_BIN / "engine_host_gpu.so", prefix / "lib/wtrace/engine-cuda.so")
    return engine


@pytest.fixture(scope="module", params=["host", pytest.param("cuda", marks=pytest.mark.gpu),
                                        pytest.param("hip", marks=pytest.mark.gpu)])
def device(request, host_engine, made):
    """The program and the options that select a device."""
    if request.param == "host":
        return host_engine, ["--device", "cuda"]
    done = generate(made, "-n", 1, "--device", request.param, status=None)
    if re.search("no GPU|no back end|cannot open shared object", done.stderr):
        pytest.skip(done.stderr.strip())
    return ENGINE, ["--device", request.param]


@pytest.mark.parametrize("kind", TYPES)
def test_the_device_computes_the_logits_of_the_cpu(device, tmp_path, kind):
    engine, options = device
    model = make_model(tmp_path / "m.gguf", 1, "--type", kind, "--experts", 3)
    assert inspect(model, *options, engine=engine, prompt="ba")[1] == pytest.approx(
        inspect(model, prompt="ba")[1], abs=1e-3)


def test_rows_that_end_in_mid_group_work_on_the_device(device, tmp_path):
    engine, options = device
    model = Tiny(width=36, ffn=7).write(tmp_path)
    assert inspect(model, *options, engine=engine)[1] == pytest.approx(inspect(model)[1], abs=1e-3)


@pytest.mark.parametrize("aside", [0, 1])
def test_device_and_cpu_share_a_model_and_write_the_expected_text(device, models, traced, aside):
    engine, options = device
    case = expected(models, "greedy")[3]
    done, windows = traced(models / case["model"], *options, "-n", 24, "--spec", 5, "--vram-mib", 2,
                           "--ram-mib", 4, "--adapt-async", aside, prompt=case["prompt"],
                           engine=engine, env={"STRATA_RAM_ADAPT": 2})
    assert len(done.stdout) > 50 and case["output"].startswith(done.stdout[:-1])
    for field in ("vram_hits", "cpu_entries", "pcie", "gpu_swapped", "file_reads", "wait"):
        assert any(getattr(w, field) for w in windows), field
    for w in windows:
        sent_entries = w.T * 5 * 2 - w.vram_hits - w.cpu_entries
        assert 4 * w.pcie <= sent_entries <= w.T * w.pcie


def test_tracing_adds_no_work_or_synchronisation_on_the_device(host_engine, made, traced):
    options = [made, "--device", "cuda", "--vram-mib", 1, "-n", 8, "--spec", 2]
    plain = generate(*options, engine=host_engine).stderr
    assert re.fullmatch(r"host gpu: [1-9]\d* launches, [1-9]\d* synchronisations\n", plain)
    assert traced(*options, engine=host_engine)[0].stderr == plain


def test_a_device_that_fails_in_use_ends_the_run(host_engine, made):
    done = generate(made, "--device", "cuda", engine=host_engine, env={"HOST_GPU_LAUNCHES": 9},
                    status=1)
    assert "the cuda device failed: launch failed" in done.stderr


@pytest.mark.parametrize("name", ["cuda", "hip"])
def test_a_device_that_is_not_there_is_named(made, name):
    # The runtimes do not free all that they allocate.
    done = generate(made, "--device", name, status=1,
                    env={**HIDE_GPUS, "ASAN_OPTIONS": "detect_leaks=0"})
    assert re.search(f"cannot use --device {name}: (no GPU|this build has no back end)",
                     done.stderr)


def test_the_engine_runs_without_modules_and_says_what_is_wrong_with_one(made, tmp_path):
    engine = install(tmp_path)
    assert generate(made, "-n", 4, engine=engine).stdout == generate(made, "-n", 4).stdout
    assert "engine-hip.so is missing" in generate(made, "--device", "hip", engine=engine,
                                                  status=1).stderr
    (tmp_path / "lib/wtrace/engine-hip.so").write_text("no library")
    assert "engine-hip.so: file too short" in generate(made, "--device", "hip", engine=engine,
                                                       status=1).stderr


def test_a_card_without_code_is_refused_before_any_work(host_engine, made):
    done = generate(made, "--device", "cuda", engine=host_engine, env={"HOST_GPU_IS_FOREIGN": 1},
                    status=1)
    assert "WTRACE_CUDA_ARCHITECTURES" in done.stderr and " 0 launches" in done.stderr


@pytest.mark.parametrize("trouble, words, advised", [
    ("IS_FULL", "too little free memory", True), ("IS_BUSY", "device is busy", False),
    ("CANNOT_PIN", "out of memory", False)])
def test_a_lower_budget_is_advised_only_for_a_full_card(host_engine, made, trouble, words, advised):
    said = generate(made, "--device", "cuda", engine=host_engine, env={f"HOST_GPU_{trouble}": 1},
                    status=1).stderr
    assert words in said and ("lower --vram-mib" in said) == advised


def test_gpu_check_compares_the_text_and_fails_without_a_gpu(root, host_engine):
    script, small = SOURCE / "tests/engine/gpu_check.py", ["--size-mib", 1, "--tokens", 8]
    done = run(script, "cuda", "--engine", host_engine, *small, status=None)
    assert "text: the same" in done.stdout
    assert "cannot use --device hip" in run(script, "hip", *small, env=HIDE_GPUS, status=1).stderr
