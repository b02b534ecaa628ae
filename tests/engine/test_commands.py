"""The command line, the serve loop and make-model."""
import os
import pty
import re
import resource
import signal
import subprocess
from pathlib import Path

import pytest

from driver import TYPES, generate, make_model
from gguf_file import BYTE, NORMAL, PIECES, Tiny, reciter
from support.paths import ENGINE, SOURCE
from support.process import PATIENCE, run, wait_until
from support.traces import read_windows

PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}


def threads(process):
    """The state of each thread, by name."""
    stats = [path.read_text().split() for path in Path(f"/proc/{process.pid}/task").glob("*/stat")]
    return {stat[1].strip("()"): stat[2] for stat in stats}


def test_the_manuals_name_every_option_of_the_help():
    options = set(re.findall(r"--[a-z-]+|STRATA_[A-Z_]+", run(ENGINE, "--help").stdout))
    assert {"--model", "--size-mib", "STRATA_RAM_ADAPT"} <= options
    for page in ("docs/engine.md", "docs/man/wtrace-engine.1"):
        text = (SOURCE / page).read_text().replace("\\-", "-")
        assert {option for option in options if option not in text} == set()


def test_version():
    assert re.match(r"wtrace-engine \d+\.\d+\.\d+\n", run(ENGINE, "--version").stdout)


@pytest.mark.parametrize("words, cause", [
    ("", "--model FILE is required"), ("--model m", "either --prompt"),
    ("--model m --prompt a --prompts b", "either --prompt"), ("--model", "--model needs a value"),
    ("--colour", "unknown option --colour"), ("serve", 'unexpected argument "serve"'),
    ("-n 0", "-n takes"), ("--spec 32", "from 0 to 31"), ("--threads -1", "--threads takes"),
    ("--repeat 1x", "--repeat takes"), ("--ram-mib nan", "--ram-mib takes"),
    ("--vram-mib -1", "--vram-mib takes"), ("--device tpu", "cpu, cuda or hip"),
    ("--draft x", "auto, lookup or model"), ("--adapt-async 2", "from 0 to 1"),
    ("--model m --prompt a --mmap --ram-mib 1", "cannot go with"), ("make-model", "needs -o"),
    ("make-model --type Q2_K", "one of F32"), ("make-model --size-mib 99999999", "to 65536"),
    ("make-model --seed 99999999999999999999", "--seed takes"),
    ("make-model -o m --experts 2 --experts-used 3", "more than --experts")])
def test_wrong_usage_names_the_cause(tmp_path, words, cause):
    done = run(ENGINE, *words.split(), status=2, cwd=tmp_path)
    assert cause in done.stderr and done.stderr.count("\n") == 1 and not done.stdout


def test_a_bad_variable_is_wrong_usage(made):
    assert "STRATA_RAM_ADAPT takes" in generate(made, env={"STRATA_RAM_ADAPT": "on"},
                                                status=2).stderr


@pytest.mark.parametrize("source", ["-", "file"])
def test_prompts_are_lines_and_repeat_in_rounds(made, tmp_path, source):
    lines = "ba\r\n\nko mi"
    (tmp_path / "file").write_bytes(lines.encode())
    each = [generate(made, "-n", 6, prompt=prompt).stdout for prompt in ("ba", "", "ko mi")]
    done = run(ENGINE, "--model", made, "--prompts", source, "-n", 6, "--repeat", 3, input=lines,
               cwd=tmp_path)
    assert len(set(each)) == 3 and done.stdout == "".join(each) * 3


def test_no_prompts_end_even_an_endless_run(made):
    assert run(ENGINE, "--model", made, "--prompts", "-", "--repeat", 0, input="").stdout == ""


@pytest.mark.parametrize("source, text, cause", [
    ("absent", "", "cannot open absent"), (".", "", "cannot read .: Is a directory"),
    ("/dev/zero", "", "line 1 of /dev/zero is over the limit of 128 KiB"),
    ("-", "a\n" + "ab" * 60000, "prompt 2: it has 60002 tokens, and the model's context is 64")],
    ids=["absent", "folder", "endless", "long"])
def test_bad_prompts_are_refused(tmp_path, source, text, cause):
    assert cause in run(ENGINE, "--model", Tiny().write(tmp_path), "--prompts", source, "-n", 1,
                        input=text, cwd=tmp_path, status=1).stderr


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_endless_run_ends_cleanly_on_a_signal(made, tmp_path, spawn, stop):
    trace = tmp_path / "trace.bin"
    engine = spawn(ENGINE, "--model", made, "--prompt", "ba", "--repeat", 0, "-n", 9, "--vram-mib",
                   1, "--adapt-async", 1, stderr=subprocess.PIPE, **PIPES,
                   env={"STRATA_WINDOW_TRACE": trace, "STRATA_DECODE_TIMING": 1})
    assert engine.stdout.readline() == engine.stdout.readline()
    engine.send_signal(stop)
    timings = engine.communicate(timeout=PATIENCE)[1]
    assert engine.returncode == 0
    assert len(read_windows(trace)) == sum(map(int, re.findall(rb"(\d+) windows", timings)))


def test_an_idle_engine_has_named_threads_that_sleep_and_ends_on_a_signal(made, spawn):
    engine = spawn(ENGINE, "--model", made, "--prompts", "-", "-n", 4, "--threads", 3, "--vram-mib",
                   1, **PIPES)
    engine.stdin.write(b"ba\n")
    engine.stdout.readline()
    asleep = dict.fromkeys(["wtrace-engine", "wt-pool-1", "wt-pool-2", "wt-adapter"], "S")
    wait_until(lambda: threads(engine) == asleep, "four named threads, all asleep")
    engine.terminate()
    assert engine.wait(PATIENCE) == 0


def test_a_signal_ends_an_engine_whose_reader_has_stalled(tmp_path, spawn):
    model = reciter([*PIECES, ("x" * 1000, NORMAL)], {1: 10, 10: 10}).write(tmp_path)
    engine = spawn(ENGINE, "--model", model, "--prompt", "", "-n", 9, "--repeat", 0, "--threads", 1,
                   **PIPES)
    engine.stdout.read(1)
    wait_until(lambda: threads(engine) == {"wtrace-engine": "S"}, "a full pipe")
    engine.terminate()
    assert engine.wait(PATIENCE) == 0


def test_a_closed_pipe_is_a_failure_with_a_message(made, spawn):
    engine = spawn(ENGINE, "--model", made, "--prompt", "ba", "--repeat", 0, stderr=subprocess.PIPE,
                   **PIPES)
    engine.stdout.close()
    assert engine.wait(PATIENCE) == 1
    assert b"cannot write the text: Broken pipe" in engine.stderr.read()


def test_a_terminal_gets_controls_escaped_and_a_pipe_gets_them_as_they_are(tmp_path, spawn):
    pieces = [*PIECES, ("\x1b[2J\u202e", NORMAL), ("<0xC2>", BYTE), ("<0x9B>", BYTE)]
    model = reciter(pieces, {1: 10, 10: 3, 3: 4, 4: 11, 11: 12, 12: 2}).write(tmp_path)
    assert generate(model, prompt="").stdout == "\x1b[2J\u202eé\x9b\n"
    ours, theirs = pty.openpty()
    assert spawn(ENGINE, "--model", model, "--prompt", "", stdout=theirs).wait(PATIENCE) == 0
    with open(ours, "rb") as screen:
        assert screen.readline().decode() == "\\x1b[2J\\xe2\\x80\\xaeé\\xc2\\x9b\r\n"
    os.close(theirs)


def test_a_mapped_model_is_faulted_in_by_use(made, spawn):
    engine = spawn(ENGINE, "--model", made, "--mmap", "--prompts", "-", "-n", 1, **PIPES)

    def resident():
        smaps = Path(f"/proc/{engine.pid}/smaps").read_text()
        return re.findall(rf"{re.escape(str(made))}\n.*?Rss: +(\d+)", smaps, re.DOTALL)

    wait_until(lambda: resident() == ["0"], "an untouched mapping")
    engine.stdin.write(b"ba\n")
    engine.stdout.readline()
    assert int(resident()[0]) > 0


@pytest.mark.parametrize("kind", TYPES)
def test_a_made_model_has_its_size_and_writes_words_to_the_end(tmp_path, traced, kind):
    model = make_model(tmp_path / "m.gguf", 6, "--type", kind, "--experts", 4)
    done, windows = traced(model, "-n", 24, prompt="ba")
    assert 6 <= model.stat().st_size / 2**20 < 9
    assert len(windows) == 24 and re.fullmatch(r"[a-z ]{24,}\n", done.stdout)


def test_a_size_that_the_experts_cannot_fill_is_refused():
    assert "raise --experts" in run(ENGINE, "make-model", "-o", "/dev/full", "--size-mib", 65536,
                                    "--type", "Q4_0", "--experts", 2, status=1).stderr


def test_the_seed_decides_the_model(tmp_path):
    first, again, other = (make_model(tmp_path / "m.gguf", 1, "--seed", seed).read_bytes()
                           for seed in (5, 5, 6))
    assert first == again != other


def test_a_model_that_cannot_be_written_leaves_no_file(tmp_path):
    def limit_files():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (100000, 100000))

    done = run(ENGINE, "make-model", "-o", tmp_path / "m.gguf", preexec_fn=limit_files, status=1)
    assert "m.gguf: File too large" in done.stderr and not list(tmp_path.iterdir())
    assert "cannot create" in run(ENGINE, "make-model", "-o", tmp_path, status=1).stderr
