"""A capture on Debian's arm64 kernel under QEMU, of what build.sh made. `./run arm64` does both."""
import json
import re
from pathlib import Path

import pytest

from support import ctx
from support.guest import KERNEL_OPTIONS, run_machine
from support.paths import SOURCE
from support.process import run
from support.traces import read_windows
from support.tracing import context, read_json, stacks_of

BUILD = SOURCE / "build-arm64"
SYSROOT = BUILD / "sysroot"
MACHINE = ["qemu-system-aarch64", "-machine", "virt", "-cpu", "max,pauth-impdef=on,sve=off",
           "-append", f"console=ttyAMA0 {KERNEL_OPTIONS}"]


def libraries_of(binary):
    for name in re.findall(r"NEEDED.*\[(.*)\]", run("readelf", "-d", binary).stdout):
        library = SYSROOT / "lib/aarch64-linux-gnu" / name
        yield library
        yield from libraries_of(library)


@pytest.fixture(scope="module")
def guest(tmp_path_factory):
    programs = [BUILD / "bin" / name for name in ("wtrace-bpf", "wtrace", "puppet")]
    files = {"/bin/busybox": SYSROOT / "bin/busybox",
             **{f"/bin/{program.name}": program for program in programs},
             **{f"/lib/{library.name}": library
                for program in programs for library in libraries_of(program)}}
    return run_machine(tmp_path_factory.mktemp("guest"), MACHINE, SYSROOT / "vmlinuz",
                       Path(__file__).with_name("guest.sh"), files)


def test_windows_are_byte_exact_and_every_cause_is_watched(guest):
    said = (guest / "stacks.log").read_text()
    assert said.endswith("status 0\n") and "Not watched" not in said, said[-3000:]
    assert (guest / "stacks.bin").read_bytes() == (guest / "own.bin").read_bytes()
    assert len(read_windows(guest / "stacks.bin")) == 202


@pytest.mark.parametrize("kind, function", [(ctx.Sample, "puppet_spin"), (ctx.OffCpu, "usleep")])
def test_stacks_go_through_signed_return_addresses(guest, kind, function):
    assert " paca " in (guest / "features").read_text()
    out = guest / "stacks.bin"
    stacks = [stack for stack in stacks_of(out, context(out, kind)) if function in stack]
    assert stacks and all("puppet_serve" in stack and "__libc_start_main" in stack
                          for stack in stacks)


def test_the_vdso_is_known(guest):
    out = guest / "stacks.bin"
    assert any("([vdso])\nclock_gettime (libc.so.6)\nwtrace_clock_ns (puppet)" in stack
               for stack in stacks_of(out, context(out, ctx.Sample)))


def test_the_arm64_reader_gives_the_verdict_of_this_machines(guest):
    theirs = json.loads((guest / "why.json").read_text())
    assert theirs["culprits"][0]["cause"] == "on_cpu"
    assert theirs["verdict"] == read_json("why", guest / "stacks.bin")["verdict"]
