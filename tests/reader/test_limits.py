"""Past a limit the reader refuses a file, however much more it holds, under a cap on memory and on
CPU time."""
import pytest

import floods
from samples import result
from support.paths import READER
from support.process import run

EVERY_ANALYSIS = ["", "why", "frames", "profile -o /dev/null", "report -o /dev/null", "diff {}"]


def capped(mib, command, path, **options):
    return run("prlimit", "--cpu=20", f"--data={mib << 20}", READER,
               *command.format(path).split(), path, **options)


@pytest.mark.parametrize("flood, count, commands, mib, words", [
    (floods.compile_rows, 12_000_000, EVERY_ANALYSIS, 200, "1000000 compiles"),
    (floods.event_types, 70_000, [""], 100, "65536 different event types"),
    (floods.slow_frames, 100_000_000, ["why"], 400, "2000000 slow frames"),
    (floods.windows, 40_000_000, [""], 400, "30000000 windows"),
    (floods.requests, 5_000_000, ["requests"], 400, "1000000 requests"),
    (floods.ctx_compiles, 1_100_000, ["timeline -o /dev/null"], 200, "1000000 compiles"),
    (floods.ctx_threads, 2_000_000, ["why"], 700, "512 MiB of names"),
    (floods.ctx_samples, 5_000_000, ["why"], 600, "256 MiB of different culprits"),
], ids=lambda value: getattr(value, "__name__", ""))
def test_a_flood_is_refused_with_the_limit(tmp_path, flood, count, commands, mib, words):
    path = flood(tmp_path, count)
    for command in commands:
        done = capped(mib, command, path, status=1)
        assert f"over the limit of {words}" in done.stderr and not done.stdout


@pytest.mark.parametrize("flood, commands", [
    (floods.ctx_frames, [*EVERY_ANALYSIS[:3], *EVERY_ANALYSIS[4:], "timeline -o /dev/null"]),
    (floods.ctx_requests, ["requests", "why", "timeline -o /dev/null"]),
], ids=["frames", "requests"])
def test_every_command_reads_a_long_context_in_little_memory(tmp_path, flood, commands):
    path = flood(tmp_path, 100_000)
    for command in commands:
        capped(48, command, path)


def test_compiles_up_to_the_limit_are_all_counted(tmp_path):
    path = floods.compile_rows(tmp_path, 1_000_000)
    assert result(path)["required_compile"]["count"] == 500_000


def test_what_is_only_streamed_has_no_limit(tmp_path):
    summary = capped(32, "--json", floods.slow_frames(tmp_path, 2_500_000)).stdout
    assert '"frames": 2500000' in summary
