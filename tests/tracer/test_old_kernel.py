"""The same binary on Debian's 6.1 kernel, under QEMU. The guest also has cgroup v2."""
import os
import re
import shutil
import tarfile
from pathlib import Path

import pytest

from support import ctx
from support.paths import TEST_BIN, TRACER
from support.process import run
from support.traces import read_frames, read_windows
from support.tracing import PUPPET, context, read_json, stacks_of


def make_initramfs(folder, archive):
    programs = [TRACER, PUPPET, TEST_BIN / "mock_llama", TEST_BIN / "planted_windows",
                TEST_BIN / "ticker"]
    for name in ("bin", "dev", "out", "proc", "sys"):
        (folder / name).mkdir(parents=True)
    for program in [*programs, shutil.which("busybox")]:
        shutil.copy(program, folder / "bin")
    for library in set(re.findall(r"\s(/\S+) \(0x", run("ldd", *programs).stdout)):
        (folder / library[1:]).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(library, folder / library[1:])
    shutil.copy(Path(__file__).with_name("old_kernel_init.sh"), folder / "init")
    (folder / "init").chmod(0o755)
    run("sh", "-c", 'find . | cpio -o -H newc -R 0:0 >"$0"', archive, cwd=folder)


@pytest.fixture(scope="module")
def guest(tmp_path_factory):
    """The folder of what the guest captured."""
    kernel = Path(os.environ.get("WTRACE_OLD_KERNEL", "/none"))
    if not kernel.is_file():
        pytest.skip("no 6.1 kernel: `./run test` fetches it")
    work = tmp_path_factory.mktemp("guest")
    make_initramfs(work / "root", work / "initramfs")
    (work / "swap").write_bytes(bytes(64 << 20))
    run("qemu-system-x86_64", "-accel", "tcg", "-m", 512, "-nodefaults", "-display", "none",
        "-no-reboot", "-kernel", kernel, "-initrd", work / "initramfs", "-append",
        "console=ttyS0 quiet panic=-1", "-serial", f"file:{work}/console", "-serial",
        f"file:{work}/out.tar.gz", "-drive", f"file={work}/swap,if=none,id=swap,format=raw",
        "-device", "nvme,serial=swap,drive=swap")
    assert (work / "out.tar.gz").stat().st_size, (work / "console").read_text()
    tarfile.open(work / "out.tar.gz").extractall(work / "out")
    assert (work / "out/release").read_text().startswith("6.1.")
    for log in (work / "out").glob("*.log"):
        assert log.read_text().endswith("status 0\n") and "Not watched" not in log.read_text(), \
            log.read_text()[-3000:]
    return work / "out"


def test_windows_are_byte_exact_and_a_twin_is_left_out(guest):
    assert (guest / "exact.bin").read_bytes() == (guest / "own.bin").read_bytes()
    assert len(read_windows(guest / "exact.bin")) == 200
    assert (guest / "semaphores").read_text() == "0 ok\n"


def test_rows_are_byte_exact(guest):
    assert (guest / "exact.2.bin").read_bytes() == (guest / "own.csv").read_bytes()
    assert [frame[:4] for frame in read_frames(guest / "own.csv")] == [(0, 50000, 16384, 3616)]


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
