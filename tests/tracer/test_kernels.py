"""The same binary on Debian's 6.1 and 6.12 kernels, under QEMU and with cgroup v2."""
import re
from pathlib import Path

import pytest

from support import ctx
from support.guest import KERNELS, boot
from support.paths import TEST_BIN
from support.traces import read_frames, read_windows
from support.tracing import context, read_json, stacks_of


@pytest.fixture(scope="module", params=KERNELS)
def guest(request, tmp_path_factory):
    """The folder of what the guest captured."""
    programs = ["puppet", "mock_llama", "planted_windows", "ticker", "../bin/wtrace"]
    return boot(tmp_path_factory.mktemp("guest"), request.param,
                Path(__file__).with_name("kernels_guest.sh"),
                [TEST_BIN / name for name in programs])


def test_windows_are_byte_exact_and_a_twin_is_left_out(guest):
    assert (guest / "exact.bin").read_bytes() == (guest / "own.bin").read_bytes()
    assert len(read_windows(guest / "exact.bin")) == 200
    assert (guest / "semaphores").read_text() == "0 ok\n"


def test_rows_are_byte_exact(guest):
    assert (guest / "exact.2.bin").read_bytes() == (guest / "own.csv").read_bytes()
    assert [frame[:4] for frame in read_frames(guest / "own.csv")] == [(0, 50000, 16384, 3616)]


def test_all_finds_a_later_process_and_names_its_service(guest):
    [excerpt] = (guest / "incidents").glob("puppet@game.service_*.bin")
    assert read_json("why", excerpt)["cause"] == "sleep"
    assert "in game.service). " in (guest / "all.txt").read_text()


def test_a_parent_cgroups_quota_is_named(guest):
    out = guest / "quota.bin"
    stat = (guest / "cpu.stat").read_text()
    throttled_ms = int(re.search(r"throttled_usec (\d+)", stat)[1]) / 1e3
    first = read_json("why", out)["causes"][0]
    assert first == {**first, "cause": "cpu_throttled", "ms": pytest.approx(throttled_ms, rel=0.15)}
    assert context(out, ctx.Limits)[-1][1:3] == (40000, 100000)


def test_stacks_on_and_off_the_cpu(guest):
    out = guest / "quota.bin"
    assert any("puppet_spin" in stack for stack in stacks_of(out, context(out, ctx.Sample)))
    assert any("usleep" in stack for stack in stacks_of(out, context(out, ctx.OffCpu)))


def test_the_llama_adapter(guest):
    assert [window.run >= 30 for window in read_windows(guest / "llama.bin")] == [True, True]


def test_any_loop(guest):
    assert read_json("why", guest / "ticks.bin")["count"] == 200


def test_a_chain_of_waits(guest):
    culprits = read_json("why", guest / "chain.bin")["culprits"]
    assert (culprits[0]["thread"], culprits[0]["function"]) == ("holder", "rebuild_index")


def test_swap_under_a_limit(guest):
    why = read_json("why", guest / "swap.bin")
    assert why["cause"] in ("swap", "reclaim") and "limit of 16 MiB" in why["verdict"]
    assert "swap" in why["verdict"] and "mlock" not in why["verdict"]


def test_a_machine_that_runs_out_of_memory(guest):
    assert "the machine ran out of memory" in read_json("why", guest / "oom_kill.bin")["verdict"]


def test_lockdown_for_integrity_is_no_obstacle_and_that_for_confidentiality_is_named(guest):
    assert len(read_windows(guest / "integrity.bin")) == 3
    said = (guest / "confidentiality.txt").read_text()
    assert "locked down for confidentiality" in said and "sudo" not in said
